"""A conversation as a page or as Markdown: whole or in part, masked or not."""

import base64
import hashlib
import io
import json
import re
import shutil
import subprocess
import sys
from html.parser import HTMLParser

import dshdb
import pytest
from dshdb.dsh import layout
from dshdb.journal import places
from dshdb.render.html.markup import markdown_html
from dshdb.render.html.tool_calls import arguments_html
from dshdb.render.pictures import data_url
from markdown_it import MarkdownIt
from PIL import Image

from ...builder import Home, Log, digest_of, png
from ...cli.test_output import CONTROL, HOSTILE
from ...client import Client
from ...masking.test_masking import DEEPSEEK, HEX

ANSWER = """| a | b |
|--:|---|
| 1 | <img src=x onerror=y> |

![tracker](https://x.example/t.png) [bad](javascript:x()) [file](/etc/passwd) [good](https://x.example/?a="b")
"""
RED, MISSING, ASIDE, ROTTEN = map(png, ("red", "green", "blue", "black"))


class Html(HTMLParser):
    def __init__(self, source):
        super().__init__()
        self.tags, self.attributes, self.text = [], [], ""
        self.feed(str(source))

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.attributes += attributes

    def handle_data(self, data):
        self.text += data

    def values(self, wanted):
        return [value for name, value in self.attributes if name == wanted]


def decoded(url):
    return base64.b64decode(url.partition(",")[2])


@pytest.fixture(scope="module")
def example(tmp_path_factory, empty_catalog):
    """One home for all these tests, which only read it."""
    folder = tmp_path_factory.mktemp("sharing")
    home = Home(folder / "home")
    pictures = [home.image(data, name=HOSTILE) for data in (RED, MISSING, ASIDE, ROTTEN, b"<svg onload='x()'/>")]
    log = (
        Log("session-rich", model="deepseek-flash").start_turn().say(HOSTILE, *pictures).answer(ANSWER, reasoning="Hm")
    )
    home.add(log.tool(HOSTILE, HOSTILE, json.dumps({HOSTILE: HOSTILE})).end_turn().title(HOSTILE))
    stored = {data: home / layout.object_path("objects", digest_of(data)) for data in (MISSING, ASIDE, ROTTEN)}
    stored[MISSING].unlink()
    stored[ASIDE].unlink()
    home.write(places.aside_path("objects", digest_of(ASIDE)), ASIDE)
    stored[ROTTEN].write_bytes(b"rotten")

    log = Log("long").start_turn().say("Context", source="plugin")
    for number in range(20):
        log.say(f"Question {number}").tool("Output").answer(f"Answer {number}")
    home.add(log)
    log = Log("wide").start_turn()
    for _ in range(40):
        log.tool("r" * 16_000, arguments="a" * 16_000)
    home.add(log)

    log = (
        Log("secret", "C:\\Users\\张三\\shop")
        .start_turn()
        .say(f"用{DEEPSEEK}试试", home.upload(b"x", f"{DEEPSEEK}.txt"))
    )
    log.tool(
        "DB_PASSWORD=hunter2", "write", json.dumps({"file_path": "C:\\Users\\张三\\.env", "content": f"\n{DEEPSEEK}"})
    )
    log.answer("." * 15_985 + DEEPSEEK).answer("I logged in with hunter2.").title(f"用{DEEPSEEK[:14]}")
    home.add(log)
    home.add(log.subagent("child", f"Try {DEEPSEEK}"))
    dsh = Client(home, shutil.copy(empty_catalog, folder / "catalog.duckdb"))
    dsh.run("sync")
    return dsh


@pytest.fixture
def client(example):
    return dshdb.Client(example.home, example.db, auto_sync=False)


def positions(page):
    return [block["position"] for block in page.rows]


def test_the_page_runs_nothing_and_fetches_nothing(client, tmp_path):
    client.share("rich", path := tmp_path / "page.html")
    source = path.read_bytes().decode()
    page = Html(source)
    assert not {"script", "link", "iframe", "svg"} & set(page.tags) and not CONTROL.search(source)
    assert not [name for name, _ in page.attributes if name.startswith("on") or name == "style"]
    assert list(map(decoded, page.values("src"))) == [RED]
    assert [link for link in page.values("href") if not link.startswith("#")] == [
        "https://x.example/t.png",
        "https://x.example/?a=%22b%22",
    ]
    style = re.search("<style>(.*)</style>", source, re.DOTALL)[1]
    digest = base64.b64encode(hashlib.sha256(style.encode()).digest()).decode()
    assert f"default-src 'none'; style-src 'sha256-{digest}'; img-src data:" in source
    assert "table" in page.tags and "<img src=x onerror=y>" in page.text
    assert page.tags.count("details") == 2 and not page.values("open")
    assert re.search(r"120 tokens, USD 0\.\d+", page.text)


@pytest.mark.parametrize("name", ["page.html", "page.md"])
def test_a_picture_is_kept_or_said_to_be_absent(client, tmp_path, name):
    shared = client.share("rich", path := tmp_path / name)
    source = path.read_text("utf-8")
    page = Html(MarkdownIt().render(source) if name.endswith(".md") else source)
    assert list(map(decoded, page.values("src"))) == [RED]
    for why in ("is missing", "was set aside", "is damaged", "not in a format"):
        assert page.text.count(why) == 1
    assert shared.warnings == ["3 pictures could not be included."]


def test_a_photo_is_turned_upright_and_loses_its_metadata():
    exif = Image.Exif()
    exif[0x0112], exif[0x013B] = 6, "Ann"  # turned by a quarter, and its artist
    Image.new("RGB", (40, 20)).save(photo := io.BytesIO(), "jpeg", exif=exif)
    shown = decoded(data_url(photo.getvalue()))
    assert Image.open(io.BytesIO(shown)).size == (20, 40) and b"Ann" not in shown


def test_code_is_highlighted_and_chinese_bold_text_ends():
    assert '<span class="k">def</span>' in markdown_html("```python\ndef f(): pass\n```")
    assert "&lt;b&gt;" in markdown_html('```"><script>\n<b>\n```')
    assert "<strong>注意：</strong>先备份" in markdown_html("**注意：**先备份")
    assert '<span class="k">def</span>' in arguments_html(
        "write", '{"file_path": "C:\\\\a.py", "content": "def f(): 1"}'
    )


def test_an_edit_is_shown_as_a_difference():
    edit = json.dumps({"file_path": "a.py", "old_string": "same\nold <b>", "new_string": "same\nnew"})
    assert "<span>  same</span><del>- old &lt;b&gt;</del><ins>+ new</ins>" in arguments_html("edit", edit)
    assert Html(arguments_html("edit", '{"cut": "off')).text.strip() == '{"cut": "off'


def test_a_file_holds_everything_unless_a_page_is_asked_for(example, tmp_path):
    example.run("show", "long", "--output", path := tmp_path / "page.HTML")
    assert "Question 0" in path.read_text("utf-8") and "a part of" not in path.read_text("utf-8")
    notes = example.run("show", "long", "--around", "#11", "-n", 3, "--output", path).stderr
    assert "blocks 10 to 12 of 61" in path.read_text("utf-8") and Html(path.read_text("utf-8")).values("open")
    assert "Earlier blocks: use --before 10.\nLater blocks: use --before 16." in notes
    assert "cannot go with" in example.error("show", "long", "--around", 1, "--all", status=2)


def test_pages_of_dialogue_are_full_and_end_at_its_start(client):
    pages = [client.read("long", dialogue=True, blocks=20)]
    pages.append(client.read("long", dialogue=True, blocks=20, before=pages[0].older_cursor))
    assert [len(page.rows) for page in pages] == [20, 20] and pages[1].older_cursor is None
    said = [f"{word} {number}" for number in range(20) for word in ("Question", "Answer")]
    assert [block["text"] for page in reversed(pages) for block in page.rows] == said
    assert positions(client.read("long", dialogue=True, blocks=20, before=pages[1].newer_cursor)) == positions(pages[0])
    assert [block["text"] for block in client.read("long", dialogue=True, blocks=None).rows] == said


def test_the_page_around_a_block_always_holds_it(client):
    assert positions(client.read("long", around=0, blocks=3)) == [0, 1, 2]
    assert positions(client.read("long", around=60, blocks=3)) == [58, 59, 60]
    assert positions(client.read("long", around=12, blocks=3, dialogue=True)) == [10, 12, 13]
    assert 5 in positions(client.read("wide", around=5))
    with pytest.raises(dshdb.NotFound, match="has no block 61"):
        client.read("long", around=61)


@pytest.mark.parametrize(
    "options",
    [["--expand"], ["--dialogue", "-n", 1], ["--all"], ["--format", "json"], ["--format", "csv"], ["-o", "a.html"]],
    ids=lambda options: "".join(map(str, options)),
)
def test_no_format_leaks_a_secret_or_a_part_of_one(example, tmp_path, monkeypatch, options):
    monkeypatch.chdir(tmp_path)
    result = example.run("show", "secret", "--redact", "--no-sync", *options)
    shown = result.stdout or (tmp_path / "a.html").read_text("utf-8")
    assert "REDACTED" in shown
    assert [leak for leak in (HEX[:4], "hunter2", "张三", "u5f20") if leak in shown] == []
    assert "can miss some, and pictures are not masked" in result.stderr


def test_masking_counts_and_leaves_the_rest(client):
    page = client.read("secret", redact=True)
    assert (page.masked.secrets, page.masked.home_paths) == (8, 3)
    assert json.loads(page.rows[1]["arguments"]) == {"file_path": "~\\.env", "content": "\n[REDACTED]"}
    assert page.rows[2]["truncated"] and page.rows[2]["text"] == "." * 15_985 + "[REDACTED]"
    assert client.read("long", redact=True).rows == client.read("long").rows
    assert client.redact(f"{DEEPSEEK} in /home/ann/a", cwd="/home/ann").text == "[REDACTED] in ~/a"


def test_plain_show_loads_no_library_for_sharing(example):
    command = [sys.executable, "-X", "importtime", *example.command("show", "long", "--no-sync")[1:]]
    imported = subprocess.run(command, capture_output=True, encoding="utf-8", check=True).stderr
    assert "duckdb" in imported
    assert re.findall("detect_secrets|secret_rules|markdown_it|pygments|jinja2|PIL", imported) == []

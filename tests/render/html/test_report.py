import html
import re
import shlex
import shutil
from datetime import date, timedelta
from html.parser import HTMLParser

import dshdb
from click.testing import CliRunner
from dshdb.cli.main import cli
from dshdb.dsh import layout
from dshdb.render.command_lines import age_option, command_line
from dshdb.render.html.report_charts import BUCKETS, by_month, charts
from dshdb.units import parse_age

from ...builder import Home, Log, png
from ...cli.test_output import HOSTILE


class Page(HTMLParser):
    def __init__(self, dsh, path):
        super().__init__()
        self.tags, self.links, self.text = [], [], ""
        dsh.run("report", path, "--keep", 0, "--grace", 0)
        self.feed(path.read_text("utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.links += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        self.text += data

    def says(self, words):
        return words.replace(" ", "") in "".join(self.text.split())


def test_the_page_is_self_contained_and_shows_text_as_text(dsh, home, tmp_path):
    home.add(Log("s", f"/{HOSTILE}", model=HOSTILE).turn().tool("", HOSTILE).title(HOSTILE), days_old=90)
    home.image(b"<svg onload='x()'>")
    page = Page(dsh, tmp_path / "report.html")
    assert "script" not in page.tags and page.text.count("<script>x</script>") >= 3
    assert all(link.startswith(("data:", "#")) for link in page.links)
    assert "prefers-color-scheme: dark" in page.text


def test_at_most_200_thumbnails_with_complete_totals(dsh, home, tmp_path):
    pictures = [png((number, 0, 0)) for number in range(203)]
    for picture in pictures:
        home.image(picture)
    page = Page(dsh, tmp_path / "report.html")
    assert page.tags.count("img") == 200
    total_kib = sum(map(len, pictures)) / 1024
    assert f"Orphaned attachments {total_kib:.1f} KiB203 objects" in " ".join(page.text.split())


def test_orphans_that_cannot_be_told_are_not_shown_as_none(dsh, home, tmp_path):
    home.add(Log("future", version=99))
    home.image(png(0))
    page = Page(dsh, tmp_path / "report.html")
    assert "cannot tell" in page.text and "img" not in page.tags


def test_a_broken_index_makes_retention_unknown(dsh, home, tmp_path):
    home.add(Log("s").turn(usage=None), days_old=90)
    home.write(layout.INDEX, b"{")
    page = Page(dsh, tmp_path / "report.html")
    assert page.says("Retention would free Unknown") and page.says("1 conversation: the pins cannot be read")
    assert page.says("Tokens Unknown")
    assert "workspace.json" in page.text.partition("Warnings")[2]


def test_every_home_has_its_orphans_and_one_that_is_away_is_unknown(dsh, home, tmp_path):
    home.add(Log("s").turn())
    (other := Home(tmp_path / "other")).image(png("red"))
    dshdb.Client(home, dsh.db).add_source(other, "laptop", writable=True)
    page = Page(dsh, tmp_path / "report.html")
    assert page.says("B 1 object") and "gc attachments --grace 0d --source laptop" in page.text
    shutil.rmtree(other.path)
    page = Page(dsh, tmp_path / "report.html")
    assert page.says("Conversations at least 1") and page.says("Tokens at least 120")
    assert page.says("Orphaned attachments Unknown") and page.says("Retention would free Unknown")
    assert "(unreachable)" in page.text and "no such directory" in page.text.partition("Warnings")[2]
    assert "`dshdb --home" in page.text and "`dshdb doctor" not in page.text


def test_a_printed_command_acts_on_the_home_of_the_report(new_client, tmp_path):
    dsh = new_client(Home(tmp_path / "Ann's 主 目录"))
    dsh.home.add(Log("old").turn(), days_old=90)
    dsh.run("report", path := tmp_path / "report.html", "--keep", 0, "--older-than", "5s")
    (printed,) = re.findall(r'class="command">(dshdb .* prune .*)</code>', path.read_text("utf-8"))
    words = shlex.split(html.unescape(printed))[1:]
    assert words == ["--home", str(dsh.home.path), "--db", str(dsh.db), "prune", "--keep", "0", "--older-than", "5s"]
    assert CliRunner().invoke(cli, [*words, "--dry-run", "--format", "ids"]).stdout.split() == ["old"]


def test_windows_shells_get_their_own_quotes():
    words = ["--home", "C:\\Users\\Li 伟\\.dsh", "D:\\", "\\\\nas\\c$\\Ann's"]
    assert command_line(words, windows=True) == """--home "C:\\Users\\Li 伟\\.dsh" "D:\\." '\\\\nas\\c$\\Ann''s'"""


def test_an_age_is_printed_as_it_can_be_typed():
    ages = ["5s", "0.5s", "90min", "36h", "30d", "1000000d"]
    assert [age_option(parse_age(age)) for age in ages] == ages


def test_a_long_history_names_its_weeks_and_keeps_its_days():
    counts = {"calls": 1, "total_tokens": 4, **dict.fromkeys(BUCKETS, 1)}
    days = [{"day": date(2026, 1, 1) + timedelta(number), **counts} for number in range(200)]
    weeks, recent = charts(days)
    assert (weeks.title, weeks.bars[0]["label"]) == ("Tokens per week", "Week of 2025-12-29")
    assert sum(bar["total_tokens"] for bar in weeks.bars) == 800
    assert [bar["label"] for bar in recent.bars] == [str(day["day"]) for day in days[-60:]]
    assert sum(map(len, by_month(days).values())) == 200
    months, _ = charts([{"day": date(2023, 1, 31), **counts}, *days])
    assert [bar["label"] for bar in months.bars[:3]] == ["2023-01", "2023-02", "2023-03"] and len(months.bars) == 43

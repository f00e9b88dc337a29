"""Finding a half-remembered conversation."""

import shutil

import dshdb
import pytest
from dshdb.render.terminal.hits import ranked_lines
from dshdb.service.browse import search
from dshdb.service.browse.ranking import marked_parts

from ..builder import Home, Log
from ..client import Client

FAR = " filler" * 40 + " "
# A second turn or a title adds to the best turn. A subagent counts half, and a long turn's words count less.
BEST_FIRST = ["often", "titled", "long-ago", "lately", "close", "one-message"]


@pytest.fixture(scope="module")
def dsh(tmp_path_factory, empty_catalog):
    """No test here changes the home."""
    top = tmp_path_factory.mktemp("words")
    dsh = Client(Home(top / "home"), shutil.copy(empty_catalog, top / "catalog.duckdb"))
    logs = [
        Log("titled").turn("A pear").title("Apple pie"),
        Log("close").turn(f"apple{FAR}a PEAR and an apple"),
        Log("one-message").turn(f"pear{FAR}apple"),
        Log("often").turn("apple", reply="pear").turn("apple", reply="pear"),
        Log("long-ago").turn("apple", reply="pear"),
        Log("lately", "/srv/site").turn("apple"),
        Log("lately", "/srv/site").subagent("helper").turn("Go", reply="pear"),
        Log("half").turn("apple").tool("a plum"),
        Log("中文").turn("请解释会话日志的格式 (a.b)").title("备份"),
    ]
    for number, log in enumerate(logs):
        dsh.home.add(log, days_old=50 - number)
    dsh.home.write("session-trash/20260101T000000Z-t/session.v4.jsonl.zstd", Log("t").turn("quince").data())
    return dsh


@pytest.fixture
def client(dsh):
    return dshdb.Client(dsh.home, dsh.db)


def keys(hits):
    return [row["session_key"] for row in hits.rows]


def test_ranking(dsh, client):
    assert dsh.ids("search", "pear", "APPLE", "pear") == BEST_FIRST
    page = client.search("apple pear", words=True, limit=2, filters=dshdb.Filters(in_workspace="/srv/app"))
    assert (keys(page), page.has_more) == (BEST_FIRST[:2], True)


def test_hits_are_marked_and_say_where_they_are(dsh, client):
    result = dsh.run("search", "--words", "pear apple", "--workspace", "/srv/site")
    assert result.stdout.splitlines()[2:] == ["  user #0: «apple»", "  assistant #1 in helper: «pear»"]
    assert "show lately --around 0" in result.stderr
    (close,) = client.search("apple pear", words=True, filters=dshdb.Filters(matching="close")).rows
    (hit,) = close["hits"]
    assert [part["text"] for part in hit["snippet_parts"] if part["is_hit"]] == ["PEAR", "apple"]
    assert "\x1b[1;31mPEAR\x1b[0m" in "".join(ranked_lines([close], in_colour=True))


def test_chinese_words_and_words_that_look_like_patterns(client):
    for text, expected in {
        "格式\u3000会话，备份": ["中文"],
        "格式 会议": [],
        "(a.b) 日志": ["中文"],
        "a_b": [],
    }.items():
        assert keys(client.search(text, words=True)) == expected, text
    with pytest.raises(dshdb.BadInput, match="give some text"):
        client.search("\u3000", words=True)


def test_overlapping_words_are_one_mark_and_control_characters_stay_text():
    parts = marked_parts("\x1b😀会话日志", ["会话", "话日"])
    assert [(part["text"], part["is_hit"]) for part in parts] == [("\x1b😀", False), ("会话日", True), ("志", False)]
    row = {"session_key": "s", "workspace": None, "last_active_at": None, "title_parts": parts, "hits": []}
    row["has_all_words"] = True
    assert "".join(ranked_lines([row], in_colour=False)) == "\\x1b😀«会话日»志\ns\n"


def test_an_empty_result_names_only_what_would_find_something(dsh, client, monkeypatch):
    assert dsh.run("search", "plum apple").stderr.startswith("No match. There is one with --words --tools.\n")
    for text, switches in {"quince": ("trashed",), "plum": ("tools",), "medlar": ()}.items():
        assert client.search(text).would_find == switches
    in_app = dshdb.Filters(in_workspace="/srv/app")
    assert len(client.search("quince", trashed=True, filters=in_app).rows) == 1
    monkeypatch.setattr(search, "_MOST_BYTES_TO_TRY", 0)
    assert client.search("medlar", tools=True).may_find == ("reasoning", "trashed")

"""Listing, searching and reading over HTTP, while the home changes."""

import duckdb
import pytest

from ..builder import DAY, T0, Log
from .conftest import eventually


@pytest.fixture
def three(home):
    first = Log("first").turn("Écrire the 读书笔记 today", reply="Done").title("Notes")
    home.add(first)
    home.add(first.subagent("helper").turn("a hidden walrus"))
    second = Log("second", "/srv/other", at=T0 + DAY * 1000, model="pro").start_turn().say("write notes")
    home.add(second.tool("zebra in the output").end_turn())
    home.add(Log("third", at=T0 + 2 * DAY * 1000).turn("nothing much"))
    return first


def test_pages_and_filters(serve, three):
    api = serve()
    page = api.ask("conversations", limit=2)
    assert ([item["session_key"] for item in page["items"]], page["total"], page["next_offset"]) == (
        ["third", "second"],
        3,
        2,
    )
    assert api.ask("conversations", limit=2, offset=2)["next_offset"] is None
    assert api.listed(workspace="/srv/app/", sort="oldest") == ["first", "third"]
    assert (
        api.listed(model="pro")
        == api.listed(called_since="2026-09-22", called_until="2026-09-23", tz="UTC")
        == ["second"]
    )
    assert api.ask("keys", workspace="/srv/app")["keys"] == ["third", "first"]
    assert [choice["label"] for choice in api.ask("choices")["workspaces"]] == ["/srv/app", "/srv/other"]
    turns = api.ask("conversations/first")["turns"]
    by_session = {row["session_key"]: row for row in api.ask("usage", by="session")["rows"]}
    assert 2 * turns[0]["total_tokens"] == by_session["first"]["total_tokens"] > 0  # its subagent used as much
    blocks = api.ask("transcripts/second")["blocks"]
    (tool,) = [block for block in blocks if block["kind"] == "tool"]
    assert "zebra" in api.ask("blocks/second", position=tool["position"])["result_html"]


def test_words_find_what_the_command_finds(serve, dsh, three):
    api = serve()
    assert api.listed(q="NOTES") == ["first", "second"]  # the title counts most
    (found,) = api.ask("conversations", q="walrus\u3000笔记")["items"]
    assert [
        (hit["found_in"], [part["text"] for part in hit["snippet_parts"] if part["is_hit"]]) for hit in found["hits"]
    ] == [
        ("first", ["笔记"]),
        ("helper", ["walrus"]),
    ]
    for words, tools in (
        ("écrire TODAY", False),
        ("zebra", False),
        ("zebra write", True),
        ("notes walrus", True),
        ("%", True),
    ):
        by_command = dsh.ids("search", "--words", words, *(["--tools", "--reasoning"] if tools else []))
        assert api.listed(q=words, tools=tools) == by_command, words


def test_an_appended_turn_is_announced_and_found(serve, home, three):
    api = serve()
    assert api.listed(q="capybara") == []
    generation = api.ask("status")["generation"]
    home.add(three.turn("a capybara"))
    eventually(lambda: api.ask("status", after=generation)["generation"] > generation)
    assert eventually(lambda: api.listed(q="capybara")) == ["first"]
    assert api.ask("transcripts/first")["blocks"][-2]["text"] == "a capybara"


def test_other_programs_get_the_real_catalog(serve, dsh, home, three):
    api = serve()
    assert len(api.listed()) == 3
    home.add(Log("fourth").turn())
    _, complaints = dsh.spawn("sql", "--write", "create table mine as select 7 as x").communicate()
    assert complaints == ""
    assert api.tell("sql", sql="from mine")["rows"] == [[7]]
    eventually(lambda: "fourth" in api.listed())


@pytest.mark.thorough
def test_a_notebook_that_holds_the_catalog_does_not_freeze_the_window(serve, dsh, home, three):
    api = serve()
    api.listed()
    with duckdb.connect(dsh.db, read_only=True):
        home.add(Log("fourth").turn())
        eventually(lambda: "fourth" in api.listed())
        assert api.tell("sql", sql="select count(*) from sessions")["rows"] == [[5]]

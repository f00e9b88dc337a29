"""Asking in one's own words, and matching text as a person reads it."""

import json
import shutil

import dshdb
import pytest

from ..builder import Home, Log
from ..client import Client


@pytest.fixture(scope="module")
def dsh(tmp_path_factory, empty_catalog):
    """No test here changes the home."""
    top = tmp_path_factory.mktemp("ranked")
    dsh = Client(Home(top / "home"), shutil.copy(empty_catalog, top / "catalog.duckdb"))
    arguments = json.dumps({"path": "D:\\new\\报表.py", "text": 'say "cheese"'})
    for log in (
        Log("refund").turn("退款一直没有到账，订单状态也没变"),
        Log("upload").turn(
            "The uploads time out", reply="## Cause\n**Large** files pass `the proxy`, see [this](http://x)"
        ),
        Log("forms").turn("Cafe\u0301 and \uff21\uff30\uff29（\uff56\uff12） at a crème stall"),
        Log("tool").start_turn().say("Go").tool("C:\\temp", arguments=arguments).end_turn(),
    ):
        dsh.home.add(log)
    return dsh


@pytest.fixture
def client(dsh):
    return dshdb.Client(dsh.home, dsh.db)


def keys(hits):
    return [row["session_key"] for row in hits.rows]


def test_any_term_may_match_but_only_when_ranked(dsh, client):
    for question, key in {"为什么退款那么慢？": "refund", "why was uploading so sluggish?": "upload"}.items():
        best = client.search(question, ranked=True).rows[0]
        assert (best["session_key"], best["has_all_words"]) == (key, False)
        assert keys(client.search(question, words=True)) == []
    missed = dsh.run("search", "退款太慢")
    assert missed.stdout == "" and "«退款»" in missed.stderr


@pytest.mark.parametrize("mode", [{}, {"words": True}, {"ranked": True}])
def test_text_is_matched_as_it_is_read(client, mode):
    for text, key in {
        "CAFÉ": "forms",
        "cre\u0300me": "forms",
        "api(v2)": "forms",
        "“time out”": "upload",
        "退款。": "refund",
        "d:\\new\\报表.py": "tool",
        "C:\\temp": "tool",
    }.items():
        assert keys(client.search(text, tools=True, **mode))[:1] == [key], text


def test_a_snippet_has_no_markdown_unless_it_was_searched_for(client):
    assert client.search("proxy").rows[0]["snippet"] == "Cause Large files pass the proxy, see this"
    assert "**Large**" in client.search("**large**").rows[0]["snippet"]


def test_the_macro_gives_what_the_service_gives(dsh, client):
    served = client.search("proxy uploads 退款", ranked=True).rows
    by_macro = client.sql("select session_key, [hit.snippet for hit in hits] from search_ranked('proxy uploads 退款')")
    assert len(served) == 2
    assert list(map(list, by_macro.rows)) == [
        [row["session_key"], [hit["snippet"] for hit in row["hits"]]] for row in served
    ]

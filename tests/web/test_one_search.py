"""Every front end shows the one ranking."""

import threading

import dshdb
import httpx
import pytest
from dshdb.service.browse import finding

from ..builder import Log
from ..mcp.calling import tools_of


def test_every_front_end_gives_one_order(serve, dsh, home):
    for times, name in enumerate("cadb", 1):
        home.add(Log(name).turn("retry the payment; " * times))
    home.add(Log("partial").turn("a payment"))
    home.add(Log("gone").subagent("orphan").turn("retry"))
    api, question, order = serve(), "payment retry", dsh.ids("search", "--ranked", "payment retry")
    assert order[:4] == ["b", "d", "a", "c"] and len(order) == 6
    assert api.listed(q=question, ranked=True) == order
    assert [row["key"] for row in tools_of(dsh)("search", text=question).quoted] == order
    assert [row["session_key"] for row in dshdb.Client(dsh.home, dsh.db).search(question, ranked=True).rows] == order
    assert api.ask("keys", q=question, ranked=True)["keys"] == order[:4]
    page = api.ask("conversations", q=question, ranked=True, hide_orphans=True)
    assert (page["total"], page["with_all_words"], page["hidden_orphans"]) == (5, 4, 1)


def test_a_search_that_is_given_up_is_cancelled(serve, home, monkeypatch):
    home.add(Log("a").turn())
    api, was_cancelled = serve(), threading.Event()
    api.listed()

    def endless(call, connection, *_):
        try:
            connection.execute("select sum(hash(range)) from range(10_000_000_000)").fetchall()
        finally:
            if call.job.is_cancelled:
                was_cancelled.set()

    monkeypatch.setattr(finding, "_question", endless)
    with pytest.raises(httpx.TimeoutException):
        api.get("conversations", params={"q": "hello"}, timeout=1)
    assert was_cancelled.wait(10)

"""A server that is told to stop does not first finish loading the text."""

import threading
from concurrent.futures import ThreadPoolExecutor

from dshdb.catalog import text_tables
from dshdb.service.context import Context
from dshdb.web.authenticators import OneUser

from ..builder import Log
from .conftest import Api, eventually, serving


def test_requests_that_wait_for_the_text_are_given_up(dsh, home, monkeypatch):
    is_loading, show = threading.Event(), text_tables.show

    def until_closing(*arguments):
        is_loading.set()
        eventually(lambda: authenticator.user_states()[0].is_closing)
        show(*arguments)

    home.add(Log("a").turn("tangerine"))
    monkeypatch.setattr(text_tables, "show", until_closing)
    authenticator = OneUser(Context(dsh.home, dsh.db), is_read_only=False)
    with serving(authenticator) as origin, Api(origin, authenticator.token) as api, ThreadPoolExecutor(2) as threads:
        is_loading.wait()
        waiting = [threads.submit(api.ask, "why", 409), threads.submit(api.ask, "conversations", 409, q="tangerine")]
        assert api.listed() == ["a"]
        authenticator.user_states()[0].release_waiters()
        assert [request.result()["notice"]["code"] for request in waiting] == ["common.cancelled"] * 2
    assert not dsh.json("--no-sync", "status")["has_text"]

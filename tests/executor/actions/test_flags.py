"""Pins and archives follow the host's rules."""

from dshdb.dsh import layout

from ...builder import Log
from ...client import host_running
from ..scenes import family, flagged


def test_pinning_and_unpinning_in_batches(dsh, home):
    family(home)
    assert dsh.change("pin", "session-a") == {"session-a": "done"}
    assert dsh.change("pin", "session-a", "session-b") == {"session-a": "already_done", "session-b": "done"}
    assert flagged(home, "pinned") == ["session-b", "session-a"]
    assert dsh.change("unpin", "-", stdin="session-a\n") == {"session-a": "done"}
    assert dsh.column("select session_key from sessions where is_pinned") == ["session-b"]


def test_archiving_drops_a_pin(dsh, home):
    family(home)
    dsh.change("pin", "session-a")
    dsh.change("archive", "session-a")
    assert (flagged(home, "pinned"), flagged(home, "archived")) == ([], ["session-a"])
    assert "unarchive it first" in dsh.blocked("pin", "session-a")
    dsh.change("unarchive", "session-a")
    assert (flagged(home, "pinned"), flagged(home, "archived")) == ([], [])


def test_a_running_host_refuses_them_all(dsh, home):
    family(home)
    index = home.index(pinned=["session-a"], archived=["session-b"])
    before = index.read_bytes()
    with host_running(home):
        assert "host is running" in dsh.blocked("unpin", "session-a")
        assert "host is running" in dsh.blocked("archive", "session-a")
        assert "host is running" in dsh.blocked("unarchive", "session-b")
    dsh.change("recover")
    assert index.read_bytes() == before


def test_a_home_without_an_index_gets_one_that_the_host_will_fill(dsh, home):
    home.add(Log("s").turn())
    dsh.change("delete", "s")
    assert not (home / layout.INDEX).exists()
    dsh.change("trash", "restore", "s")
    dsh.change("pin", "s")
    assert (flagged(home, "pinned"), home.read_index()["global"]["initialized"]) == (["s"], False)

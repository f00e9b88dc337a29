"""Pins, archives and titles go through a running host, if it serves this very home."""

import os
import shutil

import dshdb
import pytest
from dshdb import requests
from dshdb.dsh.host import links
from dshdb.dsh.workspace import IndexEdit, Place
from dshdb.executor.disk.operations import Operations
from dshdb.executor.steps import through_host
from dshdb.journal import places
from dshdb.journal.host_edits import without_overruled

from ...builder import Home, Log
from ...client import held_open, host_running
from ...faults import Killed
from ...mock_host import SECRET, TOKEN, mock_host
from ..advice import advised
from ..scenes import flagged

DONE = {"a": "done"}


@pytest.fixture
def host(home, tmp_path):
    home.add(Log("a").turn().title("First title"), plain=True)
    home.index(app=["a"])
    with mock_host(home, tmp_path / "host") as running:
        yield running


def test_flags_by_the_plugin_never_wait_and_can_be_undone(dsh, home, host):
    host.install_plugin()
    with host_running(home):
        assert dsh.change("pin", "a") == dsh.change("archive", "a") == DONE
        assert (flagged(home, "pinned"), flagged(home, "archived")) == ([], ["a"])
        assert dsh.change("undo") == DONE
        assert (flagged(home, "pinned"), flagged(home, "archived")) == (["a"], [])
        home.index(app=["a"])  # the user unpins it in the host
    dsh.recover()
    assert flagged(home, "pinned") == []


def test_by_url_with_no_proxy_and_no_trace_of_the_token(dsh, home, host, tmp_path, monkeypatch):
    monkeypatch.setenv("http_proxy", f"http://127.0.0.1:{host.port}")  # a proxy would be sent whole URLs
    with host_running(home):
        said = dsh.run("pin", "a", "--host-url", host.url, "--save-plan", plan := tmp_path / "plan.json").output
        assert flagged(home, "pinned") == []
        monkeypatch.setenv("DSHDB_HOST_URL", host.url)
        said += dsh.run("apply", plan, "--yes").output
    assert flagged(home, "pinned") == ["a"]
    assert set(host.requests()) == {"/connect", "/api/workspace/pinSession"}
    assert TOKEN not in said + plan.read_text() + (home / places.JOURNAL).read_text()


def test_a_host_on_a_copy_is_not_asked(new_client, home, host, tmp_path):
    host.install_plugin()
    copy = new_client(Home(shutil.copytree(home, tmp_path / "copy")))
    assert "does not serve this home" in copy.blocked("pin", "a", "--host-url", host.url)
    assert host.requests() == []
    assert copy.change("pin", "a") == DONE
    assert (flagged(copy.home, "pinned"), flagged(home, "pinned")) == (["a"], [])


def test_the_secret_goes_only_to_the_process_that_wrote_it(home, host):
    for stale in ({"pid": 2**22 + 4}, {"pid": os.getpid()}, {"pid": -1}, {"version": 2}, {"url": "nonsense"}):
        host.install_plugin(**stale)
        assert links.by_plugin(home.path) is None
    assert host.requests() == []


def test_a_url_must_be_on_loopback_and_is_never_repeated(home):
    for start in ("http://host.invalid/", "http://127.0.0.1@host.invalid/", "ftp://127.0.0.1/", "http://[::1]:x/", ""):
        with pytest.raises(dshdb.BadInput, match="on this machine") as raised:
            dshdb.Client(home, host_url=f"{start}?token={TOKEN}")
        assert TOKEN not in str(raised.value)
    with pytest.raises(dshdb.BadInput, match="no token"):
        dshdb.Client(home, host_url="http://localhost:3080/")


@pytest.mark.slow
def test_the_home_decides_what_happened(dsh, home, host, monkeypatch):
    monkeypatch.setattr(through_host, "_PATIENCE_SECONDS", 0)
    assert "did not accept" in dsh.blocked("pin", "a", "--host-url", host.url + "0")
    for behaviour, reason in {"refuse": "session-active", "pretend": "does not show", "redirect": "HTTP 307"}.items():
        host.behave(behaviour)
        assert reason in (said := dsh.blocked("pin", "a", "--host-url", host.url))
        assert TOKEN not in said
    assert "/followed" not in host.requests()
    host.behave("hang up")
    assert dsh.change("pin", "a", "--host-url", host.url) == DONE
    assert [row["outcome"] for row in dsh.json("history")] == ["undone"] * 3 + ["done"]


def test_without_a_reachable_host_the_ways_out_are_named(dsh, home, tmp_path):
    home.add(Log("a").turn())
    with mock_host(home, tmp_path / "host") as stopped:
        stopped.install_plugin()
    with host_running(home):
        assert "`dshdb plugin install`, or give --host-url" in advised(dsh, "pin", "a")
    assert "only the host adds a title to it" in dsh.blocked("rename", "a", "New")
    assert dsh.change("pin", "a", "--host-url", stopped.url) == DONE


@pytest.mark.slow
def test_an_edit_that_waits_does_not_override_the_host_even_after_a_kill(dsh, home, host):
    def die(*_):
        raise Killed

    home.add(other := Log("other"), plain=True)
    home.index(archived=["a"], app=["a"])
    dsh.change("delete", "a")
    host.install_plugin()
    with held_open(home, other):
        dsh.change("trash", "restore", "a")  # its place among the archived now waits
        with pytest.MonkeyPatch.context() as patch, pytest.raises(Killed):
            patch.setattr(Operations, "_finish", die)
            dsh.do(requests.Flag(("a",), verb="unarchive"))
    dsh.recover()
    assert flagged(home, "archived") == []
    assert home.read_index()["tables"]["workspaces"]["w-app"]["sessionIds"] == ["a"]


def test_only_the_same_flags_of_the_same_session_are_overruled():
    others = [IndexEdit("unarchive", "a"), IndexEdit("pin", "b"), IndexEdit("forget", "a")]
    pending = [*others, IndexEdit("pin", "a"), IndexEdit("place", "a", Place("w", 2, pinned=0))]
    assert without_overruled(pending, [IndexEdit("unpin", "a")]) == [*others, IndexEdit("place", "a", Place("w", 2))]


def test_renaming_and_undoing_it_with_no_title_in_the_journal(dsh, home, host):
    host.install_plugin()
    assert "keeps a renamed session open" in dsh.run("rename", "a", " Second\ntitle", "--yes").stderr
    assert dsh.plan(requests.Rename(("a",), title="Second title")).items[0].outcome == "already_done"
    assert "shortened" in dsh.run("rename", "a", "长" * 30, "--yes").stderr
    assert "renamed since" in dsh.plan(requests.Undo(dsh.json("history")[0]["run"])).items[0].reason
    assert dsh.change("undo") == dsh.change("undo") == DONE
    assert dsh.column("select title from titles order by seq")[2:] == ["长" * 26, "Second title", "First title"]
    journal = (home / places.JOURNAL).read_text("utf-8")
    assert [text for text in ("First", "Second", "长", SECRET) if text in journal] == []


def test_what_cannot_be_renamed(dsh, home):
    home.add(parent := Log("a").turn())
    home.add(parent.subagent("helper").turn())
    assert "subagent" in dsh.plan(requests.Rename(("helper",), title="New")).items[0].reason
    assert "a title must have" in dsh.error("rename", "a", " ", "--yes")

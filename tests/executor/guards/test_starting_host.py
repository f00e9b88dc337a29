"""A host that starts while the index is edited may write its old copy back, so the edits stay pending."""

from contextlib import ExitStack
from pathlib import Path

from ...builder import Log
from ...client import host_running
from ...faults import watching
from ..scenes import listed


def test_the_edit_is_made_again_once_the_host_has_stopped(dsh, home):
    home.add(Log("s"))
    home.index(app=["s"])
    with ExitStack() as host:

        def start(call, _):
            if call == "replace":
                host.enter_context(host_running(home))

        with watching(start):
            dsh.change("delete", "s")
        home.index(app=["s"])
    dsh.recover()
    assert listed(home) == []


def test_an_edit_that_changes_nothing_stays_pending_too(dsh, home, monkeypatch):
    home.add(Log("s"))
    home.index(app=["s"])
    with host_running(home):
        dsh.change("delete", "s")
    index, read_bytes = home.index(app=[]), Path.read_bytes
    with ExitStack() as host, monkeypatch.context() as patch:

        def start(path):
            if path.name == index.name:
                patch.undo()
                host.enter_context(host_running(home))
            return read_bytes(path)

        patch.setattr(Path, "read_bytes", start)
        dsh.recover()
        home.index(app=["s"])
    dsh.recover()
    assert listed(home) == []

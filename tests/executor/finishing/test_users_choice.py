"""What the user does in the host, while an edit of dshdb's waits or after a kill, stands."""

import os

import pytest
from dshdb import requests
from dshdb.dsh import layout

from ...builder import Log
from ...client import host_running
from ...faults import Killed
from ..scenes import family, flagged, listed, trashed

BOTH = ["session-a", "session-b"]


def kill_at_index_write(dsh, request, is_written):
    replace = os.replace

    def dying(source, target):
        if is_written or not str(target).endswith("workspace.json"):
            replace(source, target)
        if str(target).endswith("workspace.json"):
            raise Killed

    plan = dsh.plan(request)
    with pytest.MonkeyPatch.context() as patch, pytest.raises(Killed):
        patch.setattr(os, "replace", dying)
        dsh.apply(plan)


def test_an_edit_that_was_written_is_not_made_again(dsh, home):
    family(home)
    kill_at_index_write(dsh, requests.Flag(("session-a",), verb="archive"), is_written=True)
    assert flagged(home, "archived") == ["session-a"]
    home.index(app=BOTH)
    dsh.recover()
    assert flagged(home, "archived") == []
    assert [row["action"] for row in dsh.json("history")] == ["archive"]


@pytest.mark.parametrize(
    ("verb", "chosen", "other"), [("archive", "pinned", "archived"), ("pin", "archived", "pinned")]
)
def test_an_edit_that_was_not_written_yields_to_a_later_choice(dsh, home, verb, chosen, other):
    family(home)
    kill_at_index_write(dsh, requests.Flag(("session-a", "session-b"), verb=verb), is_written=False)
    home.index(app=BOTH, **{chosen: ["session-a"]})
    dsh.recover()
    assert (flagged(home, chosen), flagged(home, other)) == (["session-a"], ["session-b"])


def test_a_restore_does_not_hide_again_what_the_user_has_unarchived(dsh, home):
    family(home)
    home.index(archived=["session-a"], app=BOTH)
    with host_running(home):
        dsh.change("delete", "session-a")
        dsh.change("trash", "restore", "session-a")
        home.index(app=BOTH)
    dsh.recover()
    assert (flagged(home, "archived"), listed(home)) == ([], BOTH)


def test_a_pin_on_a_session_in_the_trash_keeps_it_until_unpinned(dsh, home):
    family(home)
    with host_running(home):
        dsh.change("delete", "session-a")
        home.index(pinned=["session-a"], app=BOTH)
    dsh.recover()
    assert "pinned" in dsh.blocked("trash", "empty")
    assert len(trashed(home)) == 2
    dsh.change("unpin", "session-a")
    dsh.change("trash", "empty")
    assert trashed(home) == set()


def test_a_pinned_id_without_a_directory_is_no_residue(dsh, home):
    home.add(Log("s"))
    home.index(pinned=["elsewhere"], app=["s", "elsewhere"])
    before = (home / layout.INDEX).read_bytes()
    assert dsh.change("gc", "residue") == {}
    assert "pinned" in dsh.blocked("delete", "elsewhere")
    assert (home / layout.INDEX).read_bytes() == before

"""A delete that waits for the host to close the session."""

import time

import pytest
from dshdb import requests

from ...builder import Log
from ...client import held_open
from ..scenes import CHILD, GROUP, family, listed, trashed

WHEN_CLOSED = requests.Delete(("session-a",), when_closed=True)
ANOTHER_CHANGE = requests.Tag(("session-b",), tag="other")


def waiting(dsh):
    return [row["session_key"] for row in dsh.json("list") if row["is_delete_pending"]]


def test_it_is_shown_and_then_carried_out_by_the_next_change(dsh, home):
    parent = family(home)
    with held_open(home, parent):
        assert "--when-closed" in dsh.run("delete", "session-a", "--yes", status=1).stderr
        assert dsh.change("delete", "session-a", "--when-closed") == {"session-a": "pending"}
        assert dsh.recover() == []
        assert "still goes to the trash" in dsh.run("rename", "session-a", "Keep this", "--dry-run").stderr
        assert waiting(dsh) == ["session-a"]
        parent.emit("session/end-seed", {})  # as the host logs on merely opening it
        home.add(parent)
    assert "went to the trash" in dsh.run("tag", "other", "session-b", "--yes").stderr
    assert (trashed(home), listed(home), waiting(dsh)) == (GROUP, ["session-b"], [])
    assert dsh.change("undo") == {"session-b": "done"}
    assert dsh.change("undo") == {"session-a": "done"}
    assert home.present() > GROUP


@pytest.mark.thorough
@pytest.mark.parametrize("meanwhile", ["continued", "subagent continued", "pinned", "tagged", "cancelled", "undone"])
def test_it_is_dropped(dsh, home, meanwhile):
    parent = family(home)
    with held_open(home, parent):
        dsh.do(WHEN_CLOSED)
    if meanwhile == "continued":
        home.add(parent.turn("One more thing"))
    elif meanwhile == "subagent continued":
        home.add(parent.subagent(CHILD).turn("Brief").turn("More").as_of(time.time()))
    elif meanwhile == "pinned":
        home.index(pinned=["session-a"], app=["session-a", "session-b"])
    elif meanwhile == "tagged":
        dsh.do(requests.Tag(("session-a",), tag="keep"))
    elif meanwhile == "cancelled":
        assert dsh.change("delete", "--cancel", "session-a") == {"session-a": "done"}
    else:
        assert dsh.change("undo") == {"session-a": "done"}
    assert waiting(dsh) == []
    dsh.do(ANOTHER_CHANGE)
    assert (trashed(home), dsh.sql("from pending_deletes()")) == (set(), [])


@pytest.mark.thorough
def test_what_is_free_goes_at_once_and_nothing_waits_to_be_destroyed(dsh, home):
    family(home)
    assert "only moves to the trash" in dsh.error("delete", "session-a", "--when-closed", "--permanent", "--yes")
    with held_open(home, Log("session-b")):
        results = dsh.change("delete", "session-a", "session-b", "--when-closed")
    assert results == {"session-a": "done", "session-b": "pending"}
    assert dsh.change("recover") == {"storages/workspace.json": "done", "session-b": "done"}

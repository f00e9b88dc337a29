"""Finishing or undoing an interrupted change is a change too, and gets the same checks."""

import json
import zlib

import pytest

from ...builder import Log
from ...client import held_open
from ...faults import Killed, watching
from ..scenes import after_rename, trashed

pytestmark = pytest.mark.thorough

S = Log("s").turn()
CHILD = S.subagent("child")


@pytest.fixture(autouse=True)
def group(home):
    home.add(S)
    home.add(CHILD)


def kill_after(renames, dsh, *command):
    made = []

    def die(call, _):
        if len(made) == renames:
            raise Killed
        if call == "rename":
            made.append(call)

    with pytest.raises(Killed), watching(die):
        dsh.change(*command)


def obstacle(dsh):
    (result,) = dsh.recover()
    assert result.outcome == "blocked"
    return result.reason


def test_a_purge_whose_place_was_taken_is_not_finished(dsh, home):
    kill_after(1, dsh, "delete", "s", "--permanent")
    home.add(Log("s").turn("A namesake"))
    assert "already exists" in obstacle(dsh)
    assert (list(home.files("dshdb/doomed").values()), "child" in home.present()) == ([S.data()], True)


def test_a_delete_whose_place_was_taken_is_not_finished_if_a_member_is_pinned(dsh, home):
    kill_after(1, dsh, "delete", "s")
    home.add(Log("s").turn("A namesake"))
    home.index(pinned=["child"], app=["s"])
    assert "pinned" in obstacle(dsh)
    assert "child" in home.present()


def test_a_delete_whose_place_was_taken_is_not_finished_if_a_member_is_open(dsh, home):
    kill_after(1, dsh, "delete", "s")
    home.add(Log("s").turn("A namesake"))
    with held_open(home, CHILD):
        assert "in use" in obstacle(dsh)
    assert "child" in home.present()


def test_half_a_restore_is_not_undone_if_what_arrived_is_pinned(dsh, home):
    dsh.change("delete", "s")
    kill_after(1, dsh, "trash", "restore", "s")
    home.add(Log("child", "/srv/site"))
    home.index(pinned=["s"], app=["s"])
    assert "pinned" in obstacle(dsh)
    assert "s" in home.present()


def test_a_delete_is_not_undone_for_only_some_members(dsh, home):
    kill_after(2, dsh, "delete", "s")
    home.add(Log("s", "/srv/site"))
    result, *_ = dsh.recover()
    assert (result.reason, trashed(home)) == ("an interrupted delete was finished", {"s", "child"})


def test_a_blocked_delete_is_not_taken_back_for_only_some_members(dsh, home, monkeypatch):
    def interfere():
        home.add(Log("s", "/srv/site"))
        home.add(S.subagent("late"))

    after_rename(monkeypatch, "-child", interfere)
    dsh.run_any("delete", "s", "--yes")
    assert trashed(home) == {"s", "child"}


def test_undoing_replaces_no_file_that_was_written_since(dsh, home):
    cache = home.cache("gone")
    kill_after(1, dsh, "gc", "residue", "--permanent")
    cache.write_bytes(b"newer")
    assert "already exists" in obstacle(dsh)
    assert cache.read_bytes() == b"newer"


def test_a_journal_cannot_move_anything_out_of_the_home(dsh, home):
    def entry(record):
        body = json.dumps(record, separators=(",", ":")).encode()
        return b'{"crc":%d,"record":%s}\n' % (zlib.crc32(body), body)

    intent = {"type": "intent", "op": "1", "at": 1, "action": "delete", "key": "s"}
    intent["moves"] = [["../outside", "dshdb/aside/inside"]]
    home.write("dshdb/journal.jsonl", entry({"type": "start", "version": 1}) + entry(intent))
    inside = home.write("dshdb/aside/inside")
    assert "leaves the home" in dsh.error("recover")
    assert inside.exists()

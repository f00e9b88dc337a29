"""Restoring never leaves a home that the host cannot list."""

import shutil

import pytest
from dshdb import requests
from dshdb.dsh import layout
from dshdb.journal import places

from ...builder import Log
from ...client import held_open
from ..scenes import CHILD, GROUP, family, flagged, listed, trashed

pytestmark = pytest.mark.thorough

ENTRY = "20260101T000000Z-session-p"


@pytest.fixture
def deleted(dsh, home):
    family(home)
    dsh.change("delete", "session-a")


@pytest.mark.parametrize("member", sorted(GROUP))
def test_a_namesake_in_any_project_blocks_the_whole_group(dsh, home, deleted, member):
    home.add(Log(member, "/srv/other").turn())
    assert "already exists" in dsh.blocked("trash", "restore", *dsh.ids("trash", "list"))
    assert (trashed(home), home.present()) == (GROUP, {member, "session-b"})


def test_another_encoding_blocks(dsh, home, deleted):
    shutil.rmtree(home.folder(Log("session-b")))
    home.add(Log("session-b").turn(), plain=True)
    assert "encoding" in dsh.blocked("trash", "restore", "session-a")


def test_a_directory_with_only_a_lock_file_is_no_conflict_unless_held(dsh, home, deleted):
    home.write(home.folder(Log("session-a")) / layout.LOCK)
    with held_open(home, Log("session-a")):
        assert "in use" in dsh.blocked("trash", "restore", "session-a")
    assert trashed(home) == GROUP
    dsh.change("trash", "restore", "session-a")
    assert home.present() == GROUP | {"session-b"}


def test_an_id_joins_a_workspace_only_if_none_lists_it(dsh, home, deleted):
    home.index(app=["session-b"], other=["session-a"])
    dsh.change("trash", "restore", "session-a")
    assert listed(home) == ["session-b"]
    assert home.read_index()["tables"]["workspaces"]["w-other"]["sessionIds"] == ["session-a"]


def test_a_workspace_that_is_gone_is_not_made_up(dsh, home, deleted):
    home.index(other=[])
    dsh.change("trash", "restore", "session-a")
    assert list(home.read_index()["tables"]["workspaces"]) == ["w-other"]
    assert home.present() >= GROUP


def test_the_trash_outlives_the_journal(dsh, home, deleted):
    (home / places.JOURNAL).unlink()
    dsh.change("trash", "restore", "session-a")
    assert home.present() >= GROUP


def test_an_id_with_two_entries_must_be_named_by_its_key(dsh, home, deleted):
    home.add(Log("session-a").turn("A second life"))
    dsh.change("delete", "session-a")
    (row,) = dsh.json("trash", "restore", "session-a", "--yes", status=1)
    newest, oldest = dsh.ids("trash", "list")
    assert newest in row["reason"]
    assert oldest in row["reason"]
    dsh.change("trash", "restore", newest)
    assert (CHILD in home.present(), trashed(home)) == (False, GROUP)


@pytest.mark.parametrize("verb", ["restore", "purge"])
def test_entries_of_dsh_session_delete(dsh, home, verb):
    log = Log("session-p").turn().title("From the plugin")
    home.write(f"{layout.TRASH}/{ENTRY}/{log.name()}", log.data())
    record = {"id": ENTRY, "projectDir": "--srv-app--", "workspaceId": "w-app", "wasArchived": True}
    row = home.write(f"{layout.TRASH_MANIFEST}/{ENTRY}.json", {"version": 1, "record": record})
    home.index(app=[])
    assert [entry["title"] for entry in dsh.json("trash", "list")] == ["From the plugin"]
    assert dsh.change("trash", verb, "session-p") == {f"trash:{ENTRY}": "done"}
    back = ["session-p"] if verb == "restore" else []
    assert (list(home.present()), listed(home), flagged(home, "archived")) == (back, back, back)
    assert (trashed(home), row.exists()) == (set(), False)


def test_an_entry_whose_header_names_another_session_stays(dsh, home):
    home.write(f"{layout.TRASH}/{ENTRY}/session.v4.jsonl.zstd", Log("session-q").turn().data())
    assert "break the host" in dsh.blocked("trash", "restore", f"trash:{ENTRY}")


def test_every_recorded_session_survives_the_round_trip(recorded):
    before = recorded.home.files()
    groups = recorded.column("select session_key from session_groups where not is_pinned")
    assert set(recorded.change("delete", *groups).values()) == {"done"}
    assert recorded.ids("orphans", "attachments", "--grace", 0) == []
    assert set(recorded.change("trash", "restore", *recorded.ids("trash", "list")).values()) == {"done"}
    after = recorded.home.files()
    assert {**after, layout.INDEX: None} == {**before, layout.INDEX: None}
    assert recorded.json("doctor") == []


def test_a_trash_key_that_was_restored_before_is_already_done(dsh, deleted):
    (key,) = [row["session_key"] for row in dsh.json("trash", "list")]
    dsh.change("trash", "restore", key)
    assert [result.outcome for result in dsh.do(requests.Restore((key,)))] == ["already_done"]

"""Whatever can be deleted comes back, byte for byte, to the directory it came from."""

import errno
import os
import shutil
import tempfile
from pathlib import Path

import pytest
from dshdb.dsh import layout, paths
from dshdb.journal import places

from ...builder import Log, package, packed_session
from ...faults import failing
from ...platforms import needs_second_disk
from ..scenes import CHILD, GROUP, OWN, family, listed, trashed

pytestmark = pytest.mark.thorough

FOLDERS = {
    "a very long id": (Log("x" * 245), None),
    "a working directory that is not valid text": (Log("a", "/q\ud83d"), None),
    "an id that is not valid text": (Log("a\ud83d"), None),
    "a sync tool's copy": (Log("a"), "--srv-app--/a (张三的冲突副本 2026-01-01)"),
    "a project directory that was renamed": (Log("a"), "--srv-app-- (1)/a"),
}


@pytest.mark.parametrize("options", [(), ("--backup", "--permanent")], ids=["trash", "backup"])
@pytest.mark.parametrize(("log", "folder"), FOLDERS.values(), ids=FOLDERS)
def test_an_odd_directory_goes_and_comes_back(dsh, home, log, folder, options):
    home.write(f"sessions/{folder}/{log.name()}", log.data()) if folder else home.add(log)
    before = home.files("sessions")
    (key,) = dsh.ids("list")
    assert dsh.change("delete", key, *options) == {key: "done"}
    assert home.files("sessions") == {}
    assert list(dsh.change("trash", "restore", key).values()) == ["done"]
    assert home.files("sessions") == before


def test_a_very_long_id_comes_back_without_the_journal(dsh, home):
    home.add(Log("x" * 245).turn())
    dsh.change("delete", "x" * 245)
    (home / places.JOURNAL).unlink()
    dsh.change("trash", "restore", *dsh.ids("trash", "list"))
    assert home.present() == {"x" * 245}


def test_a_sync_tools_copy_counts_once_and_takes_no_place_among_the_newest(dsh, home):
    home.add(Log("older").turn(), days_old=90)
    home.add(log := Log("a").turn().turn(), days_old=90)
    shutil.copytree(home.folder(log), home.folder(log).with_name("a.sync-conflict-1"))
    total = "select sum(total_tokens) from counted_calls"
    assert dsh.value(total) == 360
    assert dsh.change("prune", "--keep", 2, "--permanent") == {"a.sync-conflict-1": "done"}
    assert (dsh.value(total), home.present(), dsh.json("doctor")) == (360, {"a", "older"}, [])


def test_a_renamed_directory_keeps_its_pin(dsh, home):
    home.add(log := Log("a").turn(), days_old=90)
    home.folder(log).rename(home.folder(log).with_name("a (1)"))
    home.index(pinned=["a"])
    assert dsh.ids("retention", "--keep", 0) == []
    assert "pinned" in dsh.blocked("delete", "a (1)")


def test_a_home_that_already_mixes_encodings_takes_both_back(dsh, home):
    for name in "ab":
        home.add(Log(f"plain-{name}").turn(), plain=True)
        home.add(Log(f"zstd-{name}").turn())
    before = home.files()
    dsh.change("delete", "plain-a", "zstd-a")
    dsh.change("trash", "restore", "plain-a", "zstd-a")
    assert home.files() == before


@pytest.fixture
def other_disk():
    with tempfile.TemporaryDirectory(dir="/dev/shm") as folder:
        yield Path(folder, "sessions")


def move_sessions(home, disk):
    shutil.move(home / "sessions", disk)
    (home / "sessions").symlink_to(disk)


@needs_second_disk
def test_every_change_works_with_sessions_on_another_disk(dsh, home, other_disk, tmp_path):
    parent = family(home)
    home.add_packed(Log("session-packed").turn())
    home.write(home.folder(parent) / "stale.tmp", b"x", days_old=2)
    move_sessions(home, other_disk)
    dsh.change("gc", "residue")
    before, inode = home.files("sessions/--srv-app--"), home.folder(parent).stat().st_ino
    dsh.change("delete", "session-a")
    assert dsh.ids("orphans", "attachments", "--grace", 0) == dsh.json("doctor") == []
    dsh.change("trash", "restore", "session-a")
    assert (home.files("sessions/--srv-app--"), home.folder(parent).stat().st_ino) == (before, inode)

    dsh.run("export", "session-b", "-o", tmp_path / "b.gz")
    for command in (
        ("compress", "session-b"),
        ("decompress", "--all"),
        ("delete", "session-b", "--permanent"),
        ("import", tmp_path / "b.gz"),
        ("delete", "session-a", "--backup"),
        ("trash", "empty"),
        ("trash", "restore", "session-a"),
    ):
        assert set(dsh.change(*command).values()) == {"done"}, command
    assert home.present() == {*GROUP, "session-b", "session-packed"}
    assert home.files(places.BESIDE_SESSIONS) == {}


@needs_second_disk
def test_the_trash_comes_back_after_the_sessions_moved_to_another_disk(dsh, home, other_disk):
    family(home)
    before = home.files("sessions/--srv-app--")
    dsh.change("delete", "session-a")
    move_sessions(home, other_disk)
    dsh.change("trash", "restore", "session-a")
    assert (home.files("sessions/--srv-app--"), trashed(home)) == (before, set())


def test_a_directory_that_the_filesystem_keeps_for_itself_blocks_no_delete(dsh, home):
    family(home)
    (home / "sessions/lost+found").mkdir()
    with failing(home / "sessions/lost+found"):
        assert dsh.change("delete", "session-a") == {"session-a": "done"}
    assert listed(home) == ["session-b"]


def test_a_project_that_cannot_be_listed_may_hold_a_member(dsh, home):
    family(home)
    hidden = Log("session-a", "/srv/site").subagent("hidden")
    with failing(home.add(hidden).parent.parent):
        assert "--srv-site--" in dsh.blocked("delete", "session-a", "--permanent")


def refuse_renames(monkeypatch, is_refused):
    rename = os.rename

    def refusing(source, target):
        if is_refused(Path(paths.for_people(source)), Path(paths.for_people(target))):
            raise OSError(errno.EIO, "Input/output error", str(source))
        rename(source, target)

    monkeypatch.setattr(os, "rename", refusing)


def test_a_restore_that_fails_midway_is_taken_back(dsh, home, monkeypatch):
    family(home)
    dsh.change("delete", "session-a")
    refuse_renames(monkeypatch, lambda _, target: target.name == CHILD)
    assert list(dsh.change("trash", "restore", "session-a", status=1).values()) == ["failed"]
    assert (home.present(), trashed(home)) == ({"session-b"}, GROUP)


def test_nothing_touches_a_group_that_is_stuck_half_restored(dsh, home, monkeypatch):
    family(home)
    before = home.files("sessions")
    dsh.change("delete", "session-a")
    with monkeypatch.context() as patch:
        refuse_renames(patch, lambda _, target: target.name == CHILD or target.name.endswith("Z-session-a"))
        dsh.change("trash", "restore", "session-a", status=1)
        assert "interrupted restore" in dsh.blocked("trash", "empty")
        assert "interrupted restore" in dsh.blocked("delete", "session-a", "--permanent")
    dsh.change("recover")
    assert (home.files("sessions"), home.has_image(OWN)) == (before, True)


def test_an_entry_that_an_early_plugin_archived_comes_back_visible(dsh, home):
    log, entry = Log("session-a").turn(), "20260101T000000Z-session-a"
    home.write(f"{layout.TRASH}/{entry}/{log.name()}", log.data())
    row = {"record": {"projectDir": "--srv-app--", "workspaceId": "w-app", "wasArchived": False}}
    home.write(f"{layout.TRASH_MANIFEST}/{entry}.json", row)
    home.index(archived=["session-a"], app=[])
    dsh.change("trash", "restore", "session-a")
    assert (dsh.ids("list", "--status", "active"), listed(home)) == (["session-a"], ["session-a"])


def test_what_dshdb_cannot_handle_gets_a_message(dsh, home, tmp_path):
    folder = home.add(Log("deep").turn()).parent
    paths.on_disk(folder, *"d" * 120).mkdir(parents=True)
    assert "nested" in dsh.blocked("delete", "deep")
    home.write(places.JOURNAL, b"[" * 100_000 + b"\n")
    assert "damaged at line 1" in dsh.error("history")
    (home / places.JOURNAL).unlink()
    (home / layout.SEGMENTS).mkdir()
    (tmp_path / "p.gz").write_bytes(package(packed_session(Log("session-p"))))
    assert ".segments" in dsh.error("import", tmp_path / "p.gz", "--yes")

"""A group moves whole or not at all, and nothing in use is touched."""

import errno
import json
import os
import subprocess
import sys
import time

import pytest
from dshdb import DshdbError, requests
from dshdb.dsh import layout
from dshdb.dsh.host.locks import is_held
from dshdb.journal import places
from filelock import FileLock

from ...builder import Log
from ...client import held_open, host_running
from ...faults import failing
from ..advice import advised
from ..scenes import CHILD, GROUP, OWN, after_rename, family, flagged, listed, trashed


def test_a_group_is_renamed_to_the_trash_and_comes_back_exactly(dsh, home):
    parent = family(home)
    home.add(parent.fork("session-fork"))
    before, inode = home.files("sessions"), home.folder(parent).stat().st_ino

    assert dsh.change("delete", "session-a") == {"session-a": "done"}
    assert (home.present(), trashed(home), listed(home)) == ({"session-b", "session-fork"}, GROUP, ["session-b"])
    (entry,) = home.path.glob("session-trash/*-session-a")
    assert layout.TRASH_ENTRY.fullmatch(entry.name)
    assert entry.stat().st_ino == inode
    assert sorted(os.listdir(entry)) == ["session.v3.jsonl.zstd", "session.v4.jsonl.zstd"]
    assert home.has_image(OWN)
    assert dsh.ids("trash", "list") == [f"trash:{entry.name}"]
    assert "tangerine" in dsh.run("show", f"trash:{entry.name}").stdout

    assert dsh.change("trash", "restore", "session-a") == {f"trash:{entry.name}": "done"}
    assert (home.files("sessions"), trashed(home), listed(home)) == (before, set(), ["session-a", "session-b"])


def test_every_other_key_of_the_index_survives(dsh, home):
    family(home)
    document = home.read_index() | {"future": {"ratio": 1.5, "名": [None]}}
    document["global"]["theme"] = "dark"
    document["tables"]["workspaces"]["w-app"]["colour"] = "red"
    home.write(layout.INDEX, document)
    dsh.change("delete", "session-a")
    edited = home.read_index()
    stamp = edited["tables"]["workspaces"]["w-app"]["updatedAt"]
    document["tables"]["workspaces"]["w-app"] |= {"sessionIds": ["session-b"], "updatedAt": stamp}
    assert edited == document


def test_nothing_changes_without_consent(dsh, home, tmp_path):
    family(home)
    before = home.files()
    assert "--yes" in dsh.error("delete", "session-a")
    (item,) = dsh.json("delete", "session-a", "--dry-run")
    assert (item["subagents"], item["title"]) == (1, "About the launch code is tangerine")
    dsh.run("delete", "session-a", "--yes", "--save-plan", tmp_path / "plan.json")
    assert "stale" in dsh.error("delete", "session-a", "--yes", "--no-sync", status=2)
    assert home.files() == before
    assert not (home / places.OWN).exists()


@pytest.mark.parametrize("member", ["session-a", CHILD])
def test_a_busy_or_pinned_member_protects_the_group(dsh, home, member):
    family(home)
    with held_open(home, Log(member)):
        assert "in use" in dsh.blocked("delete", "session-a")
        assert "in use" in dsh.blocked("delete", CHILD)
    home.index(pinned=[member], app=["session-a"])
    assert "pinned" in dsh.blocked("delete", "session-a")
    assert home.present() >= GROUP


def test_every_lock_is_held_through_the_rename(dsh, home, monkeypatch):
    family(home)
    seen = []

    def look():
        # A lock file moves with its directory. A lock on Windows stays at the path that the host knows.
        moved = [home.folder(Log("session-a"))] if sys.platform == "win32" else home.path.glob(f"{layout.TRASH}/*")
        seen.extend(map(is_held, [*moved, *home.path.glob(f"sessions/*/{CHILD}")]))

    after_rename(monkeypatch, layout.TRASH, look)
    dsh.change("delete", "session-a")
    assert seen == [True, True]


@pytest.mark.parametrize("options", [(), ("--permanent",), ("--backup",)])
@pytest.mark.parametrize(
    ("interfere", "reason"),
    [
        (lambda home: home.index(pinned=["session-a"], app=["session-a"]), "pinned"),
        (lambda home: home.add(Log("session-a").subagent("late").turn()), "new subagent"),
    ],
)
def test_what_the_host_does_despite_the_lock_undoes_the_move(dsh, home, monkeypatch, options, interfere, reason):
    family(home)
    before = home.files("sessions")
    after_rename(monkeypatch, "-session-a", lambda: interfere(home))
    assert reason in dsh.blocked("delete", "session-a", *options)
    assert home.files("sessions").items() >= before.items()
    assert (trashed(home), home.files(layout.BACKUPS)) == (set(), {})
    assert "session-a" in listed(home)


def test_a_recent_log_of_a_lockless_format_waits_for_the_host_to_stop(dsh, home):
    home.add(Log("recent", version=0).turn())
    home.add(Log("quiet", version=0).turn(), days_old=0.05)
    home.add(Log("modern").turn())
    with host_running(home):
        outcomes = dsh.change("delete", "recent", "quiet", "modern", status=3)
    assert outcomes == {"recent": "blocked", "quiet": "done", "modern": "done"}
    assert dsh.change("delete", "recent") == {"recent": "done"}


def test_an_active_schedule_blocks(dsh, home):
    family(home)
    tasks = {"1": {"sessionId": CHILD}, "2": {"sessionId": "session-b", "status": "completed"}}
    home.write(layout.SCHEDULES, {"tables": {"tasks": tasks}})
    assert dsh.change("delete", "session-a", "session-b", status=3) == {"session-a": "blocked", "session-b": "done"}
    home.write(layout.SCHEDULES, b"{")
    assert "schedule.json" in dsh.blocked("delete", "session-a")


def test_index_edits_wait_for_the_host_and_count_as_made(dsh, home):
    family(home)
    home.index(archived=["session-a"], app=["session-a", "session-b"])
    index = (home / layout.INDEX).read_bytes()
    with host_running(home):
        assert "pending" in dsh.run("delete", "session-a", "--yes").stderr
        assert dsh.column("select session_key from sessions where state = 'missing'") == []
        dsh.change("trash", "restore", "session-a")
        assert dsh.value("select is_archived from sessions where session_key = 'session-a'")
        dsh.change("delete", "session-b")
        assert (home / layout.INDEX).read_bytes() == index
    assert dsh.change("recover") == {layout.INDEX: "done"}
    assert (listed(home), flagged(home, "archived")) == (["session-a"], ["session-a"])


def test_one_failure_does_not_stop_the_batch(dsh, home, monkeypatch):
    family(home)
    rename = os.rename

    def refusing(source, target):
        if str(source).endswith(CHILD):
            raise OSError(errno.EACCES, "Permission denied", str(source))
        rename(source, target)

    monkeypatch.setattr(os, "rename", refusing)
    outcomes = dsh.change("delete", "session-a", "nobody", "session-b", status=3)
    assert outcomes == {"session-a": "failed", "nobody": "failed", "session-b": "done"}
    assert (home.present(), trashed(home)) == (GROUP, {"session-b"})


def test_deleting_twice_and_deleting_a_dangling_id(dsh, home):
    family(home)
    home.index(app=["session-a", "gone"])
    dsh.change("delete", "session-a")
    (entry,) = dsh.ids("trash", "list")
    assert dsh.change("delete", "session-a", "gone") == {entry: "already_done", "gone": "done"}
    assert listed(home) == []


def test_prune_deletes_what_retention_lists(dsh, home):
    family(home)
    home.add(Log("session-new").turn())
    rule = ("--keep", 0, "--older-than", "30d", "--workspace", "app")
    candidates = dsh.ids("retention", *rule)
    assert list(dsh.change("prune", *rule)) == candidates
    assert home.present() == {"session-new"}


def test_the_cron_pipeline_between_two_processes(dsh, home):
    family(home)
    with host_running(home), dsh.spawn("retention", "--keep", 1, "--format", "ids") as listing:
        deleting = dsh.spawn("delete", "-", "--yes", "--format", "json", stdin=listing.stdout)
        output, errors = deleting.communicate()
    assert [(row["key"], row["outcome"]) for row in json.loads(output)] == [("session-a", "done")], errors
    assert dsh.change("delete", "-", stdin="") == {}


def test_a_backup_is_a_full_copy_with_a_manifest(dsh, home):
    parent = family(home)
    before = home.files("sessions")
    result = dsh.run("delete", "session-a", "--backup", "--permanent", "--grace", 0, "--yes")
    (backup,) = home.path.glob(f"{layout.BACKUPS}/*")
    manifest = json.loads((backup / "restore.json").read_bytes())
    assert (manifest["sessionId"], manifest["workspaceSlug"]) == ("session-a", "--srv-app--")
    assert manifest["originalPath"] == str(home.folder(parent))
    assert backup.name in result.stderr
    assert home.has_image(OWN)

    assert set(dsh.change("trash", "restore", f"{layout.BACKUPS}/{backup.name}").values()) == {"done"}
    assert (home.files("sessions"), listed(home)) == (before, ["session-a", "session-b"])
    assert time.time() - (home.folder(parent) / parent.name()).stat().st_mtime > 80 * 86_400
    assert backup.is_dir()
    assert dsh.value("select sum(total_tokens) from counted_calls") == 360


def test_a_backup_that_differs_stops_the_delete(dsh, home, monkeypatch):
    family(home)
    monkeypatch.setattr("dshdb.executor.disk.copies.file_chunks", lambda _: [b"something else"])
    assert dsh.change("delete", "session-a", "--backup", "--permanent", status=1) == {"session-a": "failed"}
    assert (home.present() >= GROUP, home.files(layout.BACKUPS)) == (True, {})


def test_orphaned_subagents_go_but_a_parent_in_any_form_keeps_its_own(dsh, home):
    parents = {name: Log(f"session-{name}").turn() for name in ("lost", "trashed", "backed-up", "packed", "unreadable")}
    for name, parent in parents.items():
        home.add(parent.subagent(f"of-{name}").turn(), days_old=9)
    home.write(f"{layout.TRASH}/20260101T000000Z-session-trashed/session.v4.jsonl.zstd", parents["trashed"].data())
    home.write(f"{layout.BACKUPS}/x/session-backed-up/session.v4.jsonl.zstd", parents["backed-up"].data())
    home.add_packed(parents["packed"])
    home.add(parents["unreadable"], data=b"not a log")
    assert dsh.change("gc", "subagents") == {"of-lost": "done"}
    assert trashed(home) == {"of-lost", "session-trashed"}


def test_a_home_kept_in_sqlite_is_never_changed(dsh, home):
    family(home)
    plan = dsh.plan(requests.Delete(("session-a",)))
    (home / layout.SEGMENTS).mkdir()
    for command in (("delete", "session-a"), ("gc", "attachments"), ("pin", "session-a"), ("trash", "empty")):
        assert ".segments" in dsh.error(*command, "--yes")
    with pytest.raises(DshdbError, match=r"\.segments"):
        dsh.apply(plan)
    assert home.present() >= GROUP


def test_one_executor_at_a_time(dsh, home, monkeypatch):
    family(home)
    monkeypatch.setattr("dshdb.executor.steps.batch._WAIT_SECONDS", 0)
    with FileLock(home.write("dshdb/lock")):
        assert "another dshdb is changing" in dsh.error("delete", "session-a", "--yes")


def test_a_host_process_is_noticed_only_on_its_own_home(dsh, home, tmp_path):
    family(home)
    program, wait = (sys.executable, "import os; os.read(0, 1)") if sys.platform == "win32" else ("sh", "read x")
    for dsh_home, outcome, status in ((home.path, "blocked", 1), (tmp_path / "elsewhere", "done", 0)):
        environment = {"DSH_HOME": str(dsh_home), "PATH": os.environ["PATH"]}
        with subprocess.Popen(["dsh", "-c", wait], executable=program, stdin=subprocess.PIPE, env=environment):
            assert dsh.change("pin", "session-a", status=status) == {"session-a": outcome}


def reminding(log):
    return log.emit("schedule/change", {"operation": "create", "schedule": {"id": "r1", "kind": "every"}}).flush()


@pytest.mark.parametrize("limits", [(), ("--max-frames", 2)], ids=["within the limits", "past them"])
def test_a_schedule_that_an_old_host_logged_blocks_until_overridden_by_name(dsh, home, limits):
    for name in ("named", "other"):
        home.add(reminding(Log(name).turn()))
    dsh.run_any("sync", *limits)
    assert "--ignore-schedule named" in advised(dsh, "delete", "named")
    outcomes = dsh.change("delete", "named", "other", "--ignore-schedule", "named", status=3)
    assert outcomes == {"named": "done", "other": "blocked"}


def test_a_schedule_that_can_still_fire_cannot_be_overridden(dsh, home):
    home.add(Log("s").turn())
    home.write(layout.SCHEDULES, {"tables": {"tasks": {"1": {"sessionId": "s"}}}})
    assert "active schedule" in dsh.blocked("delete", "s", "--ignore-schedule", "s")


def test_a_log_that_cannot_be_read_is_not_known_to_be_unscheduled(dsh, home):
    with failing(home.add(Log("s").turn())):
        assert "cannot be read" in dsh.blocked("delete", "s", "--permanent")

"""A change that would break the host, leave the home or touch what is in use is refused, and moves nothing."""

import json
import os
import sys
from contextlib import ExitStack
from types import SimpleNamespace

import pytest
from dshdb import DshdbError, requests

from ...builder import Home, Log, digest_of, package, packed_file, packed_session
from ...client import held_open
from ...faults import failing
from ...platforms import needs_links
from ..advice import advised
from ..moments import at_the_last_moment, before_creating
from ..scenes import after_rename

S = Log("s").turn().turn().turn()
PACKED = Log("session-p").turn()  # a package takes only ids shaped like the host's
ENTRY = "session-trash/20260101T000000Z-s"


def refused(dsh, *command):
    """The reason, after making sure that no file changed."""
    before = dsh.home.files()
    reason = dsh.blocked(*command)
    assert dsh.home.files() == before
    return reason


def foreseen(dsh, *command):
    (row,) = dsh.json(*command, "--dry-run")
    assert row["outcome"] == "blocked"
    return row["reason"]


def move_behind_link(path, elsewhere):
    path.rename(elsewhere)
    path.symlink_to(elsewhere, target_is_directory=elsewhere.is_dir())


@pytest.fixture
def file(tmp_path):
    return tmp_path / "package.gz"


@pytest.mark.parametrize("command", ["delete", "compress"])
def test_a_dry_run_shows_that_a_schedule_blocks(dsh, home, command):
    home.add(S)
    home.write("storages/schedule.json", {"tables": {"tasks": {"1": {"sessionId": "s"}}}})
    assert "active schedule" in foreseen(dsh, command, "s")


def test_a_session_in_two_projects_is_not_deleted(dsh, home):
    home.add(S)
    home.add(Log("s", "/srv/site"))
    for key in dsh.ids("list"):
        assert "several project directories" in refused(dsh, "delete", key)


def test_a_permanent_delete_leaves_the_trash_to_purge(dsh, home):
    home.write(f"{ENTRY}/{S.name()}", S.data())
    command = ("delete", dsh.value("select session_key from sessions"), "--permanent")
    assert refused(dsh, *command) == "it is in the trash"
    assert "trash purge" in advised(dsh, *command)


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes in a directory")
def test_a_session_with_a_pipe_in_it_is_not_backed_up(dsh, home):
    os.mkfifo(home.add(S).with_name("pipe"))
    assert "not a regular file" in refused(dsh, "delete", "s", "--backup")


@needs_links
def test_a_log_that_is_a_link_is_not_compressed(dsh, home, tmp_path):
    move_behind_link(home.add(S), tmp_path / "log")
    assert "is a link" in refused(dsh, "compress", "s")


@needs_links
def test_an_image_that_has_moved_behind_a_link_is_not_collected(dsh, home, tmp_path):
    home.add(S)
    home.image(b"png")
    (shard,) = home.path.glob("attachments/v1/objects/*")
    collect = requests.CollectAttachments(requests.Collecting(grace=0))
    result = at_the_last_moment(dsh, collect, lambda: move_behind_link(shard, tmp_path / "shard"))
    assert (result.outcome, home.has_image(b"png")) == ("blocked", True)


def test_an_open_session_is_not_unpacked(dsh, home):
    home.add_packed(PACKED)
    with held_open(home, PACKED):
        assert "in use" in refused(dsh, "decompress", "session-p")


def test_an_archive_in_the_wrong_project_is_not_unpacked(dsh, home):
    home.add_packed(PACKED).write_bytes(package(packed_session(Log("session-p", "/srv/site"))))
    assert "another directory" in refused(dsh, "decompress", "session-p")


def test_unpacking_does_not_mix_encodings(dsh, home):
    home.add(Log("plain"), plain=True)
    home.add_packed(PACKED)
    assert "encoding" in refused(dsh, "decompress", "session-p")


@needs_links
def test_unpacking_writes_through_no_link(dsh, home, tmp_path):
    archive = home.add_packed(PACKED)
    archive.write_bytes(package(packed_session(PACKED, packed_file("notes/a.txt", b"x"))))
    (elsewhere := tmp_path / "elsewhere").mkdir()
    archive.with_name("notes").symlink_to(elsewhere, target_is_directory=True)
    assert "behind a link" in refused(dsh, "decompress", "session-p")
    assert list(elsewhere.iterdir()) == []


@pytest.mark.parametrize("verb", ["purge", "restore"])
def test_a_trash_entry_whose_lock_is_held_stays(dsh, home, verb):
    home.write(f"{ENTRY}/{S.name()}", S.data())
    home.write(f"{ENTRY}/session.lock")
    with held_open(SimpleNamespace(folder=lambda _: home / ENTRY), S):
        assert "in use" in refused(dsh, "trash", verb, "s")


def test_a_dry_run_shows_that_a_host_holds_the_place_to_restore_to(dsh, home):
    home.write(f"{ENTRY}/{S.name()}", S.data())
    home.folder(S).mkdir(parents=True)
    with held_open(home, S):
        assert "in use" in foreseen(dsh, "trash", "restore", "s")


def test_an_entry_that_names_no_project_is_not_restored(dsh, home):
    home.write(f"{ENTRY}/{S.name()}", b"no header")
    assert "which project directory" in refused(dsh, "trash", "restore", "s")


def test_a_restore_does_not_replace_a_directory_with_other_files(dsh, home):
    home.write(f"{ENTRY}/{S.name()}", S.data())
    home.write(home.folder(S) / "notes.txt", b"mine")
    assert "already exists" in refused(dsh, "trash", "restore", "s")
    assert dsh.json("history") == []


@needs_links
def test_a_restore_goes_through_no_link(dsh, home, tmp_path):
    home.write(f"{ENTRY}/{S.name()}", S.data())
    (elsewhere := tmp_path / "elsewhere").mkdir()
    home.folder(S).parent.symlink_to(elsewhere, target_is_directory=True)
    assert "behind a link" in refused(dsh, "trash", "restore", "s")


def test_a_namesake_that_arrives_during_a_restore_undoes_it(dsh, home):
    home.write(f"{ENTRY}/{S.name()}", S.data())
    with before_creating("journal.jsonl", lambda: home.add(Log("s", "/srv/site"))):
        assert "already exists" in dsh.blocked("trash", "restore", "s")
    assert not home.folder(S).exists()


def test_a_dry_run_shows_that_a_backup_has_a_namesake(dsh, home):
    home.add(S)
    dsh.change("delete", "s", "--backup", "--permanent")
    home.add(Log("s", "/srv/site"))
    key = dsh.value("select backup_key from shelved_sessions")
    assert foreseen(dsh, "trash", "restore", key) == refused(dsh, "trash", "restore", key)


def with_image(*sessions):
    return package(*sessions, dshdb={"attachments": [{**packed_file("", b"png"), "kind": "image", "names": []}]})


def test_an_import_stops_at_a_stored_object_with_other_content(dsh, home, file):
    file.write_bytes(with_image(packed_session(PACKED)))
    home.write(f"attachments/v1/objects/{digest_of(b'png')[:2]}/{digest_of(b'png')}", b"rotten")
    assert "fails its hash" in refused(dsh, "import", file)


def test_an_import_whose_id_was_just_taken_stores_no_attachment(dsh, home, file):
    file.write_bytes(with_image(packed_session(PACKED)))
    result = at_the_last_moment(dsh, requests.Import((str(file),)), lambda: home.add(Log("session-p", "/srv/site")))
    assert (result.outcome, home.has_image(b"png")) == ("blocked", False)


def test_an_id_too_long_for_a_directory_is_not_imported(dsh, file):
    file.write_bytes(package(dshdb={"sessions": [packed_session(Log("问" * 60))]}))
    assert "id too long" in dsh.error("import", file, "--yes")


@pytest.mark.skipif(sys.platform != "win32", reason="elsewhere, it is an ordinary name")
def test_on_windows_an_upload_named_like_a_device_is_not_imported(dsh, file):
    file.write_bytes(package(dshdb={"attachments": [{**packed_file("", b"x"), "kind": "file", "names": ["NUL"]}]}))
    assert "reserved" in dsh.error("import", file, "--yes")


@pytest.mark.parametrize(
    ("path", "why"), [("sessions/.segments/0.sqlite", "SQLite"), ("storages/workspace.json", "workspace.json")]
)
def test_a_home_that_must_not_be_changed_gets_no_plan_and_blocks_its_items_as_a_source(dsh, home, tmp_path, path, why):
    laptop = Home(tmp_path / "laptop")
    laptop.add(S)
    laptop.write(path, b"{")
    home.add(S)
    dsh.run("sources", "add", laptop.path, "--writable")
    other, own = sorted(dsh.plan(requests.Delete(("laptop:s", "s"))).items, key=lambda item: item.key)
    assert (other.outcome, why in other.reason, own.outcome) == ("blocked", True, None)
    home.write(path, b"{")
    with pytest.raises(DshdbError, match=why):
        dsh.plan(requests.Delete(("s",)))


def test_a_damaged_journal_allows_no_plan(dsh, home):
    home.add(S)
    home.write("dshdb/journal.jsonl", b"\0\0\0\n")
    with pytest.raises(DshdbError, match="journal"):
        dsh.plan(requests.Delete(("s",)))


def test_a_plan_for_another_home_gets_no_dry_run_and_is_not_applied(dsh, home, new_client, tmp_path):
    home.add(S)
    dsh.run("delete", "s", "--save-plan", plan := tmp_path / "plan.json")
    other = new_client()
    for option in ("--dry-run", "--yes"):
        assert "made for the home" in other.error("apply", plan, option)


def test_recovering_a_home_that_is_not_there_is_an_error(dsh, home):
    (home / "sessions").rmdir()
    home.path.rmdir()
    with pytest.raises(DshdbError, match="no DSH home"):
        dsh.recover()


def test_recover_leaves_a_read_only_source_alone(dsh, new_client):
    laptop = new_client()
    left = laptop.home.write("dshdb/scratch/left/over")
    dsh.run("sources", "add", "laptop", laptop.home.path)
    dsh.recover()
    assert left.exists()


def test_recover_changes_nothing_in_a_home_kept_in_sqlite(dsh, home):
    left = home.write("dshdb/scratch/left/over")
    home.write("sessions/.segments/0.sqlite")
    with pytest.raises(DshdbError, match="SQLite"):
        dsh.recover()
    assert left.exists()


def test_a_plan_that_is_not_utf8_says_so(dsh, tmp_path):
    (plan := tmp_path / "plan.json").write_text("{}", "utf-16-le")
    assert "not UTF-8" in dsh.error("apply", plan, "--yes")


def test_a_plan_cannot_turn_an_item_on_its_namesake_in_another_home(dsh, home, tmp_path):
    laptop = Home(tmp_path / "laptop")
    for each in (home, laptop):
        each.add(S)
    dsh.run("sources", "add", laptop.path, "--writable")
    dsh.run("delete", "s", "--save-plan", path := tmp_path / "plan.json")
    plan = json.loads(path.read_bytes())
    plan["items"][0]["source"] = "laptop"
    path.write_text(json.dumps(plan))
    dsh.blocked("apply", path)
    assert dsh.json("history") == []


@pytest.mark.parametrize("change", [requests.Delete(("gone",)), requests.Purge(("s",))])
def test_the_plan_already_shows_a_pin_on_what_is_not_in_sessions(dsh, home, change):
    home.add(Log("bystander"))
    home.write(f"{ENTRY}/{S.name()}", S.data())
    home.index(pinned=["gone", "s"], app=["gone"])
    assert [(item.outcome, "pinned" in item.reason) for item in dsh.plan(change).items] == [("blocked", True)]


def test_an_id_without_a_directory_cannot_be_pinned(dsh, home):
    home.add(S)
    home.index(app=["s", "gone"])
    assert "no directory" in foreseen(dsh, "pin", "gone")


@needs_links
def test_a_session_whose_project_has_moved_behind_a_link_is_not_deleted(dsh, home, tmp_path):
    log = home.add(S)
    result = at_the_last_moment(dsh, requests.Delete(("s",)), lambda: move_behind_link(log.parents[1], tmp_path / "p"))
    assert (result.outcome, "behind a link" in result.reason, log.exists()) == ("blocked", True, True)


def test_a_project_that_can_no_longer_be_listed_stops_the_rest_of_a_batch(dsh, home, monkeypatch):
    home.add(Log("first"))
    home.add(S)
    with ExitStack() as faults:

        def hide_a_subagent():
            faults.enter_context(failing(home.add(Log("s", "/srv/site").subagent("hidden")).parents[1]))

        after_rename(monkeypatch, "-first", hide_a_subagent)
        dsh.run_any("delete", "first", "s", "--yes")
    assert "s" in home.present()

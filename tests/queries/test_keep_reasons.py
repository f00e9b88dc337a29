"""Each reason to keep something holds on its own, in the SQL that users can call directly."""

import os
import time

import duckdb
import pytest

from ..builder import Home, Log, digest_of
from ..executor.scenes import spilled

pytestmark = pytest.mark.thorough

UNSEARCHABLE = b"7z\xbc\xaf\x27\x1c"
FUTURE = 4_000_000_000


def retention(dsh, age_by="both"):
    return dict(dsh.sql("select session_key, keep_reason from retention_all(keep := 0, age_by := ?)", age_by))


def residue(dsh, kind):
    dsh.run_any("orphans", "residue")  # searches the whole home
    return dsh.column("select keep_reason from residue() where kind = ?", kind)


def orphan_subagents(dsh):
    return dsh.ids("orphans", "subagents")


def purged_with_a_spill(dsh):
    dsh.home.add(Log("bystander"))
    dsh.home.add(Log("s"))
    dsh.change("delete", "s", "--permanent")
    return spilled("s")


def test_only_old_whole_unpacked_logs_of_a_writable_home_are_compressible(dsh, home, tmp_path):
    for name in ("old", "trashed"):
        home.add(Log(name).turn(), days_old=90)
    dsh.change("delete", "trashed")
    home.add(Log("torn"), days_old=90, data=Log("torn").turn().data()[:-5])
    home.add(Log("active").turn().as_of(FUTURE), days_old=90)
    home.add_packed(Log("packed").turn())
    Home(tmp_path / "laptop").add(Log("read-only").turn(), days_old=90)
    dsh.run("sources", "add", tmp_path / "laptop")
    assert dsh.column("select session_key from compressible(days := 1)") == ["old"]


def test_a_conversation_in_two_projects_stays(dsh, home):
    home.add(Log("s"), days_old=90)
    home.add(Log("s", "/srv/site"), days_old=90)
    assert list(retention(dsh).values()) == ["duplicate_id"] * 2


def test_one_member_without_a_file_time_leaves_the_groups_age_unknown(dsh, home):
    home.add(parent := Log("s"), days_old=90)
    os.utime(home.add(parent.subagent("child")), (0, 0))
    assert retention(dsh) == {"s": "age_unknown"}


def test_one_member_without_a_time_of_activity_leaves_the_groups_age_unknown(dsh, home):
    home.add(parent := Log("s"), days_old=90)
    home.add(parent.subagent("child").turn().turn().turn(), days_old=90)
    dsh.run("sync", "--max-frames", 2, status=3)
    assert retention(dsh, "activity") == {"s": "age_unknown"}


def test_a_pin_counts_as_certain_even_beside_a_pinned_session_without_a_header(dsh, home):
    home.add(Log("s"), days_old=90)
    home.add(Log("garbled"), days_old=90, data=b"garbage")
    home.index(pinned=["s", "garbled"], app=["s", "garbled"])
    assert retention(dsh)["s"] == "pinned"


def test_an_unknown_way_to_age_is_an_error(dsh, home):
    home.add(Log("s"), days_old=90)
    with pytest.raises(duckdb.Error, match="both or activity"):
        retention(dsh, "files")


def test_the_retention_macro_lists_no_conversation_that_has_a_reason_to_stay(dsh, home):
    for name in ("old", "pinned"):
        home.add(Log(name), days_old=90)
    home.index(pinned=["pinned"], app=["old", "pinned"])
    assert dsh.column("select session_key from retention(keep := 0)") == ["old"]


def test_a_negative_grace_period_makes_no_orphan(dsh, home):
    home.add(Log("s"))
    home.image(b"png")
    assert dsh.column("select keep_reason from attachment_verdicts(grace_hours := -1)") == ["recent"]


def test_a_reference_is_told_apart_from_a_mention(dsh, home):
    home.add(Log("s").turn("Look", home.image(b"png")))
    assert dsh.column("select keep_reason from attachment_verdicts()") == ["referenced"]


def test_a_digest_inside_a_longer_one_keeps_its_image_whatever_another_store_refers_to(dsh, home, tmp_path):
    laptop = Home(tmp_path / "laptop")
    laptop.add(Log("s").turn("Look", laptop.image(b"png")))
    home.image(b"png")
    home.add(Log("s").turn(f"abc{digest_of(b'png')}def"))
    dsh.run("sources", "add", laptop.path)
    assert dsh.ids("orphans", "attachments", "--grace", 0) == []


def test_orphans_are_those_of_the_home_that_was_asked_about(dsh, home, tmp_path):
    home.add(Log("s"))
    Home(tmp_path / "laptop").image(b"png")
    dsh.run("sources", "add", tmp_path / "laptop")
    assert dsh.change("gc", "attachments", "--grace", 0) == {}


def test_an_image_that_is_set_aside_is_no_orphan_any_more(dsh, home):
    home.add(Log("s"))
    home.image(b"png")
    dsh.change("gc", "attachments", "--grace", 0)
    assert dsh.sql("from orphan_attachments(grace_hours := 0)") == []


def test_a_subagent_in_the_trash_or_without_a_named_parent_is_no_orphan(dsh, home):
    home.add(Log("lost").subagent("trashed"))
    home.add(Log("parentless", origin="subagent", delegationDepth=1))
    dsh.change("delete", "trashed")
    assert orphan_subagents(dsh) == []


def test_a_parent_counts_with_or_without_its_prefix(dsh, home):
    home.write("some-plugin/trash/1", Log("session-p").data())
    home.add(Log("p").subagent("child"))
    assert orphan_subagents(dsh) == []


def test_a_parent_in_a_renamed_directory_counts(dsh, home):
    home.write(home.folder(Log("renamed")) / Log("p").name(), Log("p").data())
    home.add(Log("p").subagent("child"))
    assert orphan_subagents(dsh) == []


def test_a_parent_in_a_backup_counts_even_without_a_header(dsh, home):
    home.write(f"deleted-sessions/2026-01-01/p/{Log('p').name()}", b"no header\n")
    home.add(Log("p").subagent("child"))
    assert dsh.ids("orphans", "subagents", "--vouch", "deleted-sessions/2026-01-01/p/session.v4.jsonl.zstd") == []


def test_a_file_that_may_hold_sessions_cancels_the_verdicts_in_sql(dsh, home):
    home.add(Log("lost").subagent("child"))
    home.cache("gone")
    home.write("backups/old.7z", UNSEARCHABLE)
    assert residue(dsh, "cache") == ["listing_incomplete"]
    with pytest.raises(duckdb.Error, match="cannot tell which sessions exist"):
        dsh.sql("from orphan_subagents()")


@pytest.mark.parametrize("kind", ["attachments", "subagents"])
def test_a_refusal_to_collect_names_every_file_that_cannot_be_searched(dsh, home, kind):
    home.add(Log("s"))
    for name in ("first.7z", "second.7z"):
        home.write(f"backups/{name}", UNSEARCHABLE)
    message = dsh.error("gc", kind, "--yes")
    assert "first.7z" in message and "second.7z" in message


def test_an_empty_project_stays_while_the_trash_holds_a_session_of_it(dsh, home):
    home.add(Log("s"))
    home.add(Log("bystander", "/srv/site"))
    dsh.change("delete", "s")
    assert residue(dsh, "empty_project") == ["needed_for_restore"]


def test_a_directory_with_files_but_no_log_stays(dsh, home):
    home.add(Log("s"))
    home.write(home.folder(Log("other")) / "notes.txt", b"mine")
    assert residue(dsh, "unknown_folder") == ["unproven"]


def test_a_side_chat_without_a_marker_gets_a_day(dsh, home):
    home.add(Log("s"))
    (home / "quote-ask/sc-1/workspace").mkdir(parents=True)
    assert residue(dsh, "side_chat") == ["recent"]


def test_the_id_of_a_session_that_another_plugin_keeps_stays_in_the_index(dsh, home):
    home.add(Log("s"))
    home.write("some-plugin/trash/1", Log("kept").data())
    home.index(app=["s", "kept"])
    assert residue(dsh, "index_id") == []


def test_spill_files_stay_if_a_file_outside_any_session_cites_them(dsh, home):
    home.write("notes.txt", f"see {purged_with_a_spill(dsh)}".encode())
    assert residue(dsh, "spill") == ["cited"]


def test_spill_files_are_no_residue_while_another_plugin_keeps_their_session(dsh, home):
    purged_with_a_spill(dsh)
    home.write("some-plugin/trash/1", Log("s").data())
    assert residue(dsh, "spill") == []


def test_spill_files_stay_while_a_log_is_not_searched_to_its_end(dsh, home):
    purged_with_a_spill(dsh)
    home.add(Log("damaged"), data=Log("damaged").data() + b"undecodable, so it may cite anything")
    assert residue(dsh, "spill") == ["scan_incomplete"]


def test_an_empty_conversation_does_not_push_out_the_one_used_last(dsh, home):
    for name, days in (("older", 95), ("used-last", 90)):
        home.add(Log(name).turn().as_of(time.time() - days * 86400), days_old=days)
    home.add(Log("empty").as_of(time.time() - 80 * 86400), days_old=80)
    reasons = dict(dsh.sql("select session_key, keep_reason from retention_all(keep := 1)"))
    assert reasons == {"older": None, "used-last": "recent", "empty": "recent"}

"""Tags stay with their session wherever it goes, and `keep` protects as a pin does."""

import pytest
from dshdb import BadInput, requests
from dshdb.journal import places
from dshdb.journal.tags import checked_tag

from ...builder import Log
from ...client import host_running
from ..scenes import CHILD, GROUP, after_rename, family

HEAD = ("session-a",)
EVERYTHING_OLD = requests.Prune(keep=0, older_than=0)


def tags_of(dsh):
    return dsh.sql("select session_id, tag from tags order by all")


def outcomes(results):
    return {result.key: (result.outcome, result.reason) for result in results}


def test_tagging_and_untagging_ignore_letter_case(dsh, home):
    family(home)
    assert dsh.change("tag", "重要 Work", "-", stdin="session-a\nsession-b\n") == {
        "session-a": "done",
        "session-b": "done",
    }
    assert dsh.change("tag", "重要 work", "session-a") == {"session-a": "already_done"}
    assert dsh.change("untag", "重要 WORK", "session-b") == {"session-b": "done"}
    assert tags_of(dsh) == [("session-a", "重要 Work")]


@pytest.mark.parametrize("typed", ["", " ", "a,b", "-x", "two\nlines", "\x1b[2J", "x" * 65])
def test_what_cannot_be_a_tag(typed):
    with pytest.raises(BadInput, match="cannot be a tag"):
        checked_tag(typed)


def test_keep_can_be_set_while_a_host_runs_and_protects_the_group(dsh, home):
    family(home)
    with host_running(home):
        assert dsh.change("tag", "KEEP", CHILD) == {CHILD: "done"}
    assert dsh.blocked("delete", "session-a") == f"{CHILD} is tagged keep"
    reasons = dict(dsh.sql("select session_key, keep_reason from retention_all(keep := 0, days := 1)"))
    assert (reasons["session-a"], reasons["session-b"]) == ("tagged", None)
    assert dsh.column("from compressible(days := 1)") == ["session-b"]


def test_keep_set_after_the_plan_blocks_it(dsh, home):
    family(home)
    plan = dsh.plan(EVERYTHING_OLD)
    dsh.do(requests.Tag(HEAD, tag="keep"))
    assert [result.outcome for result in dsh.apply(plan)] == ["blocked", "done"]
    assert home.present() == GROUP


def test_keep_that_a_sync_tool_delivers_during_the_rename_undoes_it(dsh, home, monkeypatch):
    family(home)
    delivered = {"version": 1, "tags": {CHILD: ["keep"]}}
    after_rename(monkeypatch, "session-trash", lambda: home.write(places.TAGS, delivered))
    assert outcomes(dsh.do(requests.Delete(HEAD))) == {"session-a": ("blocked", f"{CHILD} is tagged keep")}
    assert home.present() >= GROUP


@pytest.mark.thorough
def test_keep_in_the_trash_blocks_a_purge(dsh, home):
    family(home)
    dsh.do(requests.Delete(HEAD))
    dsh.do(requests.Tag(HEAD, tag="keep"))
    assert "session-a is tagged keep" in dsh.blocked("trash", "empty")
    dsh.do(requests.Tag(HEAD, tag="keep", verb="untag"))
    assert [result.outcome for result in dsh.do(requests.EmptyTrash())] == ["done"]


@pytest.mark.thorough
def test_tags_survive_trash_restore_a_lost_journal_export_and_import(dsh, home, new_client, tmp_path):
    family(home)
    dsh.do(requests.Tag(("session-a", CHILD), tag="work"))
    tagged = [(CHILD, "work"), ("session-a", "work")]
    dsh.do(requests.Delete(HEAD))
    assert tags_of(dsh) == tagged
    dsh.do(requests.Restore(HEAD))
    (home / places.JOURNAL).unlink()
    assert tags_of(new_client(home)) == tagged
    dsh.run("export", "session-a", "--output", tmp_path / "a.gz")
    other = new_client()
    other.change("import", tmp_path / "a.gz")
    assert tags_of(other) == tagged


@pytest.mark.thorough
def test_a_purge_drops_tags_and_a_backup_brings_them_back(dsh, home):
    family(home)
    dsh.do(requests.Tag(HEAD, tag="work"))
    dsh.do(requests.Delete(HEAD, disposal=requests.Disposal(backup=True, permanent=True)))
    assert b"work" not in (home / places.TAGS).read_bytes()
    dsh.do(requests.Restore(HEAD))
    assert tags_of(dsh) == [("session-a", "work")]


def test_unreadable_tags_are_unknown_and_not_absent(dsh, home):
    home.add(Log("old").turn(), days_old=90)
    home.write(places.TAGS, b'{"version": 1, "tags": {"old": ["ke')
    assert dsh.column("select keep_reason from retention_all(keep := 0)") == ["tags_unknown"]
    assert "tags.json" in dsh.error("delete", "old", "--yes")
    assert dsh.column("select problem from findings") == ["bad_tags"]


def test_a_lost_file_of_tags_costs_no_protection(dsh, home):
    family(home)
    dsh.do(requests.Tag(HEAD, tag="keep"))
    (home / places.TAGS).unlink()
    assert dsh.blocked("delete", "session-a") == "session-a is tagged keep"

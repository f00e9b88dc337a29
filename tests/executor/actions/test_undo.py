"""Undo reverses a whole run, and names what cannot come back."""

import pytest
from dshdb import NotFound, requests
from dshdb.dsh import layout
from dshdb.journal import places
from dshdb.journal.records import encode_record
from dshdb.journal.state import read_journal
from msgspec.structs import replace

from ...builder import Log
from ...client import held_open
from ..scenes import CHILD, GROUP, family, flagged, side_chat

HEAD = ("session-a",)
PRUNE = requests.Prune(keep=0, older_than=0)
AT_ONCE = requests.Collecting(grace=0, files=True)


def undo(dsh, run=None):
    return {result.key: result.reason or result.outcome for result in dsh.do(requests.Undo(run))}


def runs(dsh):
    return dsh.column("select run from history group by run order by min(position)")


def test_each_undo_goes_one_run_further_back(dsh, home):
    family(home)
    before = home.files()
    dsh.do(requests.Tag(HEAD, tag="work"))
    dsh.do(PRUNE)
    assert len(runs(dsh)) == 2
    assert dsh.change("undo") == {"session-b": "done", "session-a": "done"}
    assert home.files() == before
    assert undo(dsh) == {"session-a": "done"}
    assert dsh.sql("from tags") == []
    assert "nothing to undo" in dsh.error("undo", "--yes")


def test_an_earlier_run_names_what_is_gone(dsh, home):
    family(home)
    dsh.do(PRUNE)
    dsh.do(requests.Purge((CHILD, "session-b")))
    pruned, _ = runs(dsh)
    assert set(undo(dsh).values()) == {"it was removed for good, and cannot come back"}
    results = dsh.change("undo", pruned.upper()[:6], status=3)
    assert results == {"session-a": "done", CHILD: "blocked", "session-b": "blocked"}
    assert home.present() == {"session-a"}
    with pytest.raises(NotFound, match="no such run"):
        undo(dsh, " ")


@pytest.mark.thorough
def test_a_plan_keeps_to_its_run(dsh, home):
    family(home)
    dsh.do(requests.Delete(HEAD))
    plan = dsh.plan(requests.Undo())
    dsh.do(requests.Delete(("session-b",)))
    dsh.apply(plan)
    assert home.present() == GROUP


@pytest.mark.thorough
def test_an_undo_can_be_undone_and_done_again(dsh, home):
    family(home)
    dsh.do(requests.Delete(HEAD))
    undo(dsh)
    assert undo(dsh, runs(dsh)[-1]) == {"session-a": "done"}
    assert home.present() == {"session-b"}
    assert undo(dsh) == {"session-a": "done"}
    assert home.present() == GROUP | {"session-b"}


@pytest.mark.thorough
def test_what_was_blocked_is_tried_again(dsh, home):
    parent = family(home)
    dsh.do(PRUNE)
    obstacle = home.write(home.folder(parent) / "notes.txt", b"in the way")
    assert "already exists" in undo(dsh)["session-a"]
    obstacle.unlink()
    assert undo(dsh) == {"session-a": "done", "session-b": "it is back already"}


@pytest.mark.thorough
def test_a_restored_conversation_goes_back_only_if_nobody_used_it(dsh, home):
    parent = family(home)
    dsh.do(PRUNE)
    dsh.do(requests.Restore(("session-a", "session-b")))
    home.add(parent.turn("One more thing"))
    with held_open(home, Log("session-b")):
        results = undo(dsh)
    assert "used since" in results["session-a"]
    assert "in use" in results["session-b"]
    assert undo(dsh)["session-b"] == "done"
    assert home.present() == GROUP


@pytest.mark.thorough
def test_an_import_goes_to_the_trash(dsh, home, new_client, tmp_path):
    family(home)
    dsh.run("export", "session-a", "--output", tmp_path / "a.gz")
    other = new_client()
    other.do(requests.Import((str(tmp_path / "a.gz"),)))
    assert undo(other) == {"session-a": "done"}
    assert set(other.column("select session_id from sessions where state = 'trashed'")) == GROUP


@pytest.mark.thorough
def test_undoing_an_archive_brings_the_pin_back(dsh, home):
    family(home)
    dsh.do(requests.Flag(HEAD))
    dsh.do(requests.Flag(HEAD, verb="archive"))
    undo(dsh)
    assert (flagged(home, "pinned"), flagged(home, "archived")) == (["session-a"], [])
    undo(dsh)
    assert flagged(home, "pinned") == []
    home.index(pinned=HEAD, app=["session-a", "session-b"])  # pinned again, in the host
    assert undo(dsh, runs(dsh)[0]) == {"session-a": "it has been undone before"}


@pytest.mark.thorough
def test_a_backup_undoes_a_permanent_delete(dsh, home):
    family(home)
    before = home.files(layout.SESSIONS)
    dsh.do(requests.Delete(HEAD, disposal=requests.Disposal(backup=True, permanent=True)))
    assert undo(dsh) == {"session-a": "done"}
    assert home.files(layout.SESSIONS) == before


@pytest.mark.thorough
def test_what_was_set_aside_is_put_back(dsh, home):
    family(home)
    home.upload(b"never sent")
    home.cache("session-gone")
    home.write(home.folder(Log("session-b")) / "x.tmp", b"half", days_old=9)
    side_chat(home, "sc-1", "session-side")
    before = home.files()
    dsh.do(requests.CollectAttachments(AT_ONCE))
    assert len(dsh.do(requests.CollectResidue())) == 3
    assert set(undo(dsh).values()) == set(undo(dsh).values()) == {"done"}
    assert home.files() == before
    assert dsh.do(requests.EmptyTrash()) == []


@pytest.mark.thorough
def test_a_prune_by_an_earlier_release_is_one_run(dsh, home):
    family(home)
    dsh.do(PRUNE)
    journal = (home / places.JOURNAL).read_bytes()
    for intent in read_journal(home.path).intents.values():
        journal = journal.replace(encode_record(intent), encode_record(replace(intent, run=None)))
    assert b'"run"' not in journal
    home.write(places.JOURNAL, journal)
    assert undo(dsh) == {"session-b": "done", "session-a": "done"}


@pytest.mark.thorough
def test_an_old_run_does_not_lift_a_newer_tag(dsh, home):
    family(home)
    for verb in ("tag", "untag", "tag"):
        dsh.do(requests.Tag(HEAD, tag="keep", verb=verb))
    assert undo(dsh, runs(dsh)[0]) == {"session-a": "a later command has set it again"}
    assert [undo(dsh) for _ in range(3)] == [{"session-a": "done"}] * 3
    assert dsh.sql("from tags") == []

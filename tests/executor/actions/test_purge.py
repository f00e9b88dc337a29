"""Purged means gone, except for the token counts."""

import json

import pytest
from dshdb.dsh import layout
from dshdb.journal import places

from ...builder import Log
from ...client import host_running
from ...platforms import is_private, needs_change_times
from ..scenes import CHILD, GROUP, OWN, SECRET, SHARED, after_rename, family, listed, spilled, trashed

pytestmark = pytest.mark.thorough


def purge(dsh, *options):
    dsh.change("delete", "session-a")
    return dsh.run("trash", "purge", "session-a", "--yes", *options)


@pytest.mark.parametrize("is_direct", [False, True])
def test_nothing_of_the_group_is_left_and_nothing_else_is_touched(dsh, home, is_direct):
    family(home)
    home.write(f"{layout.CACHES}/session-a.json.bak-1", {"title": SECRET})
    records = {"session-a": {"title": SECRET}, CHILD: {}, "session-b": {"title": "kept"}}
    for store in (layout.LEGACY_CACHE, layout.FEEDBACK):
        home.write(store, {"unit": {"version": 3}, "tables": {"sessions": records}})
    home.image(b"an orphan that nobody asked about")
    own, other = spilled("session-a"), spilled("session-b")

    if is_direct:
        dsh.change("delete", "session-a", "--permanent", "--grace", 0)
    else:
        purge(dsh, "--grace", 0)

    assert (home.present(), trashed(home), listed(home)) == ({"session-b"}, set(), ["session-b"])
    assert list(home.files(layout.CACHES)) == [f"{layout.CACHES}/session-b.json"]
    for store in (layout.LEGACY_CACHE, layout.FEEDBACK):
        left = {"unit": {"version": 3}, "tables": {"sessions": {"session-b": {"title": "kept"}}}}
        assert json.loads((home / store).read_bytes()) == left
    assert sorted(home.files("attachments").values()) == [b"an orphan that nobody asked about", SHARED]
    assert (own.exists(), other.exists()) == (False, True)
    assert set(home.files(places.OWN)) <= {places.JOURNAL, "dshdb/lock", "dshdb/reserve"}
    assert b"tangerine" not in (home / places.JOURNAL).read_bytes()


def test_the_text_leaves_the_catalog_file(dsh, home):
    family(home)

    def holds_secret():
        return any(b"tangerine" in path.read_bytes() for path in dsh.db.parent.glob(f"{dsh.db.name}*"))

    dsh.run("sql", "--write", "create table mine as select 42 as answer")
    assert holds_secret()
    purge(dsh)
    assert not holds_secret()
    assert dsh.value("from mine") == 42
    assert is_private(dsh.db)


def test_usage_outlives_a_purge_and_a_new_catalog(dsh, home, new_client):
    family(home)
    questions = [("usage", "--by", by) for by in ("day", "model", "workspace")]
    before = [dsh.json(*question) for question in questions]
    purge(dsh)
    assert before[0][0]["total_tokens"] == 360
    for client in (dsh, new_client(home)):
        assert [client.json(*question) for question in questions] == before


def test_attachments_within_the_grace_period_stay(dsh, home):
    family(home)
    purge(dsh)
    assert home.has_image(OWN)


def test_a_namesake_keeps_the_caches_and_spill_files(dsh, home):
    family(home)
    output = spilled("session-a")
    dsh.change("delete", "session-a")
    home.add(Log("session-a").turn("A second life"))
    home.index(app=["session-a"])
    dsh.change("trash", "empty")
    assert (output.exists(), (home / layout.CACHES / "session-a.json").exists()) == (True, True)
    assert listed(home) == ["session-a"]


def test_a_spill_file_that_a_fork_cites_stays(dsh, home):
    output = spilled("session-a")
    parent = Log("session-a").start_turn().tool(f"Full output: {output}").end_turn()
    home.add(parent)
    home.add(parent.fork("session-fork"))
    purge(dsh)
    assert output.exists()


def test_a_fork_made_during_the_purge_keeps_its_image(dsh, home, monkeypatch):
    parent = family(home)
    after_rename(monkeypatch, places.ASIDE, lambda: home.add(parent.fork("session-fork")))
    purge(dsh, "--grace", 0)
    assert "session-fork" in home.present()
    assert home.has_image(OWN)


@needs_change_times
def test_with_a_host_running_the_image_is_only_set_aside(dsh, home):
    parent = family(home)
    with host_running(home):
        purge(dsh, "--grace", 0)
        assert (home.has_image(OWN), OWN in home.files(places.ASIDE).values()) == (False, True)
        home.add(parent.fork("session-fork"))  # from the host's memory
        dsh.change("trash", "empty", status=1)
    assert home.has_image(OWN)


def test_a_scan_gap_keeps_the_attachments_but_not_the_session(dsh, home):
    family(home)
    home.add(Log("session-c"), data=b"not a log")
    assert "attachments stay" in purge(dsh, "--grace", 0).stderr
    assert (trashed(home), home.has_image(OWN)) == (set(), True)


def test_emptying_by_age(dsh, home):
    family(home)
    home.write(f"{layout.TRASH}/20200101T000000Z-session-old/session.v4.jsonl.zstd", Log("session-old").data())
    stray = home.write(f"{layout.TRASH}/notes.txt", b"not an entry")
    dsh.change("delete", "session-a")
    assert dsh.change("trash", "empty", "--older-than", "1w") == {"trash:20200101T000000Z-session-old": "done"}
    assert trashed(home) >= GROUP
    dsh.change("trash", "empty")
    assert list((home / layout.TRASH).iterdir()) == [stray]


def test_only_the_trash_can_be_purged(dsh, home):
    family(home)
    assert dsh.change("trash", "purge", "session-a", status=1) == {"session-a": "failed"}
    assert home.present() >= GROUP

"""A snapshot spares a large home the listing, and never changes an answer."""

import os
import shutil
from pathlib import Path

import pytest
from dshdb.dsh import layout
from dshdb.scan import snapshot, survey
from dshdb.sync.update import shortcut

from ...builder import Log, digest_of
from ...executor.scenes import spilled

pytestmark = pytest.mark.thorough


@pytest.fixture
def listings(monkeypatch):
    """Counts the listings, in a home that passes for a large one whose directories were last changed long ago."""
    monkeypatch.setattr(shortcut, "_WORTHWHILE_PATHS", 1)
    monkeypatch.setattr(snapshot, "_SAME_TICK_NS", 0)
    counted, survey_present = [], survey.survey_present
    monkeypatch.setattr(survey, "survey_present", lambda home: counted.append(1) or survey_present(home))
    return counted


@pytest.fixture
def log(dsh, home, listings):
    home.add(log := Log("s").turn("Look", home.image(b"used")))
    home.add(log.subagent("child").turn())
    home.add(Log("other").turn())
    home.write("plugin/notes.txt", b"nothing")
    home.index(app=["s", "other"])
    home.cache("s")
    spilled("s")
    dsh.run("sync")
    listings.clear()
    return log


def test_an_idle_command_and_a_grown_log_need_no_listing(dsh, home, log, listings, new_client):
    assert dsh.ids("list") == dsh.ids("list")
    for title in ("Renamed", "Renamed again"):
        home.add(log.turn(digest_of(b"mentioned")).title(title))
        assert title in dsh.run("list").stdout
    tables = dsh.tables()
    assert listings == []
    assert tables == new_client(home).tables()


CHANGES = {
    "a new session": lambda home, log: home.add(Log("new").turn()),
    "a removed session": lambda home, log: shutil.rmtree(home.folder(log)),
    "a new generation": lambda home, log: home.add(Log("s", version=5)),
    "a new parent in the same file": lambda home, log: home.add(Log("other").subagent("child").turn()),
    "a log that became garbage": lambda home, log: home.add(log, data=b"garbage"),
    "a log that cites a spill directory": lambda home, log: home.add(log.turn(str(spilled("x", digest_of(b"x"))))),
    "a pin": lambda home, log: home.index(pinned=["s"]),
    "an attachment": lambda home, log: home.image(b"new"),
    "a first trash entry": lambda home, log: home.write(f"{layout.TRASH}/20260101T000000Z-t/{log.name()}", log.data()),
    "another plugin's file": lambda home, log: home.write("plugin/notes.txt", digest_of(b"used").encode()),
    "a new file in a new directory": lambda home, log: home.write("new/notes.txt", digest_of(b"used").encode()),
    "a new spill directory": lambda home, log: spilled("other", digest_of(b"used")),
    "a cache": lambda home, log: home.cache("s", note="longer than before"),
}


@pytest.mark.parametrize("change", CHANGES.values(), ids=CHANGES)
def test_no_change_is_missed(dsh, home, log, new_client, change):
    change(home, log)
    fresh = new_client(home)
    assert dsh.tables() == fresh.tables()
    assert dsh.json("du") == fresh.json("du")


def test_a_decision_never_rests_on_a_snapshot(dsh, home, log, monkeypatch):
    """As on a filesystem whose directories keep their time when a file is added."""
    monkeypatch.setattr(snapshot.Snapshot, "changed_paths", lambda _: {})
    home.write(home.folder(log) / "copy.bak", Log("x").turn("Look", home.image(b"only here")).data())
    assert dsh.ids("orphans", "attachments", "--grace", 0) == []
    home.add(Log("new").turn(), days_old=90)
    assert dsh.ids("retention", "--keep", 0) == ["new"]


def test_a_snapshot_that_is_broken_or_from_another_time_is_ignored(dsh, home, log):
    path = Path(f"{dsh.db}.snapshot")
    earlier = path.read_bytes()
    os.rename(home.folder(Log("other")), home / "aside")
    dsh.run("sync")
    for content in (earlier, earlier[:-9], b""):
        path.write_bytes(content)
        assert dsh.ids("list", "--status", "active") == ["s"]

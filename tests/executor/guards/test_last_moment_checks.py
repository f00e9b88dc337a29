"""What changes after a plan's last check against the catalog is still noticed, on the disk."""

import shutil

import pytest
from dshdb import requests

from ...builder import Log, frame, line, package, packed_session
from ..moments import append, at_the_last_moment, before_creating
from ..scenes import after_rename, listed, trashed

pytestmark = pytest.mark.thorough

EVENT = frame(line({"type": "turn/start", "seq": 99, "time": 1, "data": {"turn": 9}}))
S = Log("s").turn().turn().turn()
PACKED = Log("session-p").turn()  # a package takes only ids shaped like the host's


def assert_blocked(result, why):
    assert (result.outcome, why in (result.reason or "")) == ("blocked", True), result


def assert_never_begun(dsh):
    """An operation that was begun and then undone would be in the history."""
    assert dsh.json("history") == []


def trash_entry(dsh):
    dsh.home.add(S)
    dsh.change("delete", "s")
    (entry,) = dsh.home.path.glob("session-trash/*")
    return entry


@pytest.mark.parametrize("change", [requests.Delete, requests.Compress])
def test_a_session_that_grew_is_not_touched(dsh, home, change):
    log = home.add(S)
    assert_blocked(at_the_last_moment(dsh, change(("s",)), lambda: append(log, EVENT)), "changed since the plan")
    assert log.read_bytes() == S.data() + EVENT
    assert_never_begun(dsh)


@pytest.mark.parametrize("options", [(), ("--permanent",)])
def test_a_session_that_grew_while_it_was_moved_comes_back(dsh, home, monkeypatch, options):
    log = home.add(S)
    after_rename(monkeypatch, "", lambda: append(next(home.path.rglob(S.name())), EVENT))
    assert "changed while it was being moved" in dsh.blocked("delete", "s", *options)
    assert log.read_bytes() == S.data() + EVENT


@pytest.mark.parametrize("change", [requests.Delete(("s",)), requests.Compress(older_than=0)])
def test_a_session_that_was_pinned_is_not_touched(dsh, home, change):
    log = home.add(S, days_old=9)
    assert_blocked(at_the_last_moment(dsh, change, lambda: home.index(pinned=["s"], app=["s"])), "pinned")
    assert log.read_bytes() == S.data()
    assert_never_begun(dsh)


def test_a_subagent_whose_parent_was_pinned_stays(dsh, home):
    home.add(S)
    home.add(S.subagent("child"))
    result = at_the_last_moment(dsh, requests.Delete(("child",)), lambda: home.index(pinned=["s"], app=["s"]))
    assert_blocked(result, "s is pinned")
    assert home.present() == {"s", "child"}


def test_a_dangling_id_that_was_pinned_stays_in_the_index(dsh, home):
    home.add(S)
    home.index(app=["s", "gone"])
    result = at_the_last_moment(dsh, requests.Delete(("gone",)), lambda: home.index(pinned=["gone"], app=["s", "gone"]))
    assert_blocked(result, "pinned")
    assert listed(home) == ["s", "gone"]


@pytest.mark.parametrize("change", [requests.Delete, requests.Flag])
def test_a_session_that_is_gone_is_neither_deleted_nor_pinned(dsh, home, change):
    home.add(S)
    result = at_the_last_moment(dsh, change(("s",)), lambda: shutil.rmtree(home.folder(S)))
    assert_blocked(result, "no longer in sessions/")
    assert_never_begun(dsh)


def test_a_move_to_sqlite_stops_the_rest_of_a_batch(dsh, home, monkeypatch):
    home.add(Log("first"))
    home.add(S)
    after_rename(monkeypatch, "-first", lambda: home.write("sessions/.segments/0.sqlite"))
    results = dsh.do(requests.Delete(("first", "s")))
    assert_blocked(results[1], "SQLite")
    assert "s" in home.present()


@pytest.mark.parametrize(
    ("moment", "written", "why"),
    [("journal.jsonl", EVENT, "changed since the plan"), ("scratch", EVENT[:-5], "does not decode to its end")],
    ids=["a whole event", "half an event"],
)
def test_what_an_old_host_appends_during_compression_is_kept(dsh, home, moment, written, why):
    log = home.add(S)
    with before_creating(moment, lambda: append(log, written)):
        assert why in dsh.blocked("compress", "s")
    assert log.read_bytes() == S.data() + written


def test_a_packed_session_that_changed_is_not_unpacked(dsh, home):
    archive = home.add_packed(PACKED)
    other = package(packed_session(Log("session-p").turn("Packed again")))
    result = at_the_last_moment(dsh, requests.Decompress(("session-p",)), lambda: archive.write_bytes(other))
    assert_blocked(result, "changed since the plan")
    assert archive.read_bytes() == other


@pytest.mark.parametrize("change", [requests.Purge, requests.Restore])
def test_a_trash_entry_that_changed_stays(dsh, home, change):
    entry = trash_entry(dsh)
    result = at_the_last_moment(dsh, change(("s",)), lambda: append(entry / S.name(), EVENT))
    assert_blocked(result, "changed since the plan")
    assert trashed(home) == {"s"}


def test_a_trash_entry_that_another_program_restored_is_not_purged(dsh, home):
    entry = trash_entry(dsh)
    result = at_the_last_moment(dsh, requests.Purge(("s",)), lambda: entry.rename(home.folder(S)))
    assert_blocked(result, "no longer in the trash")
    assert home.present() == {"s"}


def test_a_pin_during_a_purge_undoes_it(dsh, home, monkeypatch):
    trash_entry(dsh)
    after_rename(monkeypatch, "doomed", lambda: home.index(pinned=["s"], app=[]))
    assert "pinned" in dsh.blocked("trash", "purge", "s")
    assert trashed(home) == {"s"}


def test_a_backup_that_changed_is_not_restored(dsh, home):
    home.add(S)
    dsh.change("delete", "s", "--backup", "--permanent")
    (log,) = home.path.rglob(S.name())
    assert_blocked(at_the_last_moment(dsh, requests.Restore(("s",)), lambda: append(log, EVENT)), "changed since")
    assert home.present() == set()


def test_a_package_that_changed_is_not_imported(dsh, home, tmp_path):
    files = [tmp_path / "first.gz", tmp_path / "second.gz"]
    files[0].write_bytes(package(packed_session(PACKED)))
    files[1].write_bytes(package(packed_session(PACKED.subagent("session-child"))))
    other = package(packed_session(Log("session-p").turn("Something else")))
    result = at_the_last_moment(dsh, requests.Import(tuple(map(str, files))), lambda: files[0].write_bytes(other))
    assert_blocked(result, "changed while it was being imported")
    assert home.present() == set()


def test_an_image_that_was_attached_again_stays(dsh, home):
    home.add(S)
    home.image(b"png")
    (image,) = home.files("attachments")
    collect = requests.CollectAttachments(requests.Collecting(grace=0), permanent=True)
    assert_blocked(at_the_last_moment(dsh, collect, lambda: home.write(image, b"png", days_old=-1)), "attached again")
    assert home.has_image(b"png")

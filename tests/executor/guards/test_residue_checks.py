"""Residue is checked once more, on the disk, just before it goes."""

import os
import shutil

import pytest
from dshdb import requests

from ...builder import Log
from ...client import held_open, host_running
from ...platforms import needs_links
from ..moments import at_the_last_moment
from ..scenes import after_rename, listed, side_chat, spilled

pytestmark = pytest.mark.thorough

GC = requests.CollectResidue(permanent=True)
S = Log("s").turn()


@pytest.fixture(autouse=True)
def bystander(home):
    home.add(S)


def cache(dsh):
    return dsh.home.cache("gone")


def index_id(dsh):
    return dsh.home.index(app=["s", "gone"])


def spill(dsh):
    dsh.home.add(Log("gone").turn())
    dsh.change("delete", "gone", "--permanent")
    return spilled("gone")


def temporary(dsh):
    return dsh.home.write(dsh.home.folder(S) / "stale.tmp", b"x", days_old=2)


def empty_session(dsh):
    (path := dsh.home.folder(Log("new"))).mkdir()
    os.utime(path, (0, 0))
    return path


def empty_project(dsh):
    (path := dsh.home / "sessions/--srv-empty--").mkdir()
    return path


def abandoned_chat(dsh):
    return side_chat(dsh.home, "sc-1", "session-side")


@pytest.mark.parametrize("leave", [cache, index_id, spill])
def test_it_stays_if_its_session_returns_during_the_batch(dsh, home, monkeypatch, leave):
    path = leave(dsh)
    content = path.read_bytes()
    home.cache("collected-first")
    after_rename(monkeypatch, "doomed", lambda: home.add(Log("gone", "/srv/site")))
    assert [result.reason for result in dsh.do(GC)] == [None, "its session exists again"]
    assert path.read_bytes() == content


@pytest.mark.parametrize("leave", [cache, temporary, empty_session, empty_project, abandoned_chat])
def test_what_another_program_removed_is_already_done(dsh, leave):
    path = leave(dsh)
    result = at_the_last_moment(dsh, GC, lambda: shutil.rmtree(path) if path.is_dir() else path.unlink())
    assert (result.outcome, result.reason) == ("already_done", "it is no longer there")


def test_a_temporary_file_that_was_written_again_stays(dsh):
    path = temporary(dsh)
    assert at_the_last_moment(dsh, GC, lambda: path.write_bytes(b"y")).outcome == "blocked"
    assert path.exists()


@pytest.mark.parametrize("leave", [empty_session, empty_project])
def test_a_directory_that_is_no_longer_empty_stays(dsh, home, leave):
    file = leave(dsh) / "arrived"
    result = at_the_last_moment(dsh, GC, lambda: home.write(file, b"x"))
    assert (result.outcome, result.reason, file.exists()) == ("blocked", "it is no longer empty", True)


def test_a_dangling_id_that_was_pinned_stays(dsh, home):
    index_id(dsh)
    result = at_the_last_moment(dsh, GC, lambda: home.index(pinned=["gone"], app=["s", "gone"]))
    assert (result.outcome, listed(home)) == ("blocked", ["s", "gone"])


def test_a_side_chat_that_now_claims_another_session_stays(dsh, home):
    folder = abandoned_chat(dsh)
    marker = {"sideChatId": "sc-1", "sessionId": "s"}
    result = at_the_last_moment(dsh, GC, lambda: home.write(folder / "marker.json", marker))
    assert (result.outcome, folder.exists(), home.present()) == ("blocked", True, {"s", "session-side"})


@pytest.mark.parametrize(("leave", "owner"), [(temporary, "s"), (empty_session, "new")])
def test_nothing_goes_from_a_directory_whose_lock_is_held(dsh, home, leave, owner):
    path = leave(dsh)
    with held_open(home, Log(owner)):
        os.utime(path, (1, 1))
        assert "in use" in dsh.blocked("gc", "residue")
    assert path.exists()


def test_a_dry_run_shows_that_a_new_cache_waits_for_the_host(dsh, home):
    cache(dsh)
    with host_running(home):
        (row,) = dsh.json("gc", "residue", "--dry-run")
        assert (row["outcome"], row["reason"]) == ("blocked", dsh.blocked("gc", "residue"))


@needs_links
def test_a_cache_behind_a_link_stays(dsh, home, tmp_path):
    path = cache(dsh)
    (home / "storages").rename(tmp_path / "shared")
    (home / "storages").symlink_to(tmp_path / "shared")
    assert "behind a link" in dsh.blocked("gc", "residue")
    assert path.exists()


@needs_links
def test_spill_files_behind_a_link_stay(dsh, tmp_path):
    path = spill(dsh)
    path.parents[1].rename(tmp_path / "elsewhere")
    path.parents[1].symlink_to(tmp_path / "elsewhere")
    assert "not in this user's temporary directory" in dsh.blocked("gc", "residue")
    assert path.exists()

"""Every removal goes: set aside, rescan, put back, unlink."""

import os
import time

import pytest
from dshdb import requests
from dshdb.dsh import layout
from dshdb.journal import places

from ...builder import Log, digest_of
from ...client import host_running
from ...platforms import needs_change_times, needs_links
from ..advice import advised
from ..scenes import after_rename

GC = ("gc", "attachments", "--grace", 0)
ORPHAN = b"nobody refers to this"
KEY = f"sha256:{digest_of(ORPHAN)}"


@pytest.fixture
def part(home):
    home.add(Log("s").turn("Look", home.image(b"in use")))
    return home.image(ORPHAN)


def aside(home):
    return list(home.files(places.ASIDE).values())


def test_an_orphan_waits_aside_until_the_trash_is_emptied(dsh, home, part):
    assert dsh.change("gc", "attachments") == {}
    assert dsh.change(*GC) == {KEY: "done"}
    assert (home.has_image(ORPHAN), aside(home)) == (False, [ORPHAN])
    assert dsh.change("trash", "empty", "--older-than", "1d") == {}
    assert dsh.change("trash", "empty") == {KEY: "done"}
    assert (aside(home), list(home.files("attachments").values())) == ([], [b"in use"])


@needs_change_times
def test_permanent_unlinks_at_once_unless_a_host_runs(dsh, home, part):
    with host_running(home):
        dsh.change(*GC, "--permanent")
        assert "host is running" in dsh.blocked("trash", "empty")
    assert aside(home) == [ORPHAN]
    home.image(ORPHAN)
    dsh.change(*GC, "--permanent")
    assert (home.has_image(ORPHAN), aside(home)) == (False, [])


@pytest.mark.parametrize(
    "interfere",
    [
        lambda home, part: home.add(Log("late").turn("Again", part)),
        lambda home, part: home.add(Log("late"), data=b"undecodable, so it may refer to anything"),
    ],
)
def test_the_rescan_puts_back_what_may_be_wanted(dsh, home, part, monkeypatch, interfere):
    after_rename(monkeypatch, places.ASIDE, lambda: interfere(home, part))
    assert "put back" in dsh.blocked(*GC, "--permanent")
    assert (home.has_image(ORPHAN), aside(home)) == (True, [])


def test_recover_puts_back_what_was_referred_to_later(dsh, home, part):
    dsh.change(*GC)
    home.add(Log("late").turn("Again", part))
    assert dsh.change("recover") == {KEY: "done"}
    assert home.has_image(ORPHAN)


@needs_change_times
def test_attaching_again_after_the_plan_blocks(dsh, home, part):
    plan = dsh.plan(requests.CollectAttachments(requests.Collecting(grace=0), permanent=True))
    time.sleep(0.02)
    os.chmod(home / layout.object_path("objects", digest_of(ORPHAN)), 0o400)  # all that the host does
    assert [result.outcome for result in dsh.apply(plan)] == ["blocked"]
    assert home.has_image(ORPHAN)


def test_uploads_need_the_flag_and_a_stopped_host(dsh, home):
    home.add(Log("s").turn())
    home.upload(ORPHAN)
    assert dsh.change(*GC) == {}
    with host_running(home):
        assert "host is running" in dsh.blocked(*GC, "--files")
    assert dsh.change(*GC, "--files", "--permanent") == {KEY: "done"}
    assert (home.files("attachments"), aside(home)) == ({}, [])


def test_an_upload_is_put_back_with_all_its_names(dsh, home):
    home.add(Log("s").turn())
    first = home.upload(ORPHAN, "first.csv")
    dsh.change(*GC, "--files")
    home.add(Log("late").turn("Both", first, home.upload(ORPHAN, "second.csv")))
    dsh.change("recover")
    assert sorted(os.listdir(home / layout.object_path("files", digest_of(ORPHAN)))) == ["first.csv", "second.csv"]
    assert aside(home) == []


@needs_links
def test_a_linked_store_needs_its_flag(dsh, home, part, tmp_path):
    (home / "attachments").rename(tmp_path / "shared-store")
    (home / "attachments").symlink_to(tmp_path / "shared-store")
    assert "--linked-store" in advised(dsh, *GC)
    assert dsh.change(*GC, "--linked-store") == {KEY: "done"}


def test_a_listing_of_the_store_can_be_discounted_but_a_real_reference_cannot(dsh, home, part):
    listing = f"{digest_of(ORPHAN)} {digest_of(b'own')}"
    home.add(Log("du").start_turn().say("Du", home.image(b"own")).tool(listing).end_turn())
    assert dsh.change(*GC) == {}
    assert dsh.change(*GC, "--ignore-mentions", "du") == {KEY: "done"}
    assert dsh.change("trash", "empty") == {KEY: "done"}
    assert (home.has_image(b"own"), home.has_image(ORPHAN), aside(home)) == (True, False, [])


def test_a_scan_gap_refuses_the_whole_collection(dsh, home, part):
    home.write(home.folder(Log("s")) / "mystery.bin", b"7z\xbc\xaf\x27\x1c")
    assert "mystery.bin" in dsh.error(*GC, "--yes")
    assert home.has_image(ORPHAN)


def test_a_log_past_the_limits_is_searched_first(dsh, home, part):
    home.add(Log("long").turn().turn().turn().turn("Late", part))
    dsh.run("sync", "--max-frames", 4, status=3)
    assert dsh.change(*GC, "--permanent") == {}

"""An attachment that was set aside is unlinked only when nothing can still want it."""

import os
import shutil
import sys
import time
from contextlib import ExitStack
from itertools import count

import pytest

from ...builder import DAY, Log, digest_of
from ...client import host_running
from ..scenes import after_rename

pytestmark = pytest.mark.thorough

GC = ("gc", "attachments", "--grace", 0)
ORPHAN = b"nobody refers to this"
UNSEARCHABLE = b"7z\xbc\xaf\x27\x1c"


@pytest.fixture(autouse=True)
def bystander(home):
    home.add(Log("s").turn())


def aside(home):
    return set(home.files("dshdb/aside").values())


def test_it_waits_while_the_logs_keep_changing(dsh, home, monkeypatch):
    home.image(ORPHAN)
    dsh.change(*GC)
    listdir, numbers = os.listdir, count()

    def busy(path="."):
        if str(path).endswith("sessions"):
            home.add(Log(f"new-{next(numbers)}"))
        return listdir(path)

    with monkeypatch.context() as patch:
        patch.setattr(os, "listdir", busy)
        assert "kept changing" in dsh.blocked("trash", "empty")
    assert aside(home) == {ORPHAN}
    dsh.change("trash", "empty")
    assert aside(home) == set()


def test_it_waits_while_a_file_cannot_be_searched(dsh, home):
    home.image(ORPHAN)
    dsh.change(*GC)
    home.write("backups/old.7z", UNSEARCHABLE)
    assert "could not be searched" in dsh.blocked("trash", "empty")
    assert aside(home) == {ORPHAN}


def test_the_rescan_covers_the_whole_home(dsh, home, monkeypatch):
    late = Log("late").turn("Again", home.image(ORPHAN))
    after_rename(monkeypatch, "aside", lambda: home.write("some-plugin/trash/late", late.data()))
    assert "something refers to it again" in dsh.blocked(*GC, "--permanent")
    assert home.has_image(ORPHAN)


def test_after_a_day_a_running_host_keeps_an_upload_but_not_an_image(dsh, home, monkeypatch):
    home.image(b"an image")
    home.upload(ORPHAN)
    dsh.change(*GC, "--files")
    now = time.time
    monkeypatch.setattr(time, "time", lambda: now() + 2 * DAY)
    with host_running(home):
        dsh.change("trash", "empty", status=3)
    assert aside(home) == {ORPHAN}


def test_a_host_that_starts_during_the_collection_keeps_it(dsh, home, monkeypatch):
    home.image(ORPHAN)
    home.add(Log("session-open", "/srv/elsewhere"))
    with ExitStack() as host:
        after_rename(monkeypatch, "aside", lambda: host.enter_context(host_running(home)))
        dsh.change(*GC, "--permanent")
    assert aside(home) == {ORPHAN}


def test_an_upload_is_put_back_even_if_only_part_of_it_was_set_aside(dsh, home):
    part = home.upload(ORPHAN)
    (named,) = home.path.glob("attachments/v1/files/*/*")
    shutil.rmtree(named)
    dsh.change(*GC, "--files")
    home.add(Log("late").turn("Again", part))
    assert dsh.change("recover") == {f"sha256:{digest_of(ORPHAN)}": "done"}
    assert list(home.files("attachments").values()) == [ORPHAN]


@pytest.mark.skipif(sys.platform != "win32", reason="elsewhere, attaching an image again leaves a trace")
def test_on_windows_no_image_is_set_aside_while_a_host_runs(dsh, home):
    home.image(ORPHAN)
    with host_running(home):
        assert "host is running" in dsh.blocked(*GC)
    assert home.has_image(ORPHAN)

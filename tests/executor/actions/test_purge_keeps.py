"""A purge leaves the caches, store entries and temporary files that something else may need."""

import json
import tempfile
from pathlib import Path

import pytest

from ...builder import Log
from ...client import host_running
from ...platforms import needs_links
from ..scenes import spilled

pytestmark = pytest.mark.thorough

S = Log("s").turn()
PURGE = ("delete", "s", "--permanent")


@pytest.fixture(autouse=True)
def bystander(home):
    home.add(Log("bystander"))


def test_a_namesake_in_the_trash_keeps_the_cache(dsh, home):
    home.add(S)
    cache = home.cache("s")
    home.write(f"session-trash/20260101T000000Z-s/{S.name()}", S.data())
    dsh.change(*PURGE)
    assert cache.exists()


def test_a_namesake_that_arrives_before_the_host_stops_keeps_its_cache_and_feedback(dsh, home):
    home.add(S)
    with host_running(home):
        dsh.change(*PURGE)
        home.add(Log("s").turn("A namesake"))
        cache = home.cache("s")
        feedback = home.write("storages/message_feedback.json", {"tables": {"sessions": {"s": {}}}})
    dsh.recover()
    assert (cache.exists(), list(json.loads(feedback.read_bytes())["tables"]["sessions"])) == (True, ["s"])


def test_the_spill_files_of_an_earlier_purge_wait_for_gc(dsh, home):
    home.add(S)
    home.add(Log("earlier"))
    dsh.change("delete", "earlier", "--permanent")
    spill = spilled("earlier")
    dsh.change(*PURGE)
    assert spill.exists()


def test_a_file_that_cannot_be_searched_keeps_the_temporary_files(dsh, home):
    output = Path(tempfile.gettempdir(), "dsh-subprocess-Ab3xYz", "dsh-subprocess-77-1-0a1b2c-stdout.log")
    home.write(output, b"megabytes")
    home.add(Log("s").start_turn().tool(f"[output truncated; full output: {output}]").end_turn())
    spill = spilled("s")
    home.write("backups/old.7z", b"7z\xbc\xaf\x27\x1c")
    dsh.change(*PURGE)
    assert (output.exists(), spill.exists()) == (True, True)


@needs_links
def test_a_cache_behind_a_link_stays(dsh, home, tmp_path):
    home.add(S)
    cache = home.cache("s")
    cache.parent.rename(tmp_path / "shared")
    cache.parent.symlink_to(tmp_path / "shared", target_is_directory=True)
    dsh.change(*PURGE)
    assert cache.exists()

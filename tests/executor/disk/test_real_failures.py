"""Failures that nothing simulates: SIGKILL, and a filesystem with no byte left."""

import os
import subprocess
import sys
import time

import pytest
from dshdb.dsh import layout
from dshdb.journal import places

from ...builder import Log
from ...namespaces import needs_namespaces
from ..scenes import trashed

pytestmark = pytest.mark.slow


def kill_after(dsh, records, *command):
    """Kills the command once it has added that many records to the journal."""
    journal = dsh.home / places.JOURNAL

    def length():
        return journal.read_bytes().count(b"\n") if journal.exists() else 0

    enough = length() + records
    with dsh.spawn(*command, "--yes", stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        while process.poll() is None and length() < enough:
            time.sleep(0.0005)
        process.kill()


def test_batches_killed_at_any_moment(dsh, home):
    groups = [{f"s{number}", *(f"s{number}-{child}" for child in range(4))} for number in range(40)]
    for group in groups:
        head, *children = sorted(group)
        home.add(parent := Log(head).turn())
        for child in children:
            home.add(parent.subagent(child).turn())
    before = home.files("sessions")

    def assert_whole():
        present, in_trash = home.present(), trashed(home)
        assert all(group <= present or group <= in_trash for group in groups)
        assert sorted((home.files("sessions") | home.files(layout.TRASH)).values()) == sorted(before.values())

    for records in (2, 7, 12):
        kill_after(dsh, records, "prune", "--keep", 0, "--older-than", 0)
        dsh.change("recover")
        assert_whole()
    dsh.change("prune", "--keep", 0, "--older-than", 0)
    for records in (1, 6):  # no `recover` here: the next change does it
        kill_after(dsh, records, "trash", "restore", *(f"s{number}" for number in range(40)))
    dsh.change("trash", "restore", *(f"s{number}" for number in range(40)))
    assert home.files("sessions") == before

    kill_after(dsh, 8, "prune", "--keep", 0, "--older-than", 0, "--permanent")
    dsh.change("recover")
    present = home.present()
    assert all(group <= present or group.isdisjoint(present) for group in groups)
    assert home.files("sessions").items() <= before.items()
    assert dsh.value("select sum(total_tokens) from counted_calls") == 200 * 120


@needs_namespaces
@pytest.mark.parametrize(("mebibytes", "status"), [(8, 0), (1, 3)])
def test_the_trash_can_be_emptied_on_a_full_disk(dsh, home, tmp_path, mebibytes, status):
    """Clearing the catalog takes room for a second copy of it. If too little was freed for that, dshdb says so."""
    home.add(Log("kept").turn())
    home.write(home.add(Log("large").turn()).with_name("padding.tmp"), os.urandom(mebibytes << 20))
    dsh.change("delete", "large")
    (disk := tmp_path / "disk").mkdir()
    script = """
        set -e
        mount -t tmpfs -o size=24m tmpfs "$1"
        cp -a "$2" "$1/home"
        export DSH_HOME="$1/home" DSHDB_DB="$1/catalog.duckdb"
        "$3" -m dshdb sync
        cat /dev/zero > "$1/filler" || true
        "$3" -m dshdb trash empty --yes || status=$?
        cp -a "$1/home" "$4"
        exit ${status:-0}
    """
    result = tmp_path / "result"
    command = ["unshare", "-rm", "sh", "-c", script, "sh", disk, home.path, sys.executable, result]
    finished = subprocess.run(command, capture_output=True, text=True)
    assert finished.returncode == status, finished.stderr
    assert "No space left" in finished.stderr
    assert ("could not be rewritten" in finished.stderr) == (status == 3)
    assert (os.listdir(result / layout.TRASH), os.listdir(result / "sessions/--srv-app--")) == ([], ["kept"])

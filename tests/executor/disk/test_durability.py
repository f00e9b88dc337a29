"""A power cut loses what was not synced, so each step is synced before the next relies on it."""

import json
import os
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest

from ...builder import Log, package, packed_file, packed_session
from ...faults import Killed, watching
from ..scenes import CHILD, family

pytestmark = pytest.mark.thorough

SYNCS_DIRECTORIES = sys.platform != "win32"


def identity(path_or_descriptor):
    status = os.stat(path_or_descriptor)
    return status.st_dev, status.st_ino


@dataclass
class Step:
    """A call that writes, and what a power cut just before it would lose."""

    call: str
    path: Path | None
    record: dict  # what it appends to the journal
    last_synced: dict  # the newest journal record that would be kept
    unsynced_names: list[tuple[str, Path]]  # each with the call that made or removed it
    is_source_synced: bool


class Disk:
    """Follows the executor's writes, and notes which of them have been synced."""

    def __init__(self, home):
        self.steps, self.written, self.synced = [], {}, {}
        self._journal = home / "dshdb/journal.jsonl"
        self._files, self._names = set(), []

    def __call__(self, call, arguments):
        first = arguments[0]
        path = None if isinstance(first, int) else Path(first)
        is_journal = path is None and self._journal.exists() and identity(first) == identity(self._journal)
        record = json.loads(bytes(arguments[1]))["record"] if is_journal and call == "write" else {}
        is_move = call in ("rename", "replace")
        names = [name for _, name in self._names]
        self.steps.append(Step(call, path, record, self.synced, names, not is_move or self._is_synced(path)))
        self.written = record or self.written
        if call == "write":
            self._files.add(identity(first))
        elif call == "fsync":
            self._files.discard(identity(first))
            self._names = [(folder, name) for folder, name in self._names if folder != identity(first)]
            self.synced = self.written if is_journal else self.synced
        elif SYNCS_DIRECTORIES and path and call != "utime":
            for changed in map(Path, arguments if is_move else arguments[1:] if call == "link" else [path]):
                self._names.append((identity(changed.parent), (call, changed)))

    def _is_synced(self, source):
        unsynced = self._files | {folder for folder, _ in self._names}
        return unsynced.isdisjoint(map(identity, [source, *source.rglob("*")]))

    def calls(self, *names):
        return [step for step in self.steps if step.call in names]

    def records(self, *types):
        return [step for step in self.steps if step.record.get("type") in types]


def watch(dsh, *command):
    with watching(disk := Disk(dsh.home)):
        dsh.change(*command)
    assert disk.synced == disk.written, "the journal is synced before the command reports"
    return disk


def delete(dsh):
    family(dsh.home)
    return "delete", "session-a"


def back_up_and_purge(dsh):
    return *delete(dsh), "--backup", "--permanent"


def compress(dsh):
    dsh.home.add(Log("s").turn().turn().turn())
    return "compress", "s"


def import_with_an_upload(dsh):
    log, upload = Log("session-p").turn(), {**packed_file("", b"upload"), "kind": "file", "names": ["a.csv"]}
    extra = {"sessions": [packed_session(log.subagent(CHILD))], "attachments": [upload]}
    (path := dsh.db.with_name("package.gz")).write_bytes(package(packed_session(log), dshdb=extra))
    return "import", path


every_kind_of_write = pytest.mark.parametrize("prepare", [delete, back_up_and_purge, compress, import_with_an_upload])


@every_kind_of_write
def test_nothing_is_renamed_before_the_intent_and_the_content_are_on_disk(dsh, prepare):
    renames = watch(dsh, *prepare(dsh)).calls("rename", "replace")
    assert renames
    for step in renames:
        assert step.last_synced.get("type") == "intent", step
        assert not [path for _, path in step.unsynced_names if path.name in ("dshdb", "journal.jsonl")], step
        assert step.is_source_synced, step


@every_kind_of_write
def test_the_journal_reports_no_rename_that_is_not_on_disk(dsh, prepare):
    reports = watch(dsh, *prepare(dsh)).records("commit", "indexed", "end")
    assert reports
    for step in reports:
        moved = [path for call, path in step.unsynced_names if call in ("rename", "replace", "link", "mkdir")]
        assert [path for path in moved if "scratch" not in path.parts] == [], step


def test_a_purge_is_committed_on_disk_before_it_unlinks_and_unlinked_on_disk_before_it_ends(dsh):
    disk = watch(dsh, *delete(dsh), "--permanent")
    assert {step.last_synced["type"] for step in disk.calls("unlink") if "doomed" in step.path.parts} == {"commit"}
    for step in disk.records("end"):
        assert not [path for _, path in step.unsynced_names if path.parent.name == "doomed"], step


def test_the_new_index_is_on_disk_before_the_journal_names_it(dsh):
    """Recovery takes a staged index that is missing for one that has replaced the old."""
    (step,) = [step for step in watch(dsh, *delete(dsh)).records("intent") if step.record["action"] == "index"]
    assert not [path for _, path in step.unsynced_names if path.parent.name == "storages"]


def test_recovery_discards_a_staged_index_only_once_the_journal_says_so(dsh):
    def die_at_the_swap(call, _):
        if call == "replace":
            raise Killed

    with pytest.raises(Killed), watching(die_at_the_swap):
        dsh.change(*delete(dsh))
    (step,) = [step for step in watch(dsh, "recover").calls("unlink") if step.path.parent.name == "storages"]
    assert step.last_synced.get("outcome") == "undone"

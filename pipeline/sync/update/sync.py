"""Brings a writable catalog in step with an inventory. Every commit leaves whole sessions."""

import time
import uuid
from collections import deque
from collections.abc import Iterable, Iterator
from pathlib import Path

import msgspec
from duckdb import DuckDBPyConnection
from msgspec import Struct

from ...catalog import schema, text_tables
from ...catalog.prices import location, stored
from ...catalog.query import as_json, strings
from ...catalog.settings import CatalogState, write_state
from ...dsh import layout
from ...dsh.log.limits import MIB, Limits
from ...job import Job
from ...notices import Notice, notice
from ...scan.inventory import FILES, SEARCHES, Inventory, Task
from ...scan.scope import Scope
from ...stages import Stage
from ..ingest.batches import Batch, Ingested
from ..ingest.load import NAMES, Loader, as_names
from ..ingest.spool import Spool
from ..ingest.workers import ingesting, worker_count
from ..store import database, remembered
from ..store.seal import seal
from . import rebuilding
from .changes import deferred_files, is_up_to_date
from .checks import forget_checks_of_lost_files
from .growth import Growth
from .session_rows import derive_sessions, update_sessions

_Name = tuple[str, str]  # a file's source and path
_SMALLEST_BATCH, _LARGEST_BATCH = 3 * MIB, 16 * MIB
_FILE_COST = 8 << 10  # opening a file costs about as much as reading this many bytes
_COMMIT_SECONDS = 20
_FORGET_UNSEARCHED = "delete from scan_gaps where (why_notice ->> 'code') = 'scan.unsearched'"
_NOTE_UNSEARCHED = "insert into scan_gaps select source, '.', $why, true, true, null, $why_notice from sources"
_READ_BEFORE = "select source, path, token, case when is_log then session_key end from _files"
_GROWING = ("bytes", "modified_at", "revision")
_UPDATE_FOLDER = """
    update _folders
    set bytes = $bytes, modified_at = make_timestamptz($modified_at::bigint * 1000), revision = $revision
    where session_key = $key
"""
_HEADERS = f"""
    select
        session_key, header_id, header_project_dir, epoch_ms(created_at), cwd, parent_id, is_subagent, depth,
        format_version
    from _files where is_log and session_key in (select unnest({strings("keys")})) order by session_key
"""


def _weight(task: Task) -> int:
    return task.size + _FILE_COST


def batched(tasks: list[Task], limits: Limits, spool: Path, keeps_text: bool = True) -> list[Batch]:
    """Large batches first, since each has a fixed cost; small ones last, so that the workers finish together."""
    batches: list[Batch] = []
    room, remaining = 0, sum(map(_weight, tasks))
    for task in tasks:
        if room <= 0:
            batches.append(Batch([], limits, str(spool / str(len(batches))), in_parts=True, keeps_text=keeps_text))
            room = min(max(remaining // (4 * worker_count()), _SMALLEST_BATCH), _LARGEST_BATCH)
        batches[-1].tasks.append(task)
        room, remaining = room - _weight(task), remaining - _weight(task)
    return batches


def load_inventory(connection: DuckDBPyConnection, inventory: Inventory, tables: Iterable[str], spool: Path) -> None:
    rows, loader = Spool(str(spool / "inventory")), Loader(connection)
    for table in tables:
        connection.execute(f"delete from {table}")
        rows.write(table, inventory.rows[table])
    loader.add(rows.close())
    loader.flush()


def cited_spills(connection: DuckDBPyConnection) -> list[tuple[str, str]]:
    return connection.execute("select distinct root, folder from spill_mentions order by all").fetchall()


class _Changes(Struct):
    """How the files of an inventory differ from those that the catalog has rows for."""

    to_read: list[Task]
    grown: set[_Name]  # logs among them whose rows stay until it is known whether reading can go on from a checkpoint
    stale: dict[_Name, str | None]  # other files whose rows go, each with the session whose log it was


class Sync:
    def __init__(
        self, connection: DuckDBPyConnection, state: CatalogState, scope: Scope, file: Path, spool: Path, job: Job
    ) -> None:
        self._connection, self._state, self._file, self._spool, self._job = connection, state, file, spool, job
        self._keeps_text = scope.for_catalog(state.progress).text
        self._loader = Loader(connection, self._keeps_text)

    def follow(self, inventory: Inventory, afresh: bool = False) -> bool:
        """Returns whether every file could be read. `afresh` starts from empty tables of the current schema."""
        if not afresh and is_up_to_date(self._connection, self._state.progress, inventory):
            return True
        adds_text = self._keeps_text and self._state.progress.text == "absent" and not afresh
        changes = _Changes(list(inventory.tasks.values()), set(), {}) if afresh else self._compare(inventory, adds_text)
        if inventory.scope.past_limits:
            changes.to_read = [msgspec.structs.replace(task, past_limits=True) for task in changes.to_read]
        batches = batched(changes.to_read, inventory.limits, self._spool, self._keeps_text)
        with ingesting(batches) as ingested:  # the workers start on the files while the tables are made ready
            if afresh:
                rebuilding.prepare(self._connection, inventory, self._file, self._spool, self._job)
            database.keep_log_private(self._file)  # a large insert writes to the log before the commit
            self._connection.begin()
            if afresh:
                rebuilding.replace_schema(self._connection, self._state, self._job)
            if self._keeps_text and not self._state.progress.has_text:
                self._show_text()
            gone = [key for key in changes.stale.values() if key]
            remembered.remember(self._connection, gone)
            self._loader.forget(list(changes.stale), gone, [])
            self._loader.flush()
            self._load_listing(inventory)
            if afresh and len(batches) > 1:
                stored.load_the_list()  # while the workers are busy, and not afterwards
            # The numbers that were there must not go missing for a while, so adding their text is one transaction.
            stage = notice("log.stage_loading_text" if adds_text else "log.stage_reading")
            is_complete = self._load_files(self._reporting(stage, batches, ingested), changes.grown, not adds_text)
        if self._state.progress.text == "loading":
            self._state.progress.text = "whole"
        if inventory.scope.whole_home:
            self._connection.execute(_FORGET_UNSEARCHED)
        if is_complete:
            self._state.progress.fingerprints |= inventory.fingerprints()
        self._commit()
        if afresh or self._state.progress.new_names:
            rebuilding.finish(self._connection, self._state, self._file, self._job)
        return is_complete

    def follow_growth(self, growth: Growth) -> bool:
        """As `follow`, but it touches only the rows of these sessions."""
        connection, progress = self._connection, self._state.progress
        keys = {"keys": as_json(list(growth.folders))}
        batches = batched(growth.tasks, self._state.settings.limits, self._spool, self._keeps_text)
        with ingesting(batches) as ingested:
            database.keep_log_private(self._file)
            connection.begin()
            headers_before = connection.execute(_HEADERS, keys).fetchall()
            # No listing gave these rows, so the next one must not take them for its own.
            progress.fingerprints |= dict.fromkeys(("_folders", FILES), uuid.uuid4().hex)
            for key, facts in growth.folders.items():
                connection.execute(_UPDATE_FOLDER, {"key": key} | {name: facts[name] for name in _GROWING})
            names = {(task.source, task.path) for task in growth.tasks}
            is_complete = self._load_files(self._reporting(notice("log.stage_reading"), batches, ingested), names)
        self._loader.flush()
        keeps_its_place = connection.execute(_HEADERS, keys).fetchall() == headers_before
        self._commit(list(growth.folders) if keeps_its_place else None)
        return is_complete

    def _compare(self, inventory: Inventory, adds_text: bool) -> _Changes:
        """To add their text, all logs are read from the start, so that a log's rows come from a single reading."""
        changes, deferred = _Changes([], set(), {}), deferred_files(self._connection, inventory)
        unchanged = set()
        for source, path, token, log_of in self._connection.execute(_READ_BEFORE).fetchall():
            task = inventory.tasks.get(name := (source, path))
            if task is None:
                if log_of or inventory.scope.whole_home:  # otherwise it may be there, and was only not listed
                    changes.stale[name] = log_of
            elif task.token == token and name not in deferred and not (adds_text and log_of):
                unchanged.add(name)
            elif log_of and task.session_id and task.session_key == log_of:
                changes.grown.add(name)
            else:
                changes.stale[name] = log_of
        checkpoints = {} if adds_text else self._checkpoints(changes.grown)
        changes.to_read = [
            msgspec.structs.replace(task, checkpoint=checkpoints[name]) if name in checkpoints else task
            for name, task in inventory.tasks.items()
            if name not in unchanged
        ]
        return changes

    def _checkpoints(self, names: set[_Name]) -> dict[_Name, str | None]:
        if not names:
            return {}
        saved = f"select source, path, checkpoint from _files semi join (select {NAMES}) using (source, path)"
        found = self._connection.execute(saved, as_names(names)).fetchall()
        return {(source, path): checkpoint for source, path, checkpoint in found}

    def _load_listing(self, inventory: Inventory) -> None:
        """From here until a sync of the whole home has ended, the catalog says that the search is incomplete."""
        progress, fingerprints = self._state.progress, inventory.fingerprints()
        changed = [table for table in inventory.rows if progress.fingerprints.get(table) != fingerprints[table]]
        load_inventory(self._connection, inventory, changed, self._spool)
        progress.fingerprints |= {table: fingerprints[table] for table in changed} | {FILES: "", SEARCHES: ""}
        self._connection.execute(_FORGET_UNSEARCHED)
        why = notice("scan.unsearched")
        self._connection.execute(_NOTE_UNSEARCHED, {"why": str(why), "why_notice": as_json(why)})

    def _load_files(self, parts: Iterator[Ingested], grown: set[_Name], may_commit: bool = True) -> bool:
        is_complete, committed_at = True, time.monotonic()
        begun_before: set[_Name] = set()
        for part in parts:
            if part.must_retry:  # if the whole home has left, its logs are not to be stored as unreadable
                layout.require_home(Path(self._state.progress.home))
            begun = {(log.source, log.path): log for log in part.begun}
            if begun_again := begun.keys() & begun_before:  # a later pass found that the log must be read anew
                self._loader.flush()
            begun_before |= begun.keys()
            outdated = {name: log for name, log in begun.items() if name in grown or name in begun_again}
            remembered.remember(self._connection, [log.session_key for log in outdated.values() if log.has_failed])
            self._loader.forget(
                list(outdated),
                [log.session_key for log in outdated.values() if not log.is_resumed],
                [log.session_key for log in outdated.values() if log.is_resumed],
            )
            self._loader.add(part.spooled)
            is_complete &= not part.must_retry
            if may_commit and part.is_last and time.monotonic() - committed_at > _COMMIT_SECONDS:
                self._commit_so_far()
                committed_at = time.monotonic()
        return is_complete

    def _commit_so_far(self) -> None:
        """So that a long sync which is stopped need not start again."""
        if is_text_partial := self._state.progress.text == "loading":
            self._loader.flush()
            text_tables.hide(self._connection, "catalog")
            self._state.objects = schema.shipped_objects(is_text_hidden=True)
        self._commit()
        self._connection.begin()
        if is_text_partial:
            self._show_text()

    def _show_text(self) -> None:
        text_tables.show(self._connection, "catalog")
        self._state.objects = schema.shipped_objects()
        # The file is about to grow many times over, which is no sign of dead rows.
        self._state.progress.text, self._state.progress.compact_size = "loading", 0

    def _reporting(self, stage: Notice, batches: list[Batch], parts: Iterator[Ingested]) -> Iterator[Ingested]:
        weights = deque(sum(map(_weight, batch.tasks)) for batch in batches)
        done, total, is_long = 0, sum(weights), len(batches) > 1
        for part in parts:
            yield part
            if part.is_last:
                done += weights.popleft()
            is_long |= not part.is_last
            if is_long:
                self._job.report(
                    Stage(stage),
                    done if part.is_last else min(done + part.bytes_read, total),
                    total,
                )
            self._job.stop_if_cancelled()

    def _update_prices(self) -> None:
        if (fingerprint := location.fingerprint()) != self._state.progress.prices:
            stored.start_afresh(self._connection)
            self._state.progress.prices = fingerprint
        stored.add_list_prices(self._connection)

    def _commit(self, only_changed: list[str] | None = None) -> None:
        self._loader.flush()
        if only_changed is None:
            derive_sessions(self._connection)
            forget_checks_of_lost_files(self._connection)
            remembered.settle(self._connection)
            remembered.keep_spare(self._connection, self._file, self._state.progress)
        else:
            update_sessions(self._connection, only_changed)
        self._update_prices()
        self._state.progress.cited_spills = cited_spills(self._connection)
        self._state.progress.seal = seal(self._connection, self._state.progress)
        write_state(self._connection, self._state)
        database.keep_log_private(self._file)
        self._connection.commit()

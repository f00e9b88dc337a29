"""Brings a writable catalog in step with an inventory. Every commit leaves whole sessions."""

import time
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

import msgspec
from duckdb import DuckDBPyConnection

from ..catalog import definitions, schema, shipped
from ..catalog.query import as_json, strings
from ..catalog.settings import Memory, Progress, remember
from ..dsh.limits import MIB, Limits
from ..scan.inventory import FILES, TABLES, Inventory, Task
from .ingest import Batch, Ingested
from .load import FILE_TABLES, SESSION_TABLES, Loader
from .seal import seal
from .spool import Spool
from .workers import ingesting, worker_count

OnProgress = Callable[[int, int], None]
_SMALLEST_BATCH, _LARGEST_BATCH = 3 * MIB, 16 * MIB
_FILE_COST = 8 << 10  # opening a file costs about as much as reading this many bytes
_COMMIT_SECONDS = 20
_READ_BEFORE = "select source, path, token, case when is_log then session_key end from _files"
_NAMES = """unnest(from_json($names, '[{"source": "varchar", "path": "varchar"}]'), recursive := true)"""


def _weight(task: Task) -> int:
    return task.size + _FILE_COST


def batched(tasks: list[Task], limits: Limits, spool: Path) -> list[Batch]:
    """Large batches first, since each has a fixed cost; small ones last, so that the workers finish together."""
    batches: list[Batch] = []
    room, remaining = 0, sum(map(_weight, tasks))
    for task in tasks:
        if room <= 0:
            batches.append(Batch([], limits, str(spool / str(len(batches)))))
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


def derive_sessions(connection: DuckDBPyConnection) -> None:
    shipped.use(connection, ["_session_rows"])
    connection.execute(
        "delete from sessions; insert into sessions by name select * from _session_rows order by session_key"
    )


def cited_spills(connection: DuckDBPyConnection) -> list[tuple[str, str]]:
    return connection.execute("select distinct root, folder from spill_mentions order by all").fetchall()


class Sync:
    def __init__(
        self, connection: DuckDBPyConnection, memory: Memory, spool: Path, on_progress: OnProgress | None
    ) -> None:
        self._connection, self._memory, self._spool, self._on_progress = connection, memory, spool, on_progress
        self._loader = Loader(connection)

    def follow(self, inventory: Inventory, afresh: bool = False) -> None:
        """`afresh` starts from empty tables of the current schema."""
        connection, memory, fingerprints = self._connection, self._memory, inventory.fingerprints()
        if afresh:  # the purge count stays: freed pages still hold old text
            memory.progress = Progress(definitions.version(), memory.progress.home, purges=memory.progress.purges)
        elif fingerprints == memory.progress.fingerprints:
            return
        progress = memory.progress
        read_before = [] if afresh else connection.execute(_READ_BEFORE).fetchall()
        known = {(source, path): (token, key) for source, path, token, key in read_before}
        tasks = [task for name, task in inventory.tasks.items() if name not in known or known[name][0] != task.token]
        # Only a file that is still the log of the same session can go on where it stopped.
        changed = {
            (t.source, t.path): t
            for t in tasks
            if t.session_id and known.get((t.source, t.path), ("", None))[1] == t.session_key
        }
        tasks = self._with_checkpoints(tasks, changed)
        stale = [
            name
            for name, (token, _) in known.items()
            if name not in changed and (name not in inventory.tasks or inventory.tasks[name].token != token)
        ]
        batches = batched(tasks, inventory.limits, self._spool)
        with ingesting(batches) as ingested:
            if afresh:
                self._create_template()
            connection.begin()
            if afresh:
                schema.replace(connection, "template", "catalog", memory.objects)
                memory.objects = schema.shipped_objects()
            self._forget(stale, [key for name in stale if (key := known[name][1])], [])
            load_inventory(
                connection,
                inventory,
                [t for t in TABLES if progress.fingerprints.get(t) != fingerprints[t]],
                self._spool,
            )
            progress.fingerprints = fingerprints | {FILES: ""}
            must_retry, committed_at = False, time.monotonic()
            for batch, result in self._reporting(batches, ingested):
                replaced = {
                    (t.source, t.path): t.session_key or "" for t in batch.tasks if (t.source, t.path) in changed
                }
                self._forget(
                    list(replaced), [key for key in replaced.values() if key not in result.resumed], result.resumed
                )
                self._loader.add(result.spooled)
                must_retry |= result.must_retry
                if time.monotonic() - committed_at > _COMMIT_SECONDS:
                    self._commit_sessions()
                    connection.begin()
                    committed_at = time.monotonic()
        if not must_retry:
            progress.fingerprints = fingerprints
        self._commit_sessions()

    def _create_template(self) -> None:
        self._connection.execute("attach or replace ':memory:' as template; use template")
        schema.create(self._connection)
        self._connection.execute("use catalog")
        shipped.prefer_built_in_functions(self._connection)

    def search_deferred(self, inventory: Inventory) -> None:
        """Search the logs that are past the limits, without loading them."""
        names = self._connection.execute("select source, path from scan_gaps where is_deferred").fetchall()
        if not names:
            return
        tasks = [msgspec.structs.replace(inventory.tasks[name], is_search_only=True) for name in names]
        batches = batched(tasks, inventory.limits, self._spool)
        with ingesting(batches) as ingested:
            self._connection.begin()
            self._delete_files(FILE_TABLES, names)
            for _, result in self._reporting(batches, ingested):
                self._loader.add(result.spooled)
        self._commit()

    def _with_checkpoints(self, tasks: list[Task], changed: dict[tuple[str, str], Task]) -> list[Task]:
        if not changed:
            return tasks
        saved = f"select source, path, checkpoint from _files semi join (select {_NAMES}) using (source, path)"
        found = {
            (source, path): text for source, path, text in self._connection.execute(saved, _named(changed)).fetchall()
        }
        return [msgspec.structs.replace(task, checkpoint=found.get((task.source, task.path))) for task in tasks]

    def _reporting(self, batches: list[Batch], ingested: Iterator[Ingested]) -> Iterator[tuple[Batch, Ingested]]:
        weights = [sum(map(_weight, batch.tasks)) for batch in batches]
        done, total = 0, sum(weights)
        for batch, result, weight in zip(batches, ingested, weights, strict=True):
            yield batch, result
            done += weight
            if self._on_progress and len(batches) > 1:
                self._on_progress(done, total)

    def _delete_files(self, tables: Iterable[str], names: list[tuple[str, str]]) -> None:
        for table in tables if names else ():
            gone = f"(select {_NAMES}) as gone where gone.source = {table}.source and gone.path = {table}.path"
            self._connection.execute(f"delete from {table} using {gone}", _named(names))

    def _forget(self, names: list[tuple[str, str]], sessions: list[str], resumed: list[str]) -> None:
        self._delete_files((*FILE_TABLES, FILES), names)
        for keys, condition in ((sessions, "true"), (resumed, "is_provisional")):
            for table in SESSION_TABLES if keys else ():
                chosen = f"{condition} and session_key in (select unnest({strings('keys')}))"
                self._connection.execute(f"delete from {table} where {chosen}", {"keys": as_json(keys)})

    def _commit_sessions(self) -> None:
        self._loader.flush()
        derive_sessions(self._connection)
        self._commit()

    def _commit(self) -> None:
        self._loader.flush()
        self._memory.progress.cited_spills = cited_spills(self._connection)
        self._memory.progress.seal = seal(self._connection)
        remember(self._connection, self._memory)
        self._connection.commit()


def _named(names: Iterable[tuple[str, str]]) -> dict[str, str]:
    return {"names": as_json([{"source": source, "path": path} for source, path in names])}

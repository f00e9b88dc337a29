"""Writes the tables as Parquet, in shards that are read here or on a Dask cluster."""

import glob
import hashlib
import os
import shutil
import tempfile
import uuid
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import msgspec
from duckdb import DuckDBPyConnection
from filelock import FileLock, Timeout
from msgspec import Struct

from ..catalog import definitions, schema
from ..catalog.prices import location, stored
from ..catalog.query import quoted
from ..catalog.settings import CatalogState, Progress, Settings, write_state
from ..dsh.disk import PRIVATE_DIRECTORY
from ..dsh.log.limits import MIB, Limits
from ..errors import Busy, DshdbError, Refused
from ..job import Job
from ..notices import notice
from ..scan.inventory import FILES, Inventory, Task
from ..scan.scope import WHOLE_HOME
from ..scan.survey import take_inventory
from ..stages import Stage
from ..sync.ingest.batches import Batch, Ingested, ingest
from ..sync.ingest.load import FILE_TABLES, IS_REPLACED, SESSION_TABLES, fit_memory, spooled_rows
from ..sync.ingest.spool import Spooled
from ..sync.ingest.workers import ingesting
from ..sync.store import database, remembered, side_files
from ..sync.store.side_files import REMEMBERED
from ..sync.store.temporary_copy import work_folder_prefix
from ..sync.update.session_rows import derive_sessions
from ..sync.update.sync import cited_spills, load_inventory

CATALOG = "catalog.duckdb"
_MANIFEST = "_dshdb.json"
_SHARDED = (*SESSION_TABLES, *FILE_TABLES, FILES)
_SHARD_BYTES = 32 * MIB
_MIN_SHARDS = 8


class _Manifest(Struct):
    shards: int
    version: int = 1
    fingerprints: dict[int, str] = {}
    cited_spills: list[tuple[str, str]] = []
    summary: str = ""
    publishing: str | None = None  # a staging directory whose files are being moved into place


class Shard(Struct):
    number: int
    tasks: list[Task]
    limits: Limits
    staging: str


def _file_name(number: int) -> str:
    return f"part-{number:05}.parquet"


def _copy(connection: DuckDBPyConnection, query: str, target: Path) -> None:
    """A task that runs twice, or dies, never leaves half a file under the final name."""
    target.parent.mkdir(parents=True, exist_ok=True)
    partial = target.with_name(f".{uuid.uuid4().hex}.tmp")
    connection.execute(
        f"copy ({query}) to {quoted(str(partial))} (format parquet, compression zstd, row_group_size 16384)"
    )
    with open(partial, "r+b") as file:
        os.fsync(file.fileno())
    os.replace(partial, target)


def _store(shard: Shard, ingested: Ingested, spool: Path) -> bool:
    """Returns whether the shard is final. Tables without rows get an empty file, which replaces any earlier one."""
    (empty := spool / "empty.jsonl").touch()
    with database.scratch(spool) as connection:
        files = {table: [ingested.spooled.get(table) or Spooled(str(empty), 0, 0)] for table in _SHARDED}
        connection.execute(f"create view _hidden_spans as {spooled_rows('_hidden_spans', files['_hidden_spans'])}")
        for table in _SHARDED:
            columns = f"* replace ({IS_REPLACED} as is_replaced)" if table == "blocks" else "*"
            columns += "".join(f", {c.formula} as {c.name}" for c in definitions.tables()[table].columns if c.formula)
            fit_memory(connection, files[table])
            query = f"select {columns} from ({spooled_rows(table, files[table])}) as {table}"
            _copy(connection, query, Path(shard.staging, table, _file_name(shard.number)))
    for file in ingested.spooled.values():
        os.unlink(file.path)
    return not ingested.must_retry


def write_shard(shard: Shard, version: str) -> bool:
    """What a cluster worker runs."""
    if version != definitions.version():
        raise DshdbError(notice("parquet.other_version"))
    if unseen := [
        path
        for path in {shard.staging, *(task.home for task in shard.tasks if not task.gap)}
        if not os.path.isdir(path)
    ]:
        raise DshdbError(notice("parquet.not_shared", path=unseen[0]))
    with tempfile.TemporaryDirectory(prefix="dshdb-") as spool:
        return _store(shard, next(ingest(Batch(shard.tasks, shard.limits, f"{spool}/rows"))), Path(spool))


def _write_here(shards: list[Shard], spool: Path, job: Job) -> list[bool]:
    finals: list[bool] = []
    with ingesting([Batch(shard.tasks, shard.limits, str(spool / str(shard.number))) for shard in shards]) as ingested:
        for shard, result in zip(shards, ingested, strict=True):
            finals.append(_store(shard, result, spool))
            job.report(Stage(notice("parquet.stage_writing")), len(finals), len(shards))
            job.stop_if_cancelled()
    return finals


def _write_on_cluster(shards: list[Shard], address: str, job: Job) -> list[bool]:
    try:
        from distributed import Client, KilledWorker
    except ImportError:
        raise DshdbError(notice("parquet.no_dask")) from None
    try:
        with Client(address, timeout=15, set_as_default=False) as client:
            if not client.nthreads():
                job.warn(notice("parquet.no_workers"))
            futures = client.map(write_shard, shards, version=definitions.version(), pure=False, retries=2)
            return list(client.gather(futures))
    except (OSError, ValueError, KilledWorker) as error:
        raise DshdbError(notice("parquet.cluster_failed", address=address, detail=error)) from None


class Lake:
    """A directory of Parquet files. Everything is staged first, so a failed run changes nothing in it."""

    def __init__(self, folder: Path, job: Job, catalog: Path) -> None:
        """The files also get the calls that `catalog` remembers."""
        self._folder, self._job, self._catalog = folder, job, catalog

    def update(self, home: Path, settings: Settings, scheduler: str | None) -> dict[str, int]:
        manifest = self._read_manifest()
        state = CatalogState(settings, progress=Progress(cited_spills=manifest.cited_spills if manifest else []))
        inventory = take_inventory(home, state, WHOLE_HOME, self._folder)
        self._folder.mkdir(mode=PRIVATE_DIRECTORY, parents=True, exist_ok=True)
        with self._locked():
            size = sum(task.size for task in inventory.tasks.values())
            manifest = self._read_manifest() or self._save(_Manifest(max(_MIN_SHARDS, size // _SHARD_BYTES)))
            self._publish(manifest)
            written = 0
            while True:  # as in a sync, logs name spill directories that must be searched in turn
                written += self._write(manifest, inventory, scheduler)
                if state.progress.cited_spills == manifest.cited_spills:
                    return {"shards": manifest.shards, "written": written, "sessions": len(inventory.rows["_folders"])}
                state.progress.cited_spills = manifest.cited_spills
                inventory = take_inventory(home, state, WHOLE_HOME, self._folder)

    @contextmanager
    def _locked(self) -> Iterator[None]:
        try:
            with FileLock(self._folder / "_dshdb.lock", timeout=2):
                yield
        except Timeout:
            raise Busy(notice("parquet.busy", path=self._folder)) from None

    def _read_manifest(self) -> _Manifest | None:
        try:
            manifest = msgspec.json.decode((self._folder / _MANIFEST).read_bytes(), type=_Manifest)
        except FileNotFoundError:
            if any(not path.name.startswith(("_dshdb", ".")) for path in self._folder.glob("*")):
                raise Refused(notice("parquet.not_empty", path=self._folder)) from None
            return None
        except msgspec.DecodeError as error:
            raise DshdbError(notice("parquet.damaged", path=self._folder / _MANIFEST, detail=error)) from None
        if manifest.version > 1:
            raise DshdbError(notice("parquet.too_new", path=self._folder))
        return manifest

    def _save(self, manifest: _Manifest) -> _Manifest:
        partial = self._folder / f"{_MANIFEST}.tmp"
        with open(partial, "wb") as file:
            file.write(msgspec.json.encode(manifest))
            file.flush()
            os.fsync(file.fileno())
        os.replace(partial, self._folder / _MANIFEST)
        return manifest

    def _write(self, manifest: _Manifest, inventory: Inventory, scheduler: str | None) -> int:
        staging = self._folder / f"_staging-{uuid.uuid4().hex}"
        shards = [Shard(number, [], inventory.limits, str(staging)) for number in range(manifest.shards)]
        for task in inventory.tasks.values():
            shards[zlib.crc32(f"{task.source}/{task.path}".encode()) % manifest.shards].tasks.append(task)
        fingerprints = {
            shard.number: _fingerprint([(t.source, t.path, t.token) for t in shard.tasks]) for shard in shards
        }
        stale = [shard for shard in shards if manifest.fingerprints.get(shard.number) != fingerprints[shard.number]]
        spare = side_files.REMEMBERED.beside(self._catalog)
        remembered_at = spare.stat().st_mtime_ns if spare.exists() else None
        summary = _fingerprint([inventory.fingerprints(), str(self._folder), location.fingerprint(), remembered_at])
        if not stale and summary == manifest.summary:
            return 0
        staging.mkdir()
        try:
            with tempfile.TemporaryDirectory(prefix=work_folder_prefix(self._catalog)) as spool:
                finals = (
                    _write_on_cluster(stale, scheduler, self._job)
                    if scheduler
                    else _write_here(stale, Path(spool), self._job)
                )
                manifest.cited_spills = self._write_summary(inventory, manifest.shards, staging, Path(spool))
        except BaseException:
            shutil.rmtree(staging, ignore_errors=True)
            raise
        fingerprints |= {shard.number: "" for shard, is_final in zip(stale, finals, strict=True) if not is_final}
        manifest.fingerprints, manifest.summary, manifest.publishing = fingerprints, summary, staging.name
        self._publish(self._save(manifest))
        return len(stale)

    def _write_summary(self, inventory: Inventory, shards: int, staging: Path, spool: Path) -> list[tuple[str, str]]:
        """The tables that come from the listing, and `sessions`, which needs every shard's headers."""
        with database.scratch(spool) as connection:
            schema.create(connection)
            load_inventory(connection, inventory, inventory.rows, spool)
            for table in (FILES, "spill_mentions", "model_calls", "_inherited_calls"):
                names = [Path(table, _file_name(number)) for number in range(shards)]
                newest = [staging / name if (staging / name).exists() else self._folder / name for name in names]
                files = _read([glob.escape(str(path)) for path in newest])
                connection.execute(f"drop table {table}; create view {table} as {files}")
            derive_sessions(connection)
            if not remembered.load_spare(connection, self._catalog):
                spare = REMEMBERED.beside(self._catalog)
                self._job.warn(notice("catalog.remembered_unreadable", path=spare))
            remembered.settle(connection)
            stored.start_afresh(connection)
            stored.add_list_prices(connection)
            for table in (*inventory.rows, "sessions", "_seen_keys", "_prices", "_checks", remembered.TABLE):
                _copy(connection, f"from {table}", staging / table / _file_name(0))
            return cited_spills(connection)

    def _publish(self, manifest: _Manifest) -> None:
        """Once the manifest names a staging directory, this run or the next moves all of it into place."""
        if manifest.publishing:
            for staged in sorted((self._folder / Path(manifest.publishing).name).glob("*/part-*.parquet")):
                (self._folder / staged.parent.name).mkdir(exist_ok=True)
                os.replace(staged, self._folder / staged.parent.name / staged.name)
            self._write_catalog()
            manifest.publishing = None
            self._save(manifest)
        for leftover in self._folder.glob("_staging-*"):
            shutil.rmtree(leftover, ignore_errors=True)

    def _write_catalog(self) -> None:
        """A small catalog whose tables are views of the files, so that every shipped query runs on them."""
        staging = Path(tempfile.mkdtemp(prefix="_staging-", dir=self._folder))
        views = {
            name: _read([f"{glob.escape(str(self._folder / name))}/part-*.parquet"]) for name in definitions.tables()
        }
        with database.scratch(staging) as connection:
            database.attach(connection, staging / CATALOG, "lake")
            connection.begin()
            schema.create(connection, views)
            objects = schema.shipped_objects(as_views=True)
            write_state(
                connection, CatalogState(objects=objects, progress=Progress(definitions.version(), is_parquet=True))
            )
            connection.commit()
        os.replace(staging / CATALOG, self._folder / CATALOG)


def _read(patterns: list[str]) -> str:
    return f"select * from read_parquet([{', '.join(map(quoted, patterns))}], hive_partitioning = false)"


def _fingerprint(value: object) -> str:
    return hashlib.sha256(msgspec.json.encode([definitions.version(), value])).hexdigest()[:16]

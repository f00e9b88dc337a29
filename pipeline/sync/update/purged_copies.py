"""After a purge, clears the copies of conversations that dshdb made outside the catalog in use, or names them."""

import mmap
import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import duckdb

from ...catalog import definitions
from ...catalog.query import column, identifier
from ...dsh import paths
from ...errors import DshdbError
from ...job import Job
from ...notices import notice
from ..store import database, remembered, side_files, spill
from ..store.location import default_catalogs
from ..store.rewrite import rewrite
from ..store.temporary_copy import remove_abandoned_copies, spare_disks
from ..store.writer_lock import writer_lock
from . import moved_homes

_TABLES = "select table_name from duckdb_tables() where database_name = 'catalog' and schema_name = 'main'"
_MARK_OF_A_CATALOG = b"_dshdb"


class OtherCatalog(NamedTuple):
    path: Path
    home: Path | None  # None if that home is gone, so that nothing will ever sync the catalog again


def other_catalogs(home: Path, catalog: Path) -> Iterator[OtherCatalog]:
    """The default catalogs that have read this home, where it is now or where it was. Others cannot be found."""
    own = _known_homes(catalog)
    former_paths = {known.path for known in own if known.is_gone}
    here = {paths.real(home), *(known.path for known in own)} - former_paths
    seen: set[str] | None = None
    for other in default_catalogs(home):
        if not other.exists() or paths.is_same(other, catalog):
            continue
        homes = _known_homes(other)
        main = next((known for known in homes if known.is_main), None)
        if main and not main.is_gone:
            if here & {known.path for known in homes}:
                yield OtherCatalog(other, Path(main.path))
        elif main:
            seen = _every_key_seen(catalog) if seen is None else seen
            if any(known.path in here or seen.intersection(known.session_ids) for known in homes):
                yield OtherCatalog(other, None)


def _known_homes(catalog: Path) -> list[moved_homes.KnownHome]:
    with suppress(database.InUse):
        return moved_homes.known_homes(catalog)
    return []


def _every_key_seen(catalog: Path) -> set[str]:
    with database.patiently(lambda: database.connect(catalog)) as connection:
        return {key.rpartition(":")[2] for key in column(connection, "select session_key from _seen_keys")}


def clear_former_catalog(catalog: Path, job: Job) -> None:
    with writer_lock(catalog, job):
        _clear_unused(catalog, job)
        clear_side_files(catalog, job)


def clear_side_files(catalog: Path, job: Job) -> None:
    """The catalog's own log, spool and spill are cleared by the pass that writes it."""
    for kind, path in list(side_files.files_of(catalog)):
        if kind == side_files.SET_ASIDE and path.is_file() and not path.name.endswith(side_files.LOG.ending):
            _clear_unused(path, job)
    for folder in dict.fromkeys([catalog.parent, *spare_disks()]):
        remove_abandoned_copies(folder / catalog.name)
        for in_use in side_files.WORK_FOLDER.found_beside(folder / catalog.name):
            _clear_work_folder(in_use, catalog, job)


def _clear_work_folder(folder: Path, catalog: Path, job: Job) -> None:
    """Its process is still running. An upload can be made again, but a copy of the catalog may be in a query."""
    if os.path.exists(folder / catalog.name):
        job.warn(notice("catalog.copy_not_cleared", path=folder))
    for upload in folder.glob("upload-*"):
        try:
            upload.unlink(missing_ok=True)
        except OSError:
            job.warn(notice("catalog.upload_not_cleared", path=upload))


def _clear_unused(file: Path, job: Job) -> None:
    """A catalog that is never synced again keeps only the user's tables, the settings and the remembered calls."""
    try:
        try:
            _drop_derived_tables(file)
        except database.Corrupt as error:
            # A newer DuckDB may open it. And earlier releases also set aside files that never were catalogs.
            if "version" in error.cause.replace(str(file), "") or not _has_mark(file):
                raise
            database.remove_files(file)
            job.warn(notice("catalog.unused_removed", path=file))
    except (OSError, database.InUse, DshdbError, duckdb.Error):
        job.warn(notice("catalog.unused_not_cleared", path=file))


def _drop_derived_tables(file: Path) -> None:
    with database.spool_beside(file) as spool, database.scratch(spool) as connection:
        database.patiently(lambda: database.attach(connection, file, "catalog"))
        spill.remove_leftovers(file)
        present = set(column(connection, _TABLES))
        if "_dshdb" not in present:
            return
        installed = database.read_state(connection, file).objects or definitions.tables()
        database.keep_log_private(file)
        for name in present & set(installed) - {remembered.TABLE}:
            connection.execute(f"drop table catalog.main.{identifier(name)}")
        rewrite(connection, file, spool, before_swap=lambda _: None)


def _has_mark(file: Path) -> bool:
    if not file.stat().st_size:
        return True
    with open(file, "rb") as opened, mmap.mmap(opened.fileno(), 0, access=mmap.ACCESS_READ) as content:
        return content.find(_MARK_OF_A_CATALOG) >= 0

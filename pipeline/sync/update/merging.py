"""When the catalogs of a home's old and new path both hold something of the user's, the new one takes it over.

The user's tables and settings could clash, so they stay where they are.
"""

from contextlib import suppress
from pathlib import Path

import msgspec
from duckdb import DuckDBPyConnection
from filelock import FileLock

from ... import user_files
from ...catalog.prices import stored
from ...catalog.settings import CatalogState, write_state
from ...dsh import paths
from ...errors import BadInput
from ...job import Job
from ...notices import notice
from ..store import database, remembered, side_files
from .moved_homes import FormerCatalog


def merge(
    connection: DuckDBPyConnection,
    former: FormerCatalog,
    home: Path,
    file: Path,
    spool: Path,
    state: CatalogState,
    job: Job,
) -> None:
    """Call this after a sync. Doing it again adds nothing, so it can be interrupted anywhere."""
    if not former.is_due():  # another dshdb was first
        return
    calls = spool / "former.parquet"
    with database.empty() as other:
        if former.path.exists():
            with suppress(database.Corrupt):  # then its spare copy serves
                database.attach_to_read(other, former.path, "former")
                other.execute("use former")
        remembered.write_all(other, former.path, calls, job)
    database.keep_log_private(file)
    connection.begin()
    remembered.take_in(connection, calls)
    remembered.follow_move(connection, former.home.path, paths.real(home))
    remembered.keep_spare(connection, file, state.progress)
    stored.add_list_prices(connection)
    write_state(connection, state)
    connection.commit()
    try:
        _merge_queries(former.path, file)
    except (BadInput, msgspec.DecodeError):
        job.warn(notice("catalog.queries_not_merged", path=side_files.QUERIES.beside(former.path)))
    former.note_merged()
    job.warn(notice("catalog.merged", path=former.path, home=former.home.path))


def _merge_queries(former: Path, catalog: Path) -> None:
    """Where one name stands for two queries, the former catalog's gets a number."""
    if not (arriving := _saved_queries(former)):
        return
    with FileLock(side_files.QUERIES_LOCK.beside(catalog), mode=0o600):
        saved = _saved_queries(catalog)
        for name, sql in arriving.items():
            free_name, number = name, 1
            while saved.setdefault(free_name, sql) != sql:
                number += 1
                free_name = f"{name} ({number})"
        content = msgspec.json.format(msgspec.json.encode(saved), indent=2)
        side_files.replace_privately(side_files.QUERIES.beside(catalog), content)


def _saved_queries(catalog: Path) -> dict[str, str]:
    if not (path := side_files.QUERIES.beside(catalog)).exists():
        return {}
    text = user_files.read_text(path, notice("file.named", path=path), user_files.LIST_LIMIT)
    return msgspec.json.decode(text, type=dict[str, str])

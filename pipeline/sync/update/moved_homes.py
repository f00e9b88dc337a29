"""Knows a home again after it has moved, so that its catalog and its remembered calls follow it.

Nothing is written to the home for this. A file beside the catalog has each home's path and some of its session ids.
A home has moved if that path is gone, and at least half of those ids are in the new place.
"""

import os
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import duckdb
import msgspec
from duckdb import DuckDBPyConnection

from ...catalog.query import column
from ...catalog.settings import CatalogState, Settings, write_state
from ...dsh import disk, layout, paths
from ...errors import Busy, DshdbError
from ...job import Job
from ...journal import places
from ...notices import notice
from ..store import database, remembered, side_files, spare_settings
from ..store.location import default_catalogs

_SAMPLE = 200
_SESSIONS = """
    select source, home, array(
        select distinct session_id from sessions where sessions.source = sources.source and state <> 'missing'
    )
    from sources
"""
_EVERY_NAME = """
    select if(schema_name = 'main', name, schema_name || '.' || name)
    from (
        select database_name, schema_name, table_name as name from duckdb_tables()
        union all
        select database_name, schema_name, view_name from duckdb_views() where not internal
        union all
        select database_name, schema_name, function_name from duckdb_functions() where not internal
    )
    where database_name = current_database()
"""
_SHARING_A_WORKSPACE = f"""
    select distinct kept.home, sources.home
    from {remembered.TABLE} as kept, sessions join sources using (source)
    where kept.source is null and sessions.source = 'local' and sessions.workspace_key = kept.workspace_id
"""
_REMEMBERED_PATHS = f"select distinct source, home from {remembered.TABLE}"


class KnownHome(msgspec.Struct):
    path: str  # with links resolved, as they were then
    session_ids: list[str]
    is_main: bool = False  # and not an added source
    is_merged: bool = False  # the catalog of its new path has taken over what this one remembered

    @property
    def is_gone(self) -> bool:
        """A link that was left in its place, to lead to the new one, does not count."""
        try:
            os.stat(self.path)
        except (FileNotFoundError, NotADirectoryError):
            return True
        except OSError:
            return False
        return paths.real(self.path) != self.path

    def has_moved_to(self, session_ids: set[str]) -> bool:
        shared = session_ids.intersection(self.session_ids)
        return bool(shared) and 2 * len(shared) >= len(self.session_ids) and self.is_gone


class FormerCatalog(NamedTuple):
    """The catalog that a home had under another path."""

    path: Path
    home: KnownHome

    def is_due(self) -> bool:
        return _main_home_if_gone(self.path) is not None

    def note_merged(self) -> None:
        homes = [msgspec.structs.replace(home, is_merged=home.is_main) for home in known_homes(self.path)]
        side_files.replace_privately(side_files.HOMES.beside(self.path), msgspec.json.encode(homes))


def known_homes(catalog: Path) -> list[KnownHome]:
    """Earlier releases kept no such file, so the catalog itself is asked then."""
    if (noted := _read(catalog)) is not None:
        return noted
    if not catalog.exists():
        return []
    with suppress(DshdbError, duckdb.Error), database.empty() as connection:
        database.attach_to_read(connection, catalog, "other")
        if found := _as_last_synced(connection.execute("use other")):
            _write(catalog, found)
        return found
    return []


def known_before_sync(connection: DuckDBPyConnection, file: Path, catalog: Path) -> list[KnownHome]:
    """`file` is the catalog or a temporary copy of it. What only its tables know is noted before they change."""
    if (noted := _read(catalog)) is not None:
        return noted
    if found := _as_last_synced(connection):
        _write(file, found)
    return found


def follow(connection: DuckDBPyConnection, before: list[KnownHome], file: Path, state: CatalogState) -> None:
    """After a sync: give each home what was remembered under its former path, and note where the homes are now."""
    now, others = _homes_in(connection), []
    for old in before:
        if same := [home for home in now if home.path == old.path]:
            same[0].session_ids = same[0].session_ids or old.session_ids  # it may be out of reach, or emptied
        elif new := next((home for home in now if old.has_moved_to(set(home.session_ids))), None):
            _move_remembered(connection, old.path, new.path, file, state)
        else:
            others.append(msgspec.structs.replace(old, is_main=False))
    if not before:  # all that an earlier release's deleted catalog leaves is the remembered calls
        for path, home in connection.execute(_SHARING_A_WORKSPACE).fetchall():
            if KnownHome(path, []).is_gone:
                _move_remembered(connection, path, paths.real(home), file, state)
    _write(file, [*now, *others])


def _move_remembered(connection: DuckDBPyConnection, old: str, new: str, file: Path, state: CatalogState) -> None:
    database.keep_log_private(file)
    connection.begin()
    remembered.follow_move(connection, old, new)
    remembered.keep_spare(connection, file, state.progress)
    write_state(connection, state)
    connection.commit()


def adopt_catalog(home: Path, catalog: Path) -> list[FormerCatalog]:
    """A default catalog is named after its home's path. If this home had one under another path, rename that.

    If both hold something of the user's, nothing is renamed, and the former one is returned to be merged.
    """
    others = [other for other in default_catalogs(home) if other.name != catalog.name and home.is_dir()]
    gone = {other: main for other in others if (main := _main_home_if_gone(other))}
    here = _session_ids_in(home) if gone else set()
    if not (candidates := [other for other, main in gone.items() if main.has_moved_to(here)]):
        return []
    from ..store.writer_lock import writer_lock  # slow to load, and seldom needed here

    former = max(candidates, key=lambda other: other.stat().st_mtime if other.exists() else 0)
    with writer_lock(catalog, Job()), writer_lock(former, Job()):
        if not _main_home_if_gone(former):  # another dshdb was first
            return []
        if side_files.HOMES.beside(catalog).exists() or catalog.exists():
            # People copy a home, look at the copy, and only then delete the original. The copy has a catalog by then.
            try:
                worth_having = [other for other in candidates if _is_worth_having(other, gone[other])]
                if former not in worth_having or _holds_users_data(catalog):
                    return [FormerCatalog(other, gone[other]) for other in worth_having]
            except (database.InUse, DshdbError, duckdb.Error):
                return []
            for kind in (side_files.HOMES, side_files.CATALOG, side_files.LOG, side_files.SETTINGS):
                kind.beside(catalog).unlink(missing_ok=True)
        _rename(former, catalog)
    with suppress(OSError):
        side_files.LOCK.beside(former).unlink()
    return []


def _is_worth_having(former: Path, old_home: KnownHome) -> bool:
    is_only_unplugged = not _names_in(Path(old_home.path).parent)
    return not is_only_unplugged and _holds_users_data(former)


def _holds_users_data(catalog: Path) -> bool:
    if any(kind.beside(catalog).exists() for kind in (side_files.QUERIES, side_files.REMEMBERED)):
        return True
    if spare_settings.read(catalog) not in (None, Settings()):
        return True
    if not catalog.exists():
        return False
    with database.connect(catalog) as connection:
        state = database.read_state(connection, catalog)
        return bool(set(column(connection, _EVERY_NAME)) - {*state.objects, "_dshdb"})


def _main_home_if_gone(catalog: Path) -> KnownHome | None:
    with suppress(database.InUse):  # then its home is hardly gone
        homes = known_homes(catalog)
        return next((home for home in homes if home.is_main and not home.is_merged and home.is_gone), None)
    return None


def _rename(former: Path, catalog: Path) -> None:
    try:
        if former.exists():  # opening it also folds its write-ahead log into it
            with suppress(database.Corrupt), database.empty() as connection:
                database.patiently(lambda: database.attach(connection, former, "former"))
    except database.InUse:
        raise Busy(notice("catalog.former_busy", path=former)) from None
    for kind, path in list(side_files.files_of(former)):
        target = catalog.with_name(catalog.name + path.name.removeprefix(former.name))
        if kind.is_users_data and not target.exists():
            os.rename(path, target)
        elif not kind.is_users_data and kind != side_files.LOCK:
            side_files.remove(path)


def _session_ids_in(home: Path) -> set[str]:
    """By the names of their directories, so that no log has to be read."""
    projects = filter(layout.PROJECT.fullmatch, disk.names_in(home / layout.SESSIONS))
    folders = [name for project in projects for name in _names_in(home / layout.SESSIONS / project)]
    for trash in places.both_places(layout.TRASH):
        entries = map(layout.TRASH_ENTRY.fullmatch, _names_in(home / trash))
        folders += [entry["folder"] for entry in entries if entry]
    return set(map(layout.unescape_id, folders))


def _names_in(folder: Path) -> list[str]:
    with suppress(OSError):
        return os.listdir(paths.for_disk(folder))
    return []


def _homes_in(connection: DuckDBPyConnection) -> list[KnownHome]:
    found = connection.execute(_SESSIONS).fetchall()
    return [KnownHome(paths.real(home), sorted(ids), source == "local") for source, home, ids in found]


def _as_last_synced(connection: DuckDBPyConnection) -> list[KnownHome]:
    """A link may lead elsewhere by now. Only the remembered calls say where it led."""
    found, resolved = [], {}
    with suppress(duckdb.CatalogException, duckdb.BinderException):  # the catalog is new, older or altered
        found = connection.execute(_SESSIONS).fetchall()
        resolved = dict(connection.execute(_REMEMBERED_PATHS).fetchall())
    return [
        KnownHome(resolved.get(source) or os.path.normcase(home), sorted(ids), source == "local")
        for source, home, ids in found
    ]


def _read(catalog: Path) -> list[KnownHome] | None:
    try:
        return msgspec.json.decode(side_files.HOMES.beside(catalog).read_bytes(), type=list[KnownHome])
    except (OSError, msgspec.DecodeError):
        return None


def _write(catalog: Path, homes: list[KnownHome]) -> None:
    """Ids are random, so the first of them in order are a fair sample, and one that seldom changes."""
    sampled = [msgspec.structs.replace(home, session_ids=home.session_ids[:_SAMPLE]) for home in homes]
    if sampled != _read(catalog):
        with suppress(OSError, UnicodeError):  # a full disk must not stop a sync, and the next one tries again
            side_files.replace_privately(side_files.HOMES.beside(catalog), msgspec.json.encode(sampled))

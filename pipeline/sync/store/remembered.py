"""Keeps the token counts of logs that leave a home, so that another tool's delete does not shrink the bill.

A log that has only moved, to the trash for instance, is remembered too. Its rows go again once it has been read in
its new place. A spare copy beside the catalog serves when the catalog is deleted or past repair.
"""

import glob
import os
import re
import uuid
from contextlib import suppress
from pathlib import Path

import duckdb
from duckdb import DuckDBPyConnection

from ...catalog import definitions
from ...catalog.query import as_json, quoted, strings
from ...catalog.settings import Progress, key_prefix
from ...dsh import disk
from ...job import Job
from ...notices import notice
from .side_files import REMEMBERED

TABLE = "_remembered_calls"
_CARRIED = "_carried_calls"
_HOME_FIELDS = '[{"source": "varchar", "home": "varchar", "prefix": "varchar"}]'
_HOMES = f"(select unnest(from_json($homes, '{_HOME_FIELDS}'), recursive := true))"
# For a session's own calls, this must also run on the tables of earlier releases.
_REMEMBER = f"""
    insert into {{target}}
    select
        homes.home, homes.source, log.header_id, log.created_at, head.session_id,
        substr(head.workspace_key, length(homes.prefix) + 1), head.workspace, {{inherited_from}}, {{opening}},
        time, turn, step, purpose, provider, model,
        input_tokens, output_tokens, cache_read_tokens, cache_write_tokens, reasoning_tokens, total_tokens
    from {{calls}} as made
    join _files as log on log.is_log and log.session_key = made.session_key
    join sessions as member on member.session_key = made.session_key
    join sessions as head on head.session_key = member.root_key
    join {_HOMES} as homes on homes.source = member.source
    where made.session_key in (select unnest({strings("keys")}))
    -- Two copies of a session may leave together.
    qualify made.session_key = first_value(made.session_key) over (
        partition by homes.home, log.header_id, log.created_at, time, turn, step, purpose order by made.session_key
    )
"""
_DROP_OLDER_ROWS = f"""
    delete from {{target}} as older
    using {{calls}} as made, _files as log, {_HOMES} as homes
    where made.session_key in (select unnest({strings("keys")})) and log.is_log and log.session_key = made.session_key
        and homes.source = log.source and older.home = homes.home
        and older.session_id = log.header_id and older.created_at is not distinct from log.created_at
        and (older.time, older.turn, older.step, older.purpose)
            is not distinct from (made.time, made.turn, made.step, made.purpose)
"""
_NAME_HOMES = f"""
    update {TABLE} as kept set source = (select min(source) from {_HOMES} as homes where homes.home = kept.home)
    where source is distinct from (select min(source) from {_HOMES} as homes where homes.home = kept.home)
"""
# What comes back may be an older copy, so each call is looked for by itself.
_DROP_WHAT_IS_BACK = f"""
    delete from {TABLE} as kept
    using (
        select source, logged_id as session_id, created_at, time, turn, step, purpose
        from (
            select session_key, time, turn, step, purpose from model_calls
            union all
            select session_key, time, turn, step, purpose from _inherited_calls
        )
        join sessions using (session_key)
        union all
        select source, session_id, created_at, time, turn, step, purpose from purged_calls
    ) as held
    where held.source = kept.source and held.session_id = kept.session_id
        and (held.created_at, held.time, held.turn, held.step, held.purpose)
            is not distinct from (kept.created_at, kept.time, kept.turn, kept.step, kept.purpose)
"""
_DROP_TWICE_REMEMBERED = f"""
    delete from {TABLE} as older
    using {TABLE} as newer
    where older.home = $old and newer.home = $new and older.session_id = newer.session_id
        and (older.created_at, older.time, older.turn, older.step, older.purpose)
            is not distinct from (newer.created_at, newer.time, newer.turn, newer.step, newer.purpose)
"""
_SAME_CALL = f"""
    from {TABLE} as kept
    where kept.home = other.home and kept.session_id = other.session_id
        and (kept.created_at, kept.time, kept.turn, kept.step, kept.purpose)
            is not distinct from (other.created_at, other.time, other.turn, other.step, other.purpose)
"""
_UNREADABLE = (duckdb.CatalogException, duckdb.BinderException, duckdb.ConversionException)


def remember(connection: DuckDBPyConnection, keys: list[str]) -> None:
    """Call this before the rows of these sessions go."""
    if keys:
        _remember_own(connection, keys, TABLE)
        _remember_inherited(connection, keys, TABLE)


def carry_out(connection: DuckDBPyConnection, listed: set[tuple[str, str]], file: Path, job: Job) -> None:
    """Before a rebuild, set aside what is remembered, and the calls of logs that are no longer `listed`.

    The catalog may be new, altered, or an earlier release's. An error would end a transaction, so use none.
    """
    connection.execute(definitions.tables()[TABLE].sql.replace(f"table {TABLE}", f"or replace temp table {_CARRIED}"))
    try:
        connection.execute(f"insert into {_CARRIED} by name from {TABLE}")
    except _UNREADABLE:
        if not load_spare(connection, file, _CARRIED):  # the next spare copy would take its place
            spare = REMEMBERED.beside(file)
            os.rename(spare, kept := f"{spare}.unreadable-{uuid.uuid4().hex[:8]}")
            job.warn(notice("catalog.remembered_set_aside", path=spare, kept=kept))
    with suppress(*_UNREADABLE):
        logs = connection.execute("select source, path, session_key from _files where is_log").fetchall()
        if gone := [key for source, path, key in logs if (source, path) not in listed]:
            _remember_own(connection, gone, _CARRIED)
            _remember_inherited(connection, gone, _CARRIED)


def carry_in(connection: DuckDBPyConnection) -> None:
    connection.execute(f"insert into {TABLE} from {_CARRIED}")


def settle(connection: DuckDBPyConnection) -> None:
    """Bring the rows in step with the homes that the catalog now covers, and with the logs that it now holds."""
    if connection.execute(f"select 1 from {TABLE} limit 1").fetchall():
        name_homes(connection)
        connection.execute(_DROP_WHAT_IS_BACK)


def name_homes(connection: DuckDBPyConnection) -> None:
    connection.execute(_NAME_HOMES, {"homes": _homes(connection)})


def forget(connection: DuckDBPyConnection, root_ids: tuple[str, ...], catalog: Path, progress: Progress) -> None:
    chosen = f"root_id in (select unnest({strings('ids')}))"
    connection.execute(f"delete from {TABLE} where {chosen}", {"ids": as_json(root_ids)})
    keep_spare(connection, catalog, progress)


def follow_move(connection: DuckDBPyConnection, old_home: str, new_home: str) -> None:
    """What both places remember of one call is kept once."""
    connection.execute(_DROP_TWICE_REMEMBERED, {"old": old_home, "new": new_home})
    connection.execute(f"update {TABLE} set home = $new where home = $old", {"old": old_home, "new": new_home})
    settle(connection)


def write_all(connection: DuckDBPyConnection, catalog: Path, target: Path, job: Job) -> None:
    """Write what a catalog remembers, and every call of its main home, to a file for `take_in`."""
    of_other_homes = []
    with suppress(*_UNREADABLE):
        of_other_homes = connection.execute("select source, path from _files where source <> 'local'").fetchall()
    carry_out(connection, set(of_other_homes), catalog, job)
    connection.execute(f"copy {_CARRIED} to {quoted(str(target))} (format parquet)")


def take_in(connection: DuckDBPyConnection, file: Path) -> None:
    """Add the calls that are not remembered yet. `settle` then drops those that a log still holds."""
    connection.execute(f"insert into {TABLE} by name from {_read(file)} as other where not exists ({_SAME_CALL})")


def load_spare(connection: DuckDBPyConnection, catalog: Path, table: str = TABLE) -> bool:
    """False if there is one that cannot be read."""
    if (spare := REMEMBERED.beside(catalog)).exists():
        try:
            connection.execute(f"insert into {table} by name from {_read(spare)}")
        except (duckdb.InterruptException, duckdb.OutOfMemoryException):
            raise
        except (duckdb.Error, UnicodeError):
            return False
    return True


def _read(file: Path) -> str:
    return f"read_parquet({quoted(glob.escape(str(file)))}, hive_partitioning = false)"


def keep_spare(connection: DuckDBPyConnection, catalog: Path, progress: Progress) -> None:
    (checksum,) = connection.execute(f"select sum(hash(kept))::varchar from {TABLE} as kept").fetchall()[0]
    spare = REMEMBERED.beside(catalog)
    if checksum is None:
        spare.unlink(missing_ok=True)
    elif checksum != progress.remembered or not spare.exists():
        (partial := Path(f"{spare}.partial")).touch(0o600)
        connection.execute(f"copy {TABLE} to {quoted(str(partial))} (format parquet, use_tmp_file false)")
        with open(partial, "r+b") as file:
            os.fsync(file.fileno())
        disk.despite_scanners(lambda: os.replace(partial, spare))
    progress.remembered = checksum or ""


def _remember_own(connection: DuckDBPyConnection, keys: list[str], target: str) -> None:
    _insert(connection, keys, target=target, calls="model_calls", inherited_from="null", opening="null")


def _remember_inherited(connection: DuckDBPyConnection, keys: list[str], target: str) -> None:
    """Only those that count: the rest have their original."""
    adopted = "(select holder as session_key, * from _adopted_calls)"
    _insert(connection, keys, target=target, calls=adopted, inherited_from="log.parent_id", opening="log.opening")


def _insert(connection: DuckDBPyConnection, keys: list[str], **parts: str) -> None:
    values = {"keys": as_json(keys), "homes": _homes(connection)}
    for statement in (_DROP_OLDER_ROWS, _REMEMBER):
        connection.execute(re.sub(r"\{(\w+)\}", lambda gap: parts[gap[1]], statement), values)


def _homes(connection: DuckDBPyConnection) -> str:
    homes = connection.execute("select source, home from sources").fetchall()
    return as_json(
        [
            {"source": name, "home": os.path.normcase(os.path.realpath(home)), "prefix": key_prefix(name)}
            for name, home in homes
        ]
    )

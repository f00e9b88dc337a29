"""Bulk-loads spooled rows."""

import glob
import os
from collections import defaultdict
from collections.abc import Iterable

from duckdb import DuckDBPyConnection
from msgspec import Struct

from ...catalog import definitions, text_tables
from ...catalog.query import as_json, quoted, strings
from ...dsh.log.limits import MIB
from ...projection.rows import Rows, json_key
from ...scan.inventory import FILES
from .spool import Spooled

SESSION_TABLES = (*Rows.__struct_fields__, "_unloaded_calls")
FILE_TABLES = ("digest_mentions", "spill_mentions", "scan_gaps", "_headers", "_output_mentions")

IS_REPLACED = """
    blocks.kind <> 'system' and exists (
        from _hidden_spans as span
        where span.session_key = blocks.session_key and blocks.seq between first_seq and last_seq
            and not span.is_provisional
    )
"""

NAMES = """unnest(from_json($names, '[{"source": "varchar", "path": "varchar"}]'), recursive := true)"""

_BULK = 64 * MIB
_MEMORY = 352 * MIB
_MOST_THREADS = 4  # each has buffers of its own, and a large machine's would not fit into that memory


def spooled_rows(table: str, files: list[Spooled]) -> str:
    """A query that reads spool files as the stored columns of `table`."""
    types, values = [], []
    for column in definitions.tables()[table].columns:
        if column.formula:
            continue
        value, is_time = f'"{json_key(table, column.name)}"', column.type == "timestamptz"
        types.append(f"{value}: '{'bigint' if is_time else column.type}'")
        if is_time:
            value = f"make_timestamptz({value} * 1000)"
        elif "not null" in column.options:
            value = f"coalesce({value}, false)"
        values.append(f'{value} as "{column.name}"')
    paths = ", ".join(quoted(glob.escape(file.path)) for file in files)
    return (
        f"select {', '.join(values)} from read_json([{paths}], format = 'newline_delimited', "
        "hive_partitioning = false, "
        f"maximum_object_size = {_row_bound(files)}, columns = {{{', '.join(types)}}})"
    )


def _row_bound(files: list[Spooled]) -> int:
    return max(2 * MIB, *(file.longest_row for file in files))


def fit_memory(connection: DuckDBPyConnection, files: list[Spooled]) -> None:
    """A fixed budget, plus room for the longest row."""
    (threads,) = connection.execute("select current_setting('threads')").fetchall()[0]
    if threads > _MOST_THREADS:
        connection.execute(f"set threads = {_MOST_THREADS}")
    connection.execute(f"set memory_limit = '{_MEMORY + 16 * _row_bound(files)}B'")


def as_names(names: Iterable[tuple[str, str]]) -> dict[str, str]:
    """The parameter of `NAMES`, from each file's source and path."""
    return {"names": as_json([{"source": source, "path": path} for source, path in names])}


class _Outdated(Struct):
    """The rows of one table that are to go."""

    files: list[tuple[str, str]] = []
    sessions: list[str] = []
    resumed: list[str] = []  # of these sessions, only the provisional rows


class Loader:
    """Holds deletes and small files back, since each statement has a fixed cost. A table's deletes come first."""

    def __init__(self, connection: DuckDBPyConnection, keeps_text: bool = True) -> None:
        self._connection, self._keeps_text = connection, keeps_text
        self._outdated: defaultdict[str, _Outdated] = defaultdict(_Outdated)
        self._waiting: defaultdict[str, list[Spooled]] = defaultdict(list)
        self._largest: list[Spooled] = []
        self._has_new_spans = False

    def forget(self, files: list[tuple[str, str]], sessions: list[str], resumed: list[str]) -> None:
        """It does not reach rows that still wait, so flush first if some of those are to go."""
        for table in (*FILE_TABLES, FILES):
            self._outdated[table].files += files
        for table in SESSION_TABLES:
            if self._keeps_text or table not in text_tables.NAMES:
                self._outdated[table].sessions += sessions
                self._outdated[table].resumed += resumed

    def add(self, spooled: dict[str, Spooled]) -> None:
        self._has_new_spans |= "_hidden_spans" in spooled and self._keeps_text
        for table, file in spooled.items():
            self._waiting[table].append(file)
            if sum(file.size for file in self._waiting[table]) >= _BULK:
                self._insert(table)

    def flush(self) -> None:
        for table in list(self._outdated):
            self._delete(table)
        for table in list(self._waiting):
            self._insert(table)
        if self._has_new_spans:
            self._connection.execute(f"update blocks set is_replaced = true where not is_replaced and {IS_REPLACED}")
            self._has_new_spans = False

    def _delete(self, table: str) -> None:
        outdated = self._outdated.pop(table, _Outdated())
        if outdated.files:
            gone = f"(select {NAMES}) as gone where gone.source = {table}.source and gone.path = {table}.path"
            self._connection.execute(f"delete from {table} using {gone}", as_names(outdated.files))
        for keys, condition in ((outdated.sessions, "true"), (outdated.resumed, "is_provisional")):
            if keys:
                chosen = f"{condition} and session_key in (select unnest({strings('keys')}))"
                self._connection.execute(f"delete from {table} where {chosen}", {"keys": as_json(keys)})

    def _insert(self, table: str) -> None:
        self._delete(table)
        files = self._waiting.pop(table)
        if not self._largest or _row_bound(files) > _row_bound(self._largest):
            self._largest = files
            fit_memory(self._connection, files)
        self._connection.execute(f"insert into {table} by name {spooled_rows(table, files)}")
        for file in files:
            os.unlink(file.path)

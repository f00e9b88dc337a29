"""Bulk-loads spooled rows."""

import glob
import os
from collections import defaultdict

from duckdb import DuckDBPyConnection

from ...catalog import definitions
from ...catalog.query import quoted
from ...dsh.log.limits import MIB
from ...projection.rows import Rows, json_key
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

_BULK = 64 * MIB
_MEMORY = 448 * MIB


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
    connection.execute(f"set memory_limit = '{_MEMORY + 16 * _row_bound(files)}B'")


class Loader:
    """Holds small files back, since each insert has a fixed cost."""

    def __init__(self, connection: DuckDBPyConnection, keeps_text: bool = True) -> None:
        self._connection, self._keeps_text = connection, keeps_text
        self._waiting: defaultdict[str, list[Spooled]] = defaultdict(list)
        self._largest: list[Spooled] = []
        self._has_new_spans = False

    def add(self, spooled: dict[str, Spooled]) -> None:
        self._has_new_spans |= "_hidden_spans" in spooled and self._keeps_text
        for table, file in spooled.items():
            self._waiting[table].append(file)
            if sum(file.size for file in self._waiting[table]) >= _BULK:
                self._insert(table)

    def flush(self) -> None:
        for table in list(self._waiting):
            self._insert(table)
        if self._has_new_spans:
            self._connection.execute(f"update blocks set is_replaced = true where not is_replaced and {IS_REPLACED}")
            self._has_new_spans = False

    def _insert(self, table: str) -> None:
        files = self._waiting.pop(table)
        if not self._largest or _row_bound(files) > _row_bound(self._largest):
            self._largest = files
            fit_memory(self._connection, files)
        self._connection.execute(f"insert into {table} by name {spooled_rows(table, files)}")
        for file in files:
            os.unlink(file.path)

"""A checksum over the tables that removals are decided from, so that an edit by hand cannot cause one."""

import duckdb
from duckdb import DuckDBPyConnection

from ...catalog import definitions
from ...catalog.settings import Progress

# Every other table is sealed, so that a new one cannot be forgotten.
_ONLY_FOR_READING = (
    *("titles", "tool_calls", "events", "purged_calls", "history", "_checks"),
    *("_other_disk_use", "_hidden_spans", "_inherited_calls", "_remembered_calls", "_side_calls", "_prices"),
    "_context_changes",
)
# These tables are large. Decisions only ask whether a session had a turn, and read no block.
_SOME_COLUMNS = {"blocks": ("session_key", "time", "is_human", "is_inherited"), "turns": ("session_key",)}


def seal(connection: DuckDBPyConnection, progress: Progress) -> str:
    """Columns are named, so that renaming one changes the result too."""
    sums = []
    for table in definitions.tables().values():
        if table.name not in _ONLY_FOR_READING and (table.name != "blocks" or progress.has_text):
            names = _SOME_COLUMNS.get(table.name) or [column.name for column in table.columns]
            columns = ", ".join(f'"{name}"' for name in names if name != "checkpoint")
            sums.append(f"select sum(hash({columns})) as part from {table.name}")
    try:
        return str(connection.execute(f"select sum(part) from ({' union all '.join(sums)})").fetchall()[0][0])
    except (duckdb.CatalogException, duckdb.BinderException):
        return "altered"

"""Lets today's queries run on Parquet files that an earlier release wrote, and that cannot be synced from here."""

import re
from collections import defaultdict
from typing import TYPE_CHECKING

from . import definitions, shipped
from .query import identifier
from .settings import Progress

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection


def _quoting(sentence: str) -> str:
    """SQL for a notice that quotes a sentence which was stored without a code."""
    said = f"json_object('code', 'catalog.stored_earlier', 'params', json_object('text', {sentence}))"
    return f"case when {sentence} is not null then {said} end"


# The nearest thing that the earlier files hold. Any other new column is NULL.
_STAND_INS = {
    ("sessions", "last_active_at"): "coalesce(last_event_at, created_at)",
    ("sessions", "logged_id"): "session_id",
    ("events", "is_repeat"): "false",
    ("blocks", "is_replaced"): "false",
    ("blocks", "text_bytes"): "strlen(text)",
    ("tool_calls", "text_bytes"): "strlen(concat(arguments, result))",
    ("scan_gaps", "hides_sessions"): "(source, path) in (select (source, path) from problems where hides_sessions)",
    ("sessions", "log_error_notice"): _quoting("log_error"),
    ("problems", "detail_notice"): _quoting("detail"),
    ("scan_gaps", "why_notice"): _quoting("why"),
    ("_folders", "listing_error_notice"): _quoting("listing_error"),
    ("_files", "log_error_notice"): _quoting("log_error"),
}
_PROMPTS = """
    select session_key, seq, time, kind, is_human, is_inherited, md5(text) as text_hash, is_provisional
    from blocks where is_human or kind = 'user'
"""


def _stand_in(table: definitions.Table, column: str, present: set[str]) -> str:
    """NULL too if the files also lack a column that the stand-in is made from."""
    sql = _STAND_INS.get((table.name, column), "null")
    lacking = {other.name for other in table.columns} - present - {column}
    return sql if present and lacking.isdisjoint(re.findall(r"\w+", sql)) else "null"


def bring_up_to_date(connection: "DuckDBPyConnection", progress: Progress) -> None:
    """Temporary views add what the files lack. Nothing is written."""
    if progress.version == definitions.version():
        return
    (catalog,) = connection.execute("select current_database()").fetchall()[0]
    present = defaultdict(set)
    listed = "select table_name, column_name from duckdb_columns() where database_name = current_database()"
    for table_name, column_name in connection.execute(listed).fetchall():
        present[table_name].add(column_name)
    for table in definitions.tables().values():
        lacking = [
            f"({_stand_in(table, column.name, present[table.name])})::{column.type} as {identifier(column.name)}"
            for column in table.columns
            if column.name not in present[table.name]
        ]
        if table.name == "_prices" and not present[table.name]:
            connection.execute(table.sql.replace("create table", "create temp table"))
        elif table.name == "_prompts" and not present[table.name]:
            connection.execute(f"create temp view _prompts as {_PROMPTS}")
        elif not present[table.name]:
            connection.execute(f"create temp view {table.name} as select {', '.join(lacking)} where false")
        elif lacking:
            stored = f"{identifier(catalog)}.main.{table.name}"
            connection.execute(f"create temp view {table.name} as select *, {', '.join(lacking)} from {stored}")
    if not present["_prices"]:
        from .prices.stored import add_list_prices, start_afresh

        start_afresh(connection)
        add_list_prices(connection)
    shipped.use(connection, [query.name for query in definitions.queries()])

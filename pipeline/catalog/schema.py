"""Installs the tables, views and macros, leaving the user's own objects alone."""

import logging
from collections import defaultdict

from duckdb import DuckDBPyConnection

from . import definitions
from .query import Row, quoted, rows

log = logging.getLogger("dshdb")

_HERE = "database_name = current_database() and schema_name = 'main' and not internal"
_OBJECTS = f"""
    select table_name as name, 'table' as kind, comment from duckdb_tables() where {_HERE}
    union all
    select view_name, 'view', comment from duckdb_views() where {_HERE}
"""


def install(
    connection: DuckDBPyConnection, installed: dict[str, str], views: dict[str, str] | None = None
) -> dict[str, str]:
    """Replace what was `installed` with empty tables, or with `views` in their place. Returns the new objects."""
    for name, kind in installed.items():
        connection.execute(f"drop {'macro table' if kind == 'macro' else kind} if exists {name}")
    objects = dict.fromkeys(definitions.tables(), "view" if views else "table")
    objects |= {query.name: query.kind for query in definitions.queries()}
    _make_room(connection, objects)
    statements = [
        "create table if not exists _dshdb (memory varchar)",
        "comment on table _dshdb is 'Settings, and how far the catalog has been synced.'",
        "comment on column _dshdb.memory is 'One JSON document.'",
    ]
    known: dict[str, str] = {}
    for table in definitions.tables().values():
        statements.append(f"create view {table.name} as {views[table.name]}" if views else table.sql)
        statements.append(f"comment on {objects[table.name]} {table.name} is {quoted(table.comment)}")
        for column in table.columns:
            known.setdefault(column.name, column.comment)
            statements.append(f'comment on column {table.name}."{column.name}" is {quoted(column.comment)}')
    for query in definitions.queries():
        kind = "macro table" if query.kind == "macro" else "view"
        statements += [query.sql.rstrip("; \n"), f"comment on {kind} {query.name} is {quoted(query.comment)}"]
    connection.execute(";\n".join(statement.rstrip(";") for statement in statements))
    _comment_view_columns(connection, known | {"session_key": "The session."})
    return objects


def _comment_view_columns(connection: DuckDBPyConnection, known: dict[str, str]) -> None:
    """A view's column means what it does in the tables, unless the view's file says otherwise."""
    views = {query.name: query for query in definitions.queries() if query.kind == "view"}
    for query in views.values():
        known = query.column_comments | known
    columns = connection.execute(f"select table_name, column_name from duckdb_columns() where {_HERE}").fetchall()
    connection.execute(
        ";".join(
            f'comment on column {view}."{column}" is {quoted(views[view].column_comments.get(column) or known[column])}'
            for view, column in columns
            if view in views
        )
    )


def _make_room(connection: DuckDBPyConnection, objects: dict[str, str]) -> None:
    """A new release may ship a name that the user took first. Theirs is renamed, never replaced."""
    existing = {name.lower(): kind for name, kind, _ in connection.execute(_OBJECTS).fetchall()}
    for name in (name for name, kind in objects.items() if kind != "macro" and name in existing):
        spare = f"{name}_user"
        while spare in existing:
            spare += "_"
        connection.execute(f"alter {existing[name]} {name} rename to {spare}")
        log.warning("dshdb now uses the name %s, so your %s is now called %s.", name, existing[name], spare)


def describe(connection: DuckDBPyConnection) -> list[Row]:
    """The public tables, views and macros, then the user's own tables and views."""
    columns = defaultdict(list)
    for row in rows(
        connection,
        "select table_name, column_name as name, data_type as type, comment from duckdb_columns() "
        f"where {_HERE} order by column_index",
    ):
        row["type"] = row["type"].lower().replace("timestamp with time zone", "timestamptz")
        columns[row.pop("table_name")].append(row)
    found = {
        row["name"]: row | {"signature": row["name"], "columns": columns[row["name"]]}
        for row in rows(connection, _OBJECTS)
    }
    shipped: list[Row] = [found.pop(name) for name in definitions.tables()]
    for query in sorted(definitions.queries(), key=lambda query: (query.kind != "view", query.name)):
        macro: Row = {
            "name": query.name,
            "kind": "macro",
            "comment": query.comment,
            "signature": query.signature,
            "columns": [],
        }
        shipped.append(found.pop(query.name) if query.kind == "view" else macro)
    return [item for item in (*shipped, *found.values()) if not item["name"].startswith("_")]

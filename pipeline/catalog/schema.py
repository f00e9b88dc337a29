"""Installs the tables, views and macros, leaving the user's own objects alone."""

import logging

from duckdb import DuckDBPyConnection

from . import definitions
from .query import quoted

log = logging.getLogger("dshdb")

_OBJECTS = """
    select table_name, 'table' from duckdb_tables() where database_name = current_database() and schema_name = 'main'
    union all
    select view_name, 'view' from duckdb_views() where database_name = current_database() and schema_name = 'main'
"""


def install(connection: DuckDBPyConnection, installed: dict[str, str], views: dict[str, str] | None = None) -> dict[str, str]:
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
    columns = connection.execute(
        "select table_name, column_name from duckdb_columns() where database_name = current_database() and schema_name = 'main'"
    ).fetchall()
    connection.execute(
        ";".join(
            f'comment on column {view}."{column}" is {quoted(views[view].column_comments.get(column) or known[column])}'
            for view, column in columns
            if view in views
        )
    )


def _make_room(connection: DuckDBPyConnection, objects: dict[str, str]) -> None:
    """A new release may ship a name that the user took first. Theirs is renamed, never replaced."""
    existing = {name.lower(): kind for name, kind in connection.execute(_OBJECTS).fetchall()}
    for name in (name for name, kind in objects.items() if kind != "macro" and name in existing):
        spare = f"{name}_user"
        while spare in existing:
            spare += "_"
        connection.execute(f"alter {existing[name]} {name} rename to {spare}")
        log.warning("dshdb now uses the name %s, so your %s is now called %s.", name, existing[name], spare)

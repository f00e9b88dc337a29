"""Installs the tables, views and macros, leaving the user's own objects alone."""

from collections import defaultdict

from duckdb import DuckDBPyConnection

from ..job import Job
from ..notices import notice
from . import definitions, text_tables
from .query import Row, identifier, quoted, rows

_HERE = "database_name = current_database() and schema_name = 'main' and not internal"
_OBJECTS = """
    select table_name as name, 'table' as kind, comment from duckdb_tables() where {where}
    union all
    select view_name, 'view', comment from duckdb_views() where {where}
"""
_SETTINGS_TABLE = "_dshdb"
_TO_START_FROM = ("calls", "messages", "tool_uses")
_SQL_NAMES = {"view": "view", "macro": "macro table", "function": "macro"}


def shipped_objects(as_views: bool = False, is_text_hidden: bool = False) -> dict[str, str]:
    """The kind of each object that dshdb installs, by name."""
    tables = dict.fromkeys(definitions.tables(), "view" if as_views else "table")
    if is_text_hidden:
        tables |= text_tables.objects_while_hidden()
    return tables | {query.name: query.kind for query in definitions.queries()}


def create(connection: DuckDBPyConnection, views: dict[str, str] | None = None) -> None:
    """Fill the current database, which must be empty, with empty tables or with `views` in their place."""
    statements = [
        f"create table {_SETTINGS_TABLE} (memory varchar)",
        f"comment on table {_SETTINGS_TABLE} is 'Settings, and how far the catalog has been synced.'",
        f"comment on column {_SETTINGS_TABLE}.memory is 'One JSON document.'",
    ]
    known: dict[str, str] = {}
    for table in definitions.tables().values():
        statements.append(f"create view {table.name} as {views[table.name]}" if views else table.sql)
        statements.append(f"comment on {'view' if views else 'table'} {table.name} is {quoted(table.comment)}")
        for column in table.columns:
            known.setdefault(column.name, column.comment)
            statements.append(f'comment on column {table.name}."{column.name}" is {quoted(column.comment)}')
    for query in definitions.queries():
        kind = _SQL_NAMES[query.kind]
        statements += [query.sql.rstrip("; \n"), f"comment on {kind} {query.name} is {quoted(query.comment)}"]
    connection.execute(";\n".join(statement.rstrip(";") for statement in statements))
    _comment_view_columns(connection, known | {"session_key": "The session."})


def replace(
    connection: DuckDBPyConnection, template: str, catalog: str, installed: dict[str, str], job: Job
) -> dict[str, str]:
    """Swap what dshdb had `installed` in one database for the template in another, whose text tables are hidden.

    Returns the new name of each object of the user's that had to make way.
    The objects are copied rather than created in place, where a user's macro could stand in for a function they use.
    """
    where = f"database_name = {quoted(catalog)} and schema_name = 'main'"
    found = connection.execute(_OBJECTS.format(where=where)).fetchall()
    existing = {name.lower(): kind for name, kind, _ in found}
    shipped = shipped_objects(is_text_hidden=True)
    if not installed and {"_folders", "_files"} <= existing.keys():  # the list was lost, but the catalog is dshdb's
        installed = shipped_objects(is_text_hidden=existing.get("blocks") == "view")
    _drop_foreign_keys(connection, where, installed, job)
    for name, kind in (installed | {_SETTINGS_TABLE: existing.get(_SETTINGS_TABLE, "table")}).items():
        if existing.get(name) == kind:
            connection.execute(f"drop {existing.pop(name)} {catalog}.main.{identifier(name)}")
    new_names, drops = {}, []
    for name, kind in (installed | shipped).items():
        if kind in ("macro", "function"):
            drops.append(f"drop {_SQL_NAMES[kind]} if exists {catalog}.main.{identifier(name)}")
        elif name in existing and name in shipped:
            new_names[name] = _rename_users_object(connection, catalog, name, existing, job)
    connection.execute(";".join(drops))
    connection.execute(f"copy from database {template} to {catalog} (schema)")
    return new_names


def _drop_foreign_keys(connection: DuckDBPyConnection, where: str, installed: dict[str, str], job: Job) -> None:
    """A user's table with a foreign key into one of dshdb's would stop every sync. It keeps its rows, without keys."""
    references = "select distinct database_name, table_name, referenced_table from duckdb_constraints()"
    found = connection.execute(f"{references} where {where} and constraint_type = 'FOREIGN KEY'").fetchall()
    for catalog, name in {(catalog, name) for catalog, name, target in found if target.lower() in installed}:
        table = f"{catalog}.main.{identifier(name)}"
        connection.execute(
            f"create temp table _rows as from {table}; drop table {table}; "
            f"create table {table} as from _rows; drop table _rows"
        )
        job.warn(notice("catalog.foreign_key_dropped", name=name))


def _rename_users_object(
    connection: DuckDBPyConnection, catalog: str, name: str, existing: dict[str, str], job: Job
) -> str:
    """A new release may ship a name that the user took first. Theirs is renamed, never replaced."""
    spare = f"{name}_user"
    while spare in existing:
        spare += "_"
    connection.execute(f"alter {existing[name]} {catalog}.main.{name} rename to {spare}")
    job.warn(notice(f"catalog.renamed_{existing[name]}", name=name, new_name=spare))
    return spare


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
        for row in rows(connection, _OBJECTS.format(where=_HERE))
    }
    for name in text_tables.NAMES:
        if hidden := found.get(text_tables.hidden_name(name)):
            found[name] = hidden | {"name": name, "signature": name}
    shipped: list[Row] = [found.pop(name) for name in (*_TO_START_FROM, *definitions.tables())]
    others = [query for query in definitions.queries() if query.name not in _TO_START_FROM]
    for query in sorted(others, key=lambda query: (query.kind != "view", query.name)):
        macro: Row = {
            "name": query.name,
            "kind": "macro",
            "comment": query.comment,
            "signature": query.signature,
            "columns": [],
        }
        shipped.append(found.pop(query.name) if query.kind == "view" else macro)
    return [item for item in (*shipped, *found.values()) if not item["name"].startswith("_")]

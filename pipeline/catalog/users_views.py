"""Points the user's views at their own table, after it had to give up its name to one of dshdb's."""

import json
import re

import duckdb
from duckdb import DuckDBPyConnection

from ..job import Job
from ..notices import notice
from .query import identifier, quoted
from .syntax_trees import names_in_with, nodes_of, parsed

_VIEWS = "select view_name, sql, comment from duckdb_views() where database_name = ? and schema_name = 'main'"
_HEAD_AND_QUERY = re.compile(r'CREATE ((?:"[^"]*"|[^"])*? AS )(.*)', re.DOTALL)


def follow_renames(
    connection: DuckDBPyConnection, catalog: str, new_names: dict[str, str], shipped: set[str], job: Job
) -> None:
    """Call this outside a transaction, which a view that no longer works would end."""
    pending = {}
    for name, sql, comment in connection.execute(_VIEWS, [catalog]).fetchall():
        if name not in shipped and (rewritten := _with_new_names(connection, sql, new_names)):
            keep_comment = f"comment on view {identifier(name)} is {quoted(comment)}" if comment else ""
            pending[name] = f"{rewritten}; {keep_comment}"
    connection.execute(f"use {catalog}")
    # A view that reads another can be made only after that one.
    while made := [name for name, statements in pending.items() if _succeeds(connection, statements)]:
        pending = {name: statements for name, statements in pending.items() if name not in made}
    for name in pending:
        job.warn(notice("catalog.view_left_behind", name=name))


def _succeeds(connection: DuckDBPyConnection, statements: str) -> bool:
    try:
        connection.execute(statements)
    except duckdb.Error:
        return False
    return True


def _with_new_names(connection: DuckDBPyConnection, view: str, new_names: dict[str, str]) -> str | None:
    """The statement that makes the view again, or None if it reads none of the names."""
    if not (parts := _HEAD_AND_QUERY.fullmatch(view)):
        return None
    tree = parsed(connection, parts[2])
    nodes = list(nodes_of(tree))
    named_in_with = names_in_with(nodes)
    is_changed = False
    for node in nodes:
        if node.get("type") != "BASE_TABLE" or (name := node["table_name"].lower()) not in new_names:
            continue
        if node["schema_name"] == "main" or not (node["schema_name"] or name in named_in_with):
            node["alias"], node["table_name"] = node["alias"] or node["table_name"], new_names[name]
            node["qualified_name"] = {"path": [node["table_name"]]}  # DuckDB keeps the name twice
            is_changed = True
    if not is_changed:
        return None
    (query,) = connection.execute("select json_deserialize_sql(?)", [json.dumps(tree)]).fetchall()[0]
    return f"CREATE OR REPLACE {parts[1]}{query}"

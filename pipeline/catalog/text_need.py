"""Tells whether a user's SQL is known to need only numbers. Anything that is not known to gets the text."""

import functools
import re
from typing import TYPE_CHECKING

from . import definitions, text_tables
from .syntax_trees import names_in_with, nodes_of, parsed

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

_READS_ANY_TABLE = ("query", "query_table")
_READS_NO_TABLE = ("range", "generate_series", "unnest")
_SOURCE = re.compile(r'\b(?:from|join)\s+"?(\w+)')
_TABLES = "select lower(table_name) from duckdb_tables() where schema_name = 'main' and table_name[1] <> '_'"
_MACROS = "select lower(function_name) from duckdb_functions() where not internal"


@functools.cache
def _names_that_read_text() -> frozenset[str]:
    names = {*text_tables.NAMES, *_READS_ANY_TABLE}
    for query in definitions.queries():  # each comes after those it uses
        if query.reads() & names:
            names.add(query.name)
    return frozenset(names)


def names_text(sql: str) -> bool:
    """A first look that needs no catalog, so that a new one is not read twice. It may miss some."""
    return not _names_that_read_text().isdisjoint(_SOURCE.findall(sql.lower()))


def needs_only_numbers(connection: "DuckDBPyConnection", sql: str) -> bool:
    """Only a query does, all of whose sources are tables or dshdb's own, and which calls no macro of the user's."""
    tree = parsed(connection, sql)
    if tree["error"]:
        return False
    shipped = {*definitions.tables(), *(query.name for query in definitions.queries())}
    nodes = list(nodes_of(tree))
    tables = {name for (name,) in connection.execute(_TABLES).fetchall()}
    known = {*shipped, *tables, *names_in_with(nodes), *_READS_NO_TABLE} - _names_that_read_text()
    for node in nodes:
        match node.get("type"):
            case "BASE_TABLE" if node["table_name"].lower() not in known or node["schema_name"] not in ("", "main"):
                return False
            case "TABLE_FUNCTION" if node["function"]["function_name"].lower() not in known:
                return False
            case "SHOW_REF":
                return False
    users_macros = {name for (name,) in connection.execute(_MACROS).fetchall()} - shipped
    return users_macros.isdisjoint(node["function_name"].lower() for node in nodes if "function_name" in node)

"""Tells which of dshdb's tables a user's SQL may read, so that a sync need not bring the others up to date."""

import re
from typing import TYPE_CHECKING

from . import definitions

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

_CALLED_AS_A_TABLE = re.compile(r'(?:from|join)\s+(?:\w+\.)*"?(\w+)"?\s*\(')
_USERS_VIEWS = "select lower(view_name), sql from duckdb_views() where not internal and not temporary"
_USERS_MACROS = """
    select lower(function_name), macro_definition from duckdb_functions()
    where not internal and macro_definition is not null
"""


def names_reached(connection: "DuckDBPyConnection", sql: str) -> set[str]:
    """Every word in the SQL, and in the views and macros that it names. One word too many only costs time."""
    shipped = {query.name: " ".join(query.reads()) for query in definitions.queries()}
    bodies = dict(connection.execute(_USERS_VIEWS).fetchall()) | shipped
    has_macros, waiting = False, [sql]
    seen: set[str] = set()
    while waiting:
        text = waiting.pop().lower()
        if not has_macros and not set(_CALLED_AS_A_TABLE.findall(text)) <= shipped.keys():  # listing them is slow
            has_macros, bodies = True, dict(connection.execute(_USERS_MACROS).fetchall()) | bodies
        words = {*re.findall(r"\w+", text), *re.findall(r'"([^"]+)"', text)} - seen
        seen |= words
        waiting += [bodies[word] for word in words & bodies.keys()]
    return seen

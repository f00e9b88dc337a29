"""Tells which of dshdb's tables a user's SQL may read, so that a sync need not bring the others up to date."""

import re
from typing import TYPE_CHECKING

from . import definitions

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

# A macro can have several forms, and share its name with a view.
_STORED = """
    select lower(name), string_agg(body, ' ')
    from (
        select view_name as name, sql as body from duckdb_views() where not internal and not temporary
        union all
        select function_name, macro_definition from duckdb_functions() where not internal
    )
    where body is not null
    group by all
"""


def names_reached(connection: "DuckDBPyConnection", sql: str) -> set[str]:
    """Every word in the SQL, and in the views and macros that it names. One word too many only costs time."""
    shipped = {query.name: " ".join(query.reads()) for query in definitions.queries()}
    bodies = dict(connection.execute(_STORED).fetchall()) | shipped
    waiting, seen = [sql], set[str]()
    while waiting:
        text = waiting.pop().lower()
        words = {*re.findall(r"\w+", text), *re.findall(r'"([^"]+)"', text)} - seen
        seen |= words
        waiting += [bodies[word] for word in words & bodies.keys()]
    return seen

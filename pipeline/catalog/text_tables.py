"""Keeps the tables that hold text out of sight until all of it is loaded.

Meanwhile each goes by a private name. A view stands in for it and raises an error, so that no client of DuckDB can
take a table that is empty or half loaded for the whole history.
"""

from typing import TYPE_CHECKING

from . import definitions
from .query import identifier, quoted

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

NAMES = ("blocks", "tool_calls", "events")
_NOT_LOADED = (
    "the catalog does not hold the text of conversations yet. "
    "Run `dshdb sync` while no other program has it open. [catalog.sql_no_text]"
)


def hidden_name(name: str) -> str:
    return f"_loading_{name}"


def objects_while_hidden() -> dict[str, str]:
    """The kind of each object that `hide` leaves, by name."""
    return dict.fromkeys(NAMES, "view") | dict.fromkeys(map(hidden_name, NAMES), "table")


def hide(connection: "DuckDBPyConnection", database: str) -> None:
    failure = f"error({quoted(_NOT_LOADED)})"
    for name in NAMES:
        # Each column fails too. DuckDB would answer a condition on a constant without asking for any row.
        columns = ", ".join(f"{failure}::{c.type} as {identifier(c.name)}" for c in definitions.tables()[name].columns)
        connection.execute(f"alter table {database}.main.{name} rename to {hidden_name(name)}")
        connection.execute(f"create view {database}.main.{name} as select {columns} where {failure}")


def show(connection: "DuckDBPyConnection", database: str) -> None:
    for name in NAMES:
        connection.execute(f"drop view {database}.main.{name}")
        connection.execute(f"alter table {database}.main.{hidden_name(name)} rename to {name}")

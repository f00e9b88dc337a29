"""Marks the listed conversations in which a check has found a fault."""

from typing import TYPE_CHECKING

from ...catalog.query import rows
from ..results import Row

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection


def mark_faults(connection: "DuckDBPyConnection", listed: list[Row]) -> None:
    faulty = {row["session_key"]: row["can_be_repaired"] for row in rows(connection, "from _faulty_groups()")}
    for row in listed:
        row["is_faulty"], row["can_be_repaired"] = row["session_key"] in faulty, faulty.get(row["session_key"], False)
        if row["is_faulty"]:
            row["flags"] = ", ".join(filter(None, (row["flags"], "faulty")))

"""Runs the `residue` macro with the one input that a sync leaves out."""

from typing import TYPE_CHECKING

from ..dsh import layout, storages
from .gaps import VOUCHED, require_every_session
from .query import Row, rows, source_home, strings

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection


def find_residue(connection: "DuckDBPyConnection", source: str, grace: float, vouched: list[str]) -> list[Row]:
    """Older hosts' single-file stores can be hundreds of megabytes, so they are parsed only here."""
    require_every_session(connection, source, vouched)
    home = source_home(connection, source)
    stored = sorted(storages.stored_ids(home / layout.LEGACY_CACHE) | storages.stored_ids(home / layout.FEEDBACK))
    query = f"from residue(grace_hours := $hours, in_source := $source, stored_ids := {strings('stored')}, {VOUCHED})"
    return rows(connection, query, hours=grace / 3600, source=source, stored=stored, vouched=vouched)

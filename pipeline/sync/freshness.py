"""Tells whether the catalog already holds what an inventory lists. A command with nothing to do loads no more."""

from duckdb import DuckDBPyConnection

from ..catalog.settings import Progress
from ..scan.inventory import Inventory


def is_up_to_date(connection: DuckDBPyConnection, progress: Progress, inventory: Inventory) -> bool:
    is_unchanged = inventory.fingerprints().items() <= progress.fingerprints.items()
    return is_unchanged and not deferred_files(connection, inventory)


def deferred_files(connection: DuckDBPyConnection, inventory: Inventory) -> set[tuple[str, str]]:
    """The files that an earlier sync put off as past the limits, and that this one is to read."""
    if not inventory.scope.past_limits:
        return set()
    put_off = connection.execute("select source, path from scan_gaps where is_deferred").fetchall()
    return inventory.tasks.keys() & put_off

"""Tells what has changed in the homes since the last sync. A command with nothing to do loads no more than this."""

from pathlib import Path
from typing import NamedTuple

from duckdb import DuckDBPyConnection

from ...catalog import definitions, shipped
from ...catalog.prices import location
from ...catalog.settings import CatalogState, Progress
from ...scan.inventory import Inventory
from ...scan.scope import Scope
from ...scan.survey import take_inventory
from ..store.seal import seal
from .growth import Growth, find_growth
from .shortcut import Look, check_snapshot, keep_snapshot_of, look_at_home


class Listed(NamedTuple):
    """The homes' inventory, with the state of the catalog that it was taken for."""

    state: CatalogState
    inventory: Inventory


Changed = Listed | Growth


def look_ahead(catalog: Path, scope: Scope, is_verified: bool) -> Look | None:
    """All of `what_changed` that can be done without the catalog, and so while DuckDB opens it.

    A large home's snapshot can spare the listing, but never for a verified reading.
    """
    definitions.version()  # which is kept for later
    location.default_path()  # which loads a library
    return None if is_verified else look_at_home(catalog, scope)


def what_changed(
    connection: DuckDBPyConnection,
    catalog: Path,
    home: Path,
    state: CatalogState,
    scope: Scope,
    is_verified: bool,
    look: Look | None,
) -> Changed | None:
    """None if nothing has."""
    if look and not _lacks_text(state.progress, scope) and (checked := check_snapshot(look, home, state)):
        if not checked.changed:
            return None
        if growth := find_growth(connection, checked):
            return growth
    listed = Listed(state, take_inventory(home, state, scope, catalog))
    if not _is_current(connection, listed, check_seal=is_verified):
        return listed
    if not is_verified:
        keep_snapshot_of(listed.inventory, catalog, home, state)
    return None


def _is_current(connection: DuckDBPyConnection, listed: Listed, check_seal: bool) -> bool:
    progress = listed.state.progress
    if progress.version != definitions.version() or progress.purges != listed.inventory.purges:
        return False
    if not _has_listing(progress, listed.inventory):  # before the seal, which takes longer
        return False
    if check_seal:
        shipped.prefer_built_in_functions(connection)
        if seal(connection, progress) != progress.seal:
            return False
    return is_up_to_date(connection, progress, listed.inventory)


def is_up_to_date(connection: DuckDBPyConnection, progress: Progress, inventory: Inventory) -> bool:
    if _lacks_text(progress, inventory.scope) or progress.prices != location.fingerprint():
        return False
    return _has_listing(progress, inventory) and not deferred_files(connection, inventory)


def _lacks_text(progress: Progress, scope: Scope) -> bool:
    return scope.text and not progress.has_text


def _has_listing(progress: Progress, inventory: Inventory) -> bool:
    return inventory.fingerprints().items() <= progress.fingerprints.items()


def deferred_files(connection: DuckDBPyConnection, inventory: Inventory) -> set[tuple[str, str]]:
    """The files that an earlier sync put off as past the limits, and that this one is to read."""
    if not inventory.scope.past_limits:
        return set()
    put_off = connection.execute("select source, path from scan_gaps where is_deferred").fetchall()
    return inventory.tasks.keys() & put_off

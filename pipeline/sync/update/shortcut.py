"""Keeps a large home's snapshot beside the catalog, and uses it to spare a command the listing.

The file is only a cache. Without it, or with one that does not fit the catalog, the home is listed as usual.
"""

import os
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import msgspec

from ...catalog import definitions
from ...catalog.prices import location
from ...catalog.settings import CatalogState
from ...dsh import profiles, spill
from ...scan.inventory import Inventory
from ...scan.scope import Scope
from ...scan.snapshot import Snapshot
from ...scan.survey import homes_of, store_of
from ..store.side_files import SNAPSHOT, replace_privately

_WORTHWHILE_PATHS = 500
_MOST_GROWN = 200


class SnapshotCheck(NamedTuple):
    """A snapshot that still holds, apart from the changed paths, which may be no more than logs that have grown."""

    state: CatalogState
    snapshot: Snapshot
    changed: dict[int, int]


class Look(NamedTuple):
    """How the home differs from a snapshot, which may or may not describe the catalog."""

    snapshot: Snapshot
    changed: dict[int, int]


def look_at_home(catalog: Path, scope: Scope) -> Look | None:
    """None without a snapshot of that scope, or if too much has changed."""
    try:
        snapshot = msgspec.msgpack.decode(SNAPSHOT.beside(catalog).read_bytes(), type=Snapshot)
    except (OSError, msgspec.DecodeError):
        return None
    if scope.past_limits or not snapshot.scope.covers(scope):
        return None
    changed = snapshot.changed_paths()
    return None if changed is None or len(changed) > _MOST_GROWN else Look(snapshot, changed)


def check_snapshot(look: Look, home: Path, state: CatalogState) -> SnapshotCheck | None:
    snapshot, progress = look.snapshot, state.progress
    fits = snapshot.fingerprints.items() <= progress.fingerprints.items()
    fits = fits and snapshot.purges == progress.purges and progress.prices == location.fingerprint()
    if not fits or snapshot.surroundings != surroundings(home, state, snapshot.scope):
        return None
    return SnapshotCheck(state, snapshot, look.changed)


def surroundings(home: Path, state: CatalogState, scope: Scope) -> str:
    """Everything that a listing depends on, other than the paths that it looks at."""
    progress, homes = state.progress, homes_of(home, state.settings)
    facts: list[object] = [definitions.version(), progress.version, state.settings]
    facts += [homes, [store_of(source) for source in homes]]
    if scope.side_files:
        facts += [progress.cited_spills, spill.spill_folders(root for root, _ in progress.cited_spills)]
        facts += [os.environ.get(name) for name in ("DSH_HOME", *profiles.ROOT_VARIABLES)]
    return ascii(facts)


def keep_snapshot_of(inventory: Inventory, catalog: Path, home: Path, state: CatalogState) -> None:
    if inventory.seen.is_complete and len(inventory.seen.statuses) >= _WORTHWHILE_PATHS:
        keep(Snapshot.of(inventory, surroundings(home, state, inventory.scope)), catalog)
    else:
        with suppress(OSError):
            SNAPSHOT.beside(catalog).unlink()


def keep(snapshot: Snapshot, catalog: Path) -> None:
    with suppress(OSError, UnicodeError):  # the disk may be full or read-only, and a name may not be valid text
        replace_privately(SNAPSHOT.beside(catalog), msgspec.msgpack.encode(snapshot))

"""Tells whether a home has changed since it was listed, at a fraction of the cost of listing it again.

A snapshot holds a stamp of every path that the listing looked at. Checking it takes one system call for each, and
builds no rows. It trusts a session directory's time to change when a file is added, which not every filesystem
ensures. So no decision is ever made from a snapshot.
"""

import os
import stat
from collections.abc import Callable, Iterable

import xxhash
from msgspec import Struct

from ..dsh import disk, paths
from .inventory import Inventory
from .scope import Scope

_ABSENT = 0
_SAME_TICK_NS = 3 * 10**9  # a change this soon after another may leave a directory's time as it was


class Snapshot(Struct):
    scope: Scope
    surroundings: str  # whatever else the listing depended on, such as the settings
    fingerprints: dict[str, str]  # what the catalog must hold for the snapshot to describe it
    purges: int
    paths: list[str]
    stamps: list[int]
    followed: dict[str, int]  # stamps taken with links followed
    listings: dict[str, int]  # hashes of the names in those directories whose time is not relied on

    @classmethod
    def of(cls, inventory: Inventory, surroundings: str) -> "Snapshot":
        seen, settled_before = inventory.seen, inventory.listed_at_ns - _SAME_TICK_NS

        def has_reliable_time(folder: str, names: list[str]) -> bool:
            status = seen.statuses.get(folder)
            if status is None or max(status.st_mtime_ns, status.st_ctime_ns) > settled_before:
                return False
            entries = (seen.statuses.get(f"{folder}/{name}") for name in names)
            return all(entry and stat.S_ISREG(entry.st_mode) for entry in entries)

        return cls(
            inventory.scope,
            surroundings,
            inventory.fingerprints(),
            inventory.purges,
            list(map(paths.for_disk, seen.statuses)),
            list(map(stamp, seen.statuses.values())),
            {paths.for_disk(path): stamp(status) for path, status in seen.followed.items()},
            {path: _hash(names) for path, names in seen.names.items() if not has_reliable_time(path, names)},
        )

    def changed_paths(self) -> dict[int, int] | None:
        """The new stamp of each path that has changed, by its place in `paths`. None if more than that has changed."""
        try:
            if _stamps(self.followed, os.stat) != list(self.followed.values()):
                return None
            if any(_hash(disk.names_in(folder)) != names for folder, names in self.listings.items()):
                return None
            now = _stamps(self.paths, os.lstat)
        except (OSError, disk.Unknown):
            return None
        return {} if now == self.stamps else {at: new for at, new in enumerate(now) if new != self.stamps[at]}


def stamp(status: os.stat_result | None) -> int:
    return hash((status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino)) if status else _ABSENT


def _stamps(watched: Iterable[str], look: Callable[[str], os.stat_result]) -> list[int]:
    stamps = []
    for path in watched:
        try:
            stamps.append(stamp(look(path)))
        except (FileNotFoundError, NotADirectoryError):
            stamps.append(_ABSENT)
    return stamps


def _hash(names: list[str]) -> int:
    return xxhash.xxh3_64_intdigest(os.fsencode("/".join(names)))

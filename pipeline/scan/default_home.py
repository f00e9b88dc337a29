"""Looks into the default home, of which the home in hand may be a copy."""

from collections.abc import Collection
from pathlib import Path

from ..dsh import disk, layout, paths
from ..journal import places


def held_by_default_home(session_ids: Collection[str], home: Path) -> set[str]:
    """Those ids that the default home has too, if `home` is a copy of it. Both then use the same spill files."""
    held: set[str] = set()
    for default in {layout.resolve_home(), layout.resolve_home("~/.dsh")} if session_ids else ():
        try:
            if not paths.is_same(default, home):
                held |= _ids_in(default)
        except disk.Unknown:
            return set(session_ids)
    return held.intersection(session_ids)


def _ids_in(home: Path) -> set[str]:
    projects = (home / layout.SESSIONS / project for project in disk.names_in(home / layout.SESSIONS))
    folders = [name for project in projects for name in disk.names_in(project)]
    for trash in places.both_places(layout.TRASH):
        folders += [entry.partition("-")[2] for entry in disk.names_in(home / trash)]
    return set(map(layout.unescape_id, folders))

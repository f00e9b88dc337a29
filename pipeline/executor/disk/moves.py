"""Renames within a home: where things go, whether there is room, and which renames have taken place."""

import functools
import os
import sys
from collections.abc import Iterable
from pathlib import Path

from ...dsh import disk, layout
from ...errors import DshdbError
from ...journal import places
from ...journal.records import Move
from ...notices import notice
from ..guards.checks import locked
from ..guards.listing import Listing
from ..plans import Blocked
from . import fs


def backwards(moves: list[Move]) -> list[Move]:
    return [Move(move.target, move.source) for move in reversed(moves)]


def is_ours(path: str) -> bool:
    """Nothing but dshdb puts a file at such a path."""
    return places.is_below(path, places.OWN) or places.is_below(path, layout.TRASH)


def is_behind_link(home: Path, relative: str) -> bool:
    """Whether a directory on the way is a link. `sessions/` itself may be one, as for the host."""
    parents = [parent for parent in Path(relative).parents if parent.as_posix() not in (".", layout.SESSIONS)]
    return any(disk.is_link(home / parent) for parent in parents)


def remove_unlinked(home: Path, relative: str) -> None:
    if not is_behind_link(home, relative):
        fs.remove(home / relative)


class Mover:
    """All paths are relative to the home, with forward slashes."""

    def __init__(self, home: Path, listing: Listing) -> None:
        self._home, self._listing = home, listing
        self._can_rename = functools.cache(fs.can_rename)

    def path(self, relative: str) -> Path:
        segments = relative.split("/")
        if any(name in ("", ".", "..") or (os.name == "nt" and set(name) & set("\\:")) for name in segments):
            raise DshdbError(notice("change.outside_home", path=repr(relative)))
        return self._home / relative

    def is_on_one_disk(self, first: str, second: str) -> bool:
        return self._can_rename(self._home / first.partition("/")[0], self._home / second.partition("/")[0])

    def near(self, path: str, folder: str) -> str:
        """One of dshdb's own folders, in that of its two places to which `path` can be renamed."""
        is_with_sessions = self.is_on_one_disk(path, layout.SESSIONS)
        return places.BESIDE_SESSIONS + folder if is_with_sessions and not self.is_on_one_disk(path, folder) else folder

    def doomed(self, op: str, sources: Iterable[str]) -> list[Move]:
        """The moves that take things out of the way, to be unlinked once the operation commits."""
        moves = []
        for number, source in enumerate(sources):
            name = layout.escape_id(layout.unescape_id(source.rpartition("/")[2]))[:200]
            moves.append(Move(source, f"{self.near(source, places.DOOMED)}/{op}/{number}-{name}"))
        return moves

    def scratch(self, op: str) -> str:
        """Where to build what is to be renamed into `sessions/`."""
        return f"{self.near(layout.SESSIONS, places.SCRATCH)}/{op}"

    def rename(self, moves: list[Move]) -> None:
        changed: dict[Path, None] = {}
        for move in moves:
            source, target = self.path(move.source), self.path(move.target)
            if places.is_session_path(move.target):
                self._land(source, target)
            elif os.path.lexists(target):
                raise Blocked(notice("change.exists", path=target))
            else:
                fs.rename(source, target)
            changed |= {source.parent: None, target.parent: None}
            for path, is_there in ((move.source, False), (move.target, True)):
                if places.is_session_path(path):
                    self._listing.moved(path, is_there)
        for directory in changed:
            if directory.exists():
                fs.sync_directory(directory)

    def check_room(self, moves: list[Move]) -> None:
        for move in moves:
            if places.is_session_path(move.target):
                self._check_landing(self.path(move.source), self.path(move.target))

    def made(self, moves: list[Move]) -> list[Move]:
        """Which renames took place, judged by the end of each that only dshdb writes to."""
        made, still_there = [], set()
        for move in moves:
            if is_ours(move.source) and not places.is_below(move.target, places.DOOMED):
                is_made = not disk.exists(self.path(move.source))
            else:
                is_made = disk.exists(self.path(move.target)) and move.target not in still_there
            if is_made:
                made.append(move)
            else:
                still_there.add(move.source)
        return made

    def _check_landing(self, source: Path, target: Path) -> None:
        if layout.holds_session(names := disk.names_in(source)):
            self._listing.check_vacant(layout.unescape_id(target.name), names)
        if disk.is_link(target) or disk.is_link(target.parent):
            raise Blocked(notice("guard.behind_link", path=target))
        if target.exists() and not (target.is_dir() and all(map(_is_litter, disk.names_in(target)))):
            raise Blocked(notice("change.exists", path=target))

    def _land(self, source: Path, target: Path) -> None:
        """A directory that holds only a lock file is no conflict. On Windows, a lock needs no directory at all."""
        self._check_landing(source, target)
        with locked([target] if target.exists() or sys.platform == "win32" else []):
            if target.exists():
                for name in filter(_is_litter, disk.names_in(target)):
                    fs.remove(target / name)
                fs.remove_empty(target)
            fs.rename(source, target)


def _is_litter(name: str) -> bool:
    return name == layout.LOCK or layout.is_desktop_litter(name)

"""The one way to change a home: note the intent, rename, commit, and only then unlink.

Until it commits, an operation is a list of renames that can be taken back. What is to be destroyed is
first renamed into `dshdb/doomed/<op>/`; what is to be added is first built in `dshdb/scratch/`.
"""

import os
import time
import uuid
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from ..dsh import disk, layout
from ..dsh.journal import Commit, End, Intent, Move
from ..dsh.workspace import IndexEdit
from ..errors import DshdbError, describe
from . import fs
from .guards import Guards, locked
from .journal import Journal
from .plans import Blocked, Item, Result

SCRATCH = f"{layout.OWN}/scratch"
_OURS = (f"{layout.OWN}/", f"{layout.TRASH}/")  # nothing else puts files at these paths


def new_op() -> str:
    return uuid.uuid4().hex[:16]


def doomed(op: str, sources: Iterable[str]) -> list[Move]:
    return [
        Move(source, f"{layout.DOOMED}/{op}/{number}-{source.rpartition('/')[2]}"[:240])
        for number, source in enumerate(sources)
    ]


def _is_session(path: str) -> bool:
    return path.startswith(f"{layout.SESSIONS}/") and path.count("/") == 2


def _reversed(moves: list[Move]) -> list[Move]:
    return [Move(move.target, move.source) for move in reversed(moves)]


def _destroys(intent: Intent) -> bool:
    return any(move.target.startswith(layout.DOOMED) for move in intent.moves)


class Operations:
    def __init__(self, home: Path, journal: Journal, guards: Guards) -> None:
        self._home, self._journal, self._guards = home, journal, guards

    def perform(self, op: str, action: str, key: str, then: Callable[[], None] | None = None, **facts: Any) -> None:
        """`then` runs after the renames. If it raises Blocked they are taken back."""
        intent = Intent(op, time.time_ns() // 1_000_000, action, key, **facts)
        self._journal.write(intent)
        try:
            self._rename(intent.moves)
            if then:
                then()
        except Blocked:
            self._undo(intent)
            raise
        self._finish(intent)

    def add_sessions(self, op: str, action: str, item: Item, moves: list[Move], edits: list[IndexEdit]) -> None:
        """Nothing is journalled or moved unless there is room for every member."""
        self._check_landings(moves)
        self.perform(op, action, item.key, bytes=item.bytes, moves=moves, edits=edits)

    def recover(self) -> list[Result]:
        results = []
        for intent in list(self._journal.state.unfinished.values()):
            try:
                self._settle(intent)
                how = "finished" if self._journal.state.outcomes[intent.op] == "done" else "undone"
                results.append(Result(intent.key, "done", f"an interrupted {intent.action} was {how}", intent.bytes))
            except Blocked as blocked:
                why = (
                    f"an interrupted {intent.action} cannot be settled: {blocked}. Put that right, "
                    "then run `dshdb recover`"
                )
                results.append(Result(intent.key, "blocked", why))
            except OSError as error:
                results.append(
                    Result(intent.key, "failed", f"{describe(error)}. Put that right, then run `dshdb recover`")
                )
        return results

    def clear_scratch(self) -> None:
        if not self._journal.state.unfinished:
            fs.remove(self._home / SCRATCH)

    def _path(self, relative: str) -> Path:
        if any(
            segment in ("", ".", "..") or (os.name == "nt" and set(segment) & set("\\:"))
            for segment in relative.split("/")
        ):
            raise DshdbError(f"refusing the path {relative!r}, which leaves the home")
        return self._home / relative

    def _rename(self, moves: list[Move]) -> None:
        changed: dict[Path, None] = {}
        for move in moves:
            source, target = self._path(move.source), self._path(move.target)
            if _is_session(move.target):
                self._make_way(source, target)
            elif os.path.lexists(target):
                raise Blocked(f"{target} already exists")
            fs.rename(source, target)
            changed |= {source.parent: None, target.parent: None}
            for path, is_there in ((move.source, False), (move.target, True)):
                if _is_session(path):
                    self._guards.listing.moved(path, is_there)
        for directory in changed:
            if directory.exists():
                fs.sync_directory(directory)

    def _check_landing(self, source: Path, target: Path) -> None:
        if layout.holds_session(names := os.listdir(source)):
            self._guards.listing.check_vacant(layout.unescape_id(target.name), names)
        if disk.is_link(target) or disk.is_link(target.parent):
            raise Blocked(f"{target} is behind a link")
        if target.exists() and not (
            target.is_dir()
            and all(name == layout.LOCK or layout.is_desktop_litter(name) for name in os.listdir(target))
        ):
            raise Blocked(f"{target} already exists")

    def _make_way(self, source: Path, target: Path) -> None:
        """A directory that holds only a lock file is residue, not a conflict."""
        self._check_landing(source, target)
        if target.exists():
            with locked([target]):
                for name in os.listdir(target):
                    if name == layout.LOCK or layout.is_desktop_litter(name):
                        fs.remove(target / name)
                fs.remove_empty(target)

    def _made(self, intent: Intent) -> list[Move]:
        """Which renames took place, judged by the end of each that only we write to."""
        made, still_there = [], set()
        for move in intent.moves:
            if move.source.startswith(_OURS) and not move.target.startswith(layout.DOOMED):
                is_made = not os.path.lexists(self._path(move.source))
            else:
                is_made = os.path.lexists(self._path(move.target)) and move.target not in still_there
            if is_made:
                made.append(move)
            else:
                still_there.add(move.source)
        return made

    def _undo(self, intent: Intent) -> None:
        self._rename_all_or_none(_reversed(self._made(intent)))
        self._end_undone(intent)

    def _end_undone(self, intent: Intent) -> None:
        if (folder := self._path(f"{layout.DOOMED}/{intent.op}")).exists():
            fs.remove_empty(folder)
        self._journal.write(End(intent.op, "undone"))

    def _check_landings(self, moves: list[Move]) -> None:
        for move in moves:
            if _is_session(move.target):
                self._check_landing(self._path(move.source), self._path(move.target))

    def _rename_all_or_none(self, moves: list[Move]) -> None:
        self._check_landings(moves)
        self._rename(moves)

    def _finish(self, intent: Intent) -> None:
        if _destroys(intent) and intent.op not in self._journal.state.committed:
            self._journal.write(Commit(intent.op))
        for move in intent.moves:
            folder, _, entry = move.source.partition("/")
            if folder == layout.TRASH:  # dsh-session-delete's row for it holds the title
                remove_unlinked(self._home, f"{layout.TRASH_MANIFEST}/{entry}.json")
        if _destroys(intent):
            fs.remove(self._path(f"{layout.DOOMED}/{intent.op}"))
            fs.sync_directory(self._home / layout.DOOMED)
        # Losing this record only means settling the operation again, so it shares the next sync.
        self._journal.write(End(intent.op, "done"), durable=False)

    def _settle(self, intent: Intent) -> None:
        """Removals are undone. Additions are finished, since the host may already be using them."""
        if intent.op in self._journal.state.committed:
            self._finish(intent)
            return
        self._guards.listing.refresh()
        made = self._made(intent)
        remaining = [move for move in intent.moves if move not in made]
        is_addition = any(
            move.source.startswith(_OURS) and move.target.startswith((f"{layout.SESSIONS}/", layout.STORE))
            for move in made
        )
        try:
            self._carry_out(remaining if is_addition else _reversed(made))
            goes_forward = is_addition
        except Blocked:
            if not is_addition and _destroys(intent):
                raise
            made = self._made(intent)
            remaining = [move for move in intent.moves if move not in made]
            if not is_addition:
                self._guards.check_unpinned([edit.session_id for edit in intent.edits])
            self._carry_out(_reversed(made) if is_addition else remaining)
            goes_forward = not is_addition
        if goes_forward:
            self._finish(intent)
            return
        if is_addition and (scratch := self._path(f"{SCRATCH}/{intent.op}")).exists():
            fs.rename(scratch, self._path(f"{layout.ASIDE_RESIDUE}/{intent.op}"))  # the host may have written to it
        self._end_undone(intent)

    def _carry_out(self, moves: list[Move]) -> None:
        inside = [
            path.split("/")
            for move in moves
            for path in (move.source, move.target)
            if path.startswith(f"{layout.SESSIONS}/")
        ]
        leaving = {move.source for move in moves}
        sessions = [
            "/".join(parts[:3])
            for parts in inside
            if len(parts) > 3 or ("/".join(parts) in leaving and len(parts) == 3)
        ]
        with locked(self._path(session) for session in sessions):
            self._rename_all_or_none(moves)


def is_behind_link(home: Path, relative: str) -> bool:
    """Whether a directory on the way is a link. `sessions/` itself may be one, as for the host."""
    parents = [parent for parent in Path(relative).parents if parent.as_posix() not in (".", layout.SESSIONS)]
    return any(disk.is_link(home / parent) for parent in parents)


def remove_unlinked(home: Path, relative: str) -> None:
    if not is_behind_link(home, relative):
        fs.remove(home / relative)

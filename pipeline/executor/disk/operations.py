"""The one way to change a home: note the intent, rename, commit, and only then unlink.

Until it commits, an operation is a list of renames that can be taken back. What is to be destroyed is
first renamed into `dshdb/doomed/<op>/`; what is to be added is first built in `dshdb/scratch/`.
"""

import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from ...dsh import disk, layout
from ...dsh.workspace import IndexEdit
from ...errors import describe
from ...journal import places
from ...journal.records import WRITING_INDEX, Commit, Effect, End, Indexed, Intent, Move, TagEdit
from ...journal.runs import new_run
from ...notices import conversation, notice
from .. import labels
from ..guards.checks import Guards, locked
from ..plans import Blocked, Item, Result
from . import fs
from .in_place import has_taken_place
from .journal import Journal
from .moves import Mover, backwards, is_ours, remove_unlinked
from .originals import abandon_rewrites, finish_rewrites

_OBSTACLES = (Blocked, disk.Unknown, OSError)


def new_op() -> str:
    return uuid.uuid4().hex[:16]


def _destroys(intent: Intent) -> bool:
    return any(places.is_below(move.target, places.DOOMED) for move in intent.moves)


def _adds(move: Move) -> bool:
    return (
        is_ours(move.source)
        and not is_ours(move.target)
        and move.target.startswith((f"{layout.SESSIONS}/", layout.STORE))
    )


def _involved(intent: Intent) -> set[str]:
    """The paths that an operation moves, and the sessions whose place in the index it changes."""
    paths = {path for move in intent.moves for path in (move.source, move.target)}
    paths |= {places.originals_folder(rewrite.session_id) for rewrite in intent.rewrites}
    return paths | {f"{layout.INDEX}/{edit.session_id}" for edit in intent.edits}


def _overlap(unfinished: Intent, new: Intent) -> bool:
    claimed = {layout.INDEX} if unfinished.action == WRITING_INDEX else _involved(unfinished)
    pairs = ((f"{first}/", f"{second}/") for first in claimed for second in _involved(new))
    return any(first.startswith(second) or second.startswith(first) for first, second in pairs)


class Operations:
    def __init__(self, home: Path, journal: Journal, guards: Guards, mover: Mover) -> None:
        self._home, self._journal, self._guards, self._mover = home, journal, guards, mover
        self.run = new_run()
        self._undoes: str | None = None
        self._effect: Effect | None = None

    def perform(self, op: str, action: str, key: str, then: Callable[[], None] | None = None, **facts: Any) -> None:
        """`then` runs after the renames. If it raises Blocked they are taken back."""
        intent = self._begin(op, action, key, **facts)
        try:
            self._mover.rename(intent.moves)
            if then:
                then()
        except (Blocked, disk.Unknown):
            self._take_back(intent)
            raise
        self._finish(intent)

    @contextmanager
    def undoing(self, op: str) -> Iterator[None]:
        """Whatever is performed meanwhile is journalled as the reverse of `op`."""
        self._undoes = op
        try:
            yield
        finally:
            self._undoes = None

    @contextmanager
    def with_effect(self, effect: Effect | None) -> Iterator[None]:
        """Whatever is performed meanwhile is journalled with the effect that its plan stated."""
        self._effect = effect
        try:
            yield
        finally:
            self._effect = None

    def add_sessions(
        self, op: str, action: str, item: Item, moves: list[Move], edits: list[IndexEdit], tags: list[TagEdit]
    ) -> None:
        """Nothing is journalled or moved unless there is room for every member."""
        self._mover.check_room(moves)
        self.perform(op, action, item.key, bytes=item.bytes, moves=moves, edits=edits, tags=tags)

    def replace_index(self, text: bytes, is_host_running: Callable[[], bool]) -> None:
        """After a kill, the staged file is gone only if it became the index. So the edits are never made twice."""
        op = new_op()
        try:
            fs.write_new(self._staged_index(op), [text])
            fs.sync_directory(self._staged_index(op).parent)
        except OSError:
            fs.remove(self._staged_index(op))
            raise
        self._begin(op, WRITING_INDEX, layout.INDEX)
        fs.replace(self._staged_index(op), (self._home / layout.INDEX).resolve())
        if not is_host_running():  # one that has just started may have read the old file, and will write it back
            self._journal.write(Indexed())
        self._journal.write(End(op, "done"), durable=False)

    def recover(self) -> list[Result]:
        """Bring each unfinished operation to an end, and say which end."""
        return [self._recover_and_tell(intent) for intent in list(self._journal.state.unfinished.values())]

    def _recover_and_tell(self, intent: Intent) -> Result:
        operation = labels.operation("edit" if intent.action == WRITING_INDEX else intent.action)
        try:
            self._recover(intent)
        except OSError as error:
            return Result.of(intent.key, "failed", notice("change.recovery_failed", cause=describe(error)))
        except (Blocked, disk.Unknown) as obstacle:
            return Result.of(intent.key, "blocked", notice("change.stuck", operation=operation, cause=obstacle))
        how = "given_up" if intent.renamed else self._journal.state.outcomes[intent.op]
        return Result.of(intent.key, "done", notice(f"change.recovered_{how}", operation=operation), intent.bytes)

    def done_in_this_run(self) -> list[Intent]:
        committed = self._journal.state.committed.values()
        return [intent for intent in committed if intent.run == self.run and intent.action != WRITING_INDEX]

    def clear_scratch(self) -> None:
        if not self._journal.state.unfinished:
            for scratch in places.both_places(places.SCRATCH):
                fs.remove(self._home / scratch)
            staged = self._staged_index("*")  # a crash can come between staging one and journalling it
            for path in staged.parent.glob(staged.name):
                fs.remove(path)

    def _begin(self, op: str, action: str, key: str, **facts: Any) -> Intent:
        now = time.time_ns() // 1_000_000
        intent = Intent(op, now, action, key, run=self.run, undoes=self._undoes, effect=self._effect, **facts)
        for unfinished in self._journal.state.unfinished.values():
            if _overlap(unfinished, intent):
                raise Blocked(
                    notice(
                        "change.involved",
                        operation=labels.operation(unfinished.action),
                        conversation=conversation(unfinished.key),
                    )
                )
        self._journal.write(intent)
        return intent

    def _finish(self, intent: Intent) -> None:
        if _destroys(intent) and intent.op not in self._journal.state.committed:
            self._journal.write(Commit(intent.op))
        for move in intent.moves:
            if places.is_below(move.source, layout.TRASH):  # dsh-session-delete's row for it holds the title
                remove_unlinked(self._home, f"{layout.TRASH_MANIFEST}/{move.source.rpartition('/')[2]}.json")
        for doomed in places.both_places(places.DOOMED) if _destroys(intent) else ():
            if (self._home / doomed).exists():
                fs.remove(self._mover.path(f"{doomed}/{intent.op}"))
                fs.sync_directory(self._home / doomed)
        finish_rewrites(self._home, intent)
        # Losing this record only means finishing the operation again, so it shares the next sync.
        self._journal.write(End(intent.op, "done"), durable=False)

    def _take_back(self, intent: Intent) -> None:
        """Straight after the renames, while the caller still holds the sessions' locks."""
        moves = backwards(self._mover.made(intent.moves))
        self._mover.check_room(moves)
        self._mover.rename(moves)
        self._end_as_undone(intent)

    def _end_as_undone(self, intent: Intent) -> None:
        for doomed in places.both_places(places.DOOMED):
            if (folder := self._mover.path(f"{doomed}/{intent.op}")).exists():
                fs.remove_empty(folder)
        abandon_rewrites(self._home, intent)
        self._journal.write(End(intent.op, "undone"))

    def _recover(self, intent: Intent) -> None:
        self._guards.listing.refresh()
        if intent.action == WRITING_INDEX:
            self._recover_index(intent)
        elif intent.op in self._journal.state.committed or has_taken_place(self._home, intent):
            self._finish(intent)
        elif any(map(_adds, self._mover.made(intent.moves))):
            self._recover_addition(intent)
        else:
            self._recover_removal(intent)

    def _recover_index(self, intent: Intent) -> None:
        if disk.exists(self._staged_index(intent.op)):
            self._journal.write(End(intent.op, "undone"))
            fs.remove(self._staged_index(intent.op))
        else:
            self._journal.write(Indexed())
            self._journal.write(End(intent.op, "done"))

    def _recover_addition(self, intent: Intent) -> None:
        """The host may already be using what has arrived, so the rest follows it if that is possible."""
        try:
            self._go_forward(intent)
        except _OBSTACLES:
            self._guards.check_unprotected([edit.session_id for edit in intent.edits])
            self._go_back(intent)
            for place in ("", places.BESIDE_SESSIONS):
                if (scratch := self._mover.path(f"{place}{places.SCRATCH}/{intent.op}")).exists():
                    # The host may have written to it meanwhile, so it is kept.
                    fs.rename(scratch, self._mover.path(f"{place}{places.ASIDE_RESIDUE}/{intent.op}"))
            self._end_as_undone(intent)
        else:
            self._finish(intent)

    def _recover_removal(self, intent: Intent) -> None:
        """A removal is undone. If its old place has been taken, it is finished, unless that would destroy something."""
        try:
            self._go_back(intent)
        except Blocked:
            if _destroys(intent):
                raise
            self._guards.check_unprotected([edit.session_id for edit in intent.edits])
            self._go_forward(intent)
            self._finish(intent)
        else:
            self._end_as_undone(intent)

    def _go_forward(self, intent: Intent) -> None:
        made = self._mover.made(intent.moves)
        self._rename_under_locks([move for move in intent.moves if move not in made])

    def _go_back(self, intent: Intent) -> None:
        self._rename_under_locks(backwards(self._mover.made(intent.moves)))

    def _rename_under_locks(self, moves: list[Move]) -> None:
        """Each session that leaves `sessions/`, or that gains or loses a file, is locked as for any other change."""
        leaving = [move.source for move in moves if places.is_session_path(move.source)]
        files = [path.split("/") for move in moves for path in (move.source, move.target) if path.count("/") > 2]
        edited = filter(places.is_session_path, ("/".join(segments[:3]) for segments in files))
        with locked(map(self._mover.path, (*leaving, *edited))):
            self._mover.check_room(moves)
            self._mover.rename(moves)

    def _staged_index(self, op: str) -> Path:
        return (self._home / layout.INDEX).resolve().with_name(f".dshdb-{op}.tmp")

"""Swaps the directories of several sessions in one operation, and keeps the old ones for `undo`.

Every old directory leaves `sessions/` before any new one arrives, so the host never finds an id twice, or a log
in the wrong place. After a kill, recovery brings the old ones back, or finishes once the first has arrived.
"""

import hashlib
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from ...catalog.query import Row
from ...dsh import disk, layout, paths, storages
from ...dsh.cached_directories import moved_records
from ...dsh.folder import Folder, file_hash
from ...dsh.log.header import folder_header
from ...dsh.workspace import IndexEdit
from ...journal import places
from ...journal.records import Intent, Move, Swap, TagEdit
from ...notices import conversation, notice
from ..disk import fs
from ..disk.copies import copy_verified, sync_tree
from ..disk.operations import new_op
from ..guards.checks import check_unlocked, locked
from ..plans import Blocked, Item
from .action import Reverse, always
from .batch import HomeBatch, Proposal
from .groups import blocked
from .undoing import Undoing

MOVE = "move"
_OPPOSITES = {"move": "unmove", "unmove": "move", "place": "forget", "forget": "place"}


@dataclass(frozen=True)
class Replacement:
    session_id: str
    present: Row | None  # None for a session that is new here
    target: str | None  # where its new directory goes; None if it only leaves
    # Given the present directory, it fills the new one. Or the operation that put the wanted one away.
    content: Callable[[Path | None, Path], None] | str
    cache: Callable[[Path], bytes | None] = lambda _: None  # what becomes of its file in the host's cache


def session_path(cwd: str | None, session_id: str) -> str:
    return f"{layout.SESSIONS}/{layout.project_key(cwd)}/{layout.escape_id(session_id)}"


def copy_the_rest(present: Path, new: Path) -> None:
    """The files that the new directory does not have yet."""
    folder = Folder(present)
    folder.files = {name: status for name, status in folder.files.items() if not os.path.lexists(new / name)}
    copy_verified(folder, new)


def check_can_swap(action: str, replacements: Sequence[Replacement], batch: HomeBatch) -> None:
    """For a dry run."""
    check_unlocked(_checked(batch, action, replacements).values())


def _checked(batch: HomeBatch, action: str, replacements: Sequence[Replacement]) -> dict[str, Path]:
    """The present directories, by session id."""
    if action == MOVE:
        batch.guards.check_no_host(notice("move.what"))
    found = {}
    for each in replacements:
        if each.present:
            found[each.session_id] = path = batch.guards.listing.locate(each.session_id)
            if action != MOVE:
                batch.guards.check_idle(each.present, path, ignores_logged_schedule=True)
            elif Folder(path).revision() != each.present["revision"]:  # with no host, a schedule cannot fire
                raise Blocked(notice("guard.changed", conversation=conversation(each.session_id)))
        if each.target and (target := batch.mover.path(each.target)) != found.get(each.session_id):
            if disk.is_link(target) or disk.is_link(target.parent):
                raise Blocked(notice("guard.behind_link", path=target))
            is_taken = target.exists() and Folder(target).files
            if is_taken and not paths.is_same(target, found.get(each.session_id, batch.home)):
                raise Blocked(notice("change.exists", path=target))
    if len(_encodings_in(batch.home)) > 1:  # the last of one encoding could leave, but not arrive again
        raise Blocked(notice("move.mixed_encodings"))
    return found


def _encodings_in(home: Path) -> set[bool]:
    logs = (home / layout.SESSIONS).glob("*/*/session*")
    return {layout.is_zstd(log.name) for log in logs if layout.log_version(log.name) is not None}


def swap(
    action: str,
    item: Item,
    replacements: Sequence[Replacement],
    edits: Sequence[IndexEdit],
    tags: Sequence[TagEdit],
    batch: HomeBatch,
) -> None:
    op, present = new_op(), _checked(batch, action, replacements)
    check_unlocked(present.values())
    leaving, arriving, caches, swaps = [], [], [], []
    for number, each in enumerate(replacements):
        old = present.get(each.session_id)
        if old:
            leaving.append(Move(batch.relative(old), _kept(batch, batch.relative(old), each.session_id, op)))
        if each.target:
            arriving.append(Move(_prepared(batch, each, old, f"{batch.mover.scratch(op)}/{number}"), each.target))
        caches += _cache_moves(batch, op, each)
        after = _digest(batch.home / arriving[-1].source) if each.target else None
        path, before = (batch.relative(old), _digest(old)) if old else (None, None)
        swaps.append(Swap(each.session_id, path, before, after))
    if action == MOVE:
        caches += _legacy_cache_moves(batch, op, arriving)
    batch.guards.refresh(afresh=True)  # copying takes a while, and a host may have started or written meanwhile
    with locked(present.values()):
        _checked(batch, action, replacements)
        moves = [*leaving, *caches, *arriving]
        batch.operations.perform(
            op, action, item.key, bytes=item.bytes, moves=moves, edits=list(edits), tags=list(tags), swaps=swaps
        )
    for project in {path.parent for path in present.values()} if action == MOVE else ():
        with suppress(OSError):  # it still holds something
            fs.remove_empty(project)


def _kept(batch: HomeBatch, path: str, session_id: str, name: str) -> str:
    return batch.mover.near(path, places.original_path(session_id, name))


def _prepared(batch: HomeBatch, each: Replacement, old: Path | None, scratch: str) -> str:
    if isinstance(each.content, str):
        return _kept(batch, layout.SESSIONS, each.session_id, each.content)
    each.content(old, batch.home / scratch)
    sync_tree(batch.home / scratch)
    return scratch


def _digest(path: Path) -> str:
    """Of a directory's content, so that it holds in a copy of the home too."""
    names = sorted(name for name in Folder(path).files if not layout.is_desktop_litter(name))
    hashes = (f"{name}:{'link' if disk.is_link(path / name) else file_hash(path / name)}" for name in names)
    return hashlib.sha256(os.fsencode("\n".join(hashes))).hexdigest()


def _cache_moves(batch: HomeBatch, op: str, each: Replacement) -> list[Move]:
    """A log that comes back gets the cache that it had then."""
    if not storages.CACHE_NAME.fullmatch(name := f"{each.session_id}.json"):
        return []
    cache = f"{layout.CACHES}/{name}"
    leaving = [Move(cache, _kept(batch, cache, each.session_id, f"{op}.json"))] * disk.exists(batch.home / cache)
    if isinstance(each.content, str):
        earlier = _kept(batch, cache, each.session_id, f"{each.content}.json")
        return [*leaving, Move(earlier, cache)] if disk.exists(batch.home / earlier) else leaving
    if not leaving or not (content := each.cache(batch.home / cache)):
        return []
    return [*leaving, _staged(batch, op, cache, content)]


def _legacy_cache_moves(batch: HomeBatch, op: str, arriving: list[Move]) -> list[Move]:
    """It holds other sessions' text too, which a purge must reach. So no copy is kept, and `undo` edits it again."""
    if not (content := disk.content_of(batch.home / layout.LEGACY_CACHE)):
        return []
    headers = filter(None, (folder_header(batch.home / move.source) for move in arriving))
    if not (moved := moved_records(content, {header.id: header.cwd for header in headers})):
        return []
    return [*batch.mover.doomed(op, [layout.LEGACY_CACHE]), _staged(batch, op, layout.LEGACY_CACHE, moved)]


def _staged(batch: HomeBatch, op: str, target: str, content: bytes) -> Move:
    staged = f"{batch.mover.near(target, places.SCRATCH)}/{op}/{target}"
    fs.write_new(batch.home / staged, [content])
    fs.sync_directory((batch.home / staged).parent)
    return Move(staged, target)


def _swap_back(undoing: Undoing, intent: Intent) -> Iterator[Proposal]:
    found = {each.session_id: undoing.find(each.session_id, "present") for each in intent.swaps}
    members = [session for session in found.values() if session]
    item = undoing.sessions.item(intent.key, members) if members else undoing.item_of(intent)
    if intent.action == MOVE:
        item = as_folder(item, intent.key.partition("folder:")[2], members)
    try:
        for each in intent.swaps:
            _check_as_left(undoing, intent.op, each, found[each.session_id])
    except Blocked as obstacle:
        yield blocked(item, obstacle.notice)
        return
    replacements = [Replacement(s.session_id, found[s.session_id], s.path, intent.op) for s in intent.swaps]
    edits = [
        IndexEdit(_OPPOSITES[edit.verb], edit.session_id, edit.place, edit.workspace)  # type: ignore[arg-type]
        for edit in reversed(intent.edits)
    ]
    yield Proposal(
        item.saying(notice("move.goes_back")),
        partial(swap, intent.action, item, replacements, edits, []),
        partial(check_can_swap, intent.action, replacements),
    )


def as_folder(item: Item, path: str, members: list[Row]) -> Item:
    subagents = sum(member["kind"] == "subagent" for member in members)
    return item.saying(None, subagents=subagents, workspace=None).of_kind("folder", notice("move.folder", path=path))


def _check_as_left(undoing: Undoing, op: str, swapped: Swap, session: Row | None) -> None:
    named = conversation(swapped.session_id)
    if (session and _digest(paths.on_disk(undoing.home, session["path"]))) != swapped.after:
        raise Blocked(notice("move.changed_since" if session else "move.not_present", conversation=named))
    kept = (paths.on_disk(undoing.home, p) for p in places.both_places(places.original_path(swapped.session_id, op)))
    if swapped.before and not any(disk.exists(path) and _digest(path) == swapped.before for path in kept):
        raise Blocked(notice("move.original_gone", conversation=named))


SWAP_BACK = Reverse(_swap_back, always("reversible"))

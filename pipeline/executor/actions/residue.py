"""Collects what sessions that exist nowhere have left behind."""

import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import msgspec
from duckdb import DuckDBPyConnection

from ...catalog.gaps import vouched_locations, warn_of_unfollowed_links
from ...catalog.query import Row
from ...catalog.residue import find_residue
from ...catalog.settings import key_prefix
from ...dsh import disk, layout, spill
from ...dsh.folder import Folder
from ...dsh.plugins import side_chats
from ...dsh.workspace import IndexEdit
from ...journal import places
from ...journal.records import Intent, Move
from ...notices import notice
from ...scan.scope import EVERYTHING
from ..disk import fs
from ..disk.moves import is_behind_link
from ..disk.operations import new_op
from ..guards.checks import QUIET_SECONDS, locked
from ..plans import AlreadyDone, Blocked, Effect, Item, amount
from ..requests import CollectResidue, Disposal
from ..steps.action import Action, Reverse, always
from ..steps.batch import HomeBatch, Proposal
from ..steps.deleter import Deleter
from ..steps.groups import Sessions, already_done, blocked
from ..steps.undoing import GONE, Undoing, cannot_come_back

_REMOVED_AT_ONCE = ("index_id", "store_entry", "empty_project", "spill")  # these cannot be set aside
_NEEDS_NO_HOST = {
    "index_id": notice("collect.stores"),
    "store_entry": notice("collect.stores"),
    "side_chat": notice("collect.side_chats"),
}


def _propose(connection: DuckDBPyConnection, request: CollectResidue) -> list[Proposal]:
    sessions, proposals = Sessions(connection), []
    prefix, vouched = key_prefix(request.source), vouched_locations(connection, request.source, request.vouch)
    for row in find_residue(connection, request.source, request.grace, vouched):
        if row["keep_reason"]:
            continue
        item = Item(
            key=row["key"],
            source=request.source,
            bytes=row["bytes"],
            revisions={"bytes": str(row["bytes"])},
            effect="destructive" if row["kind"] in _REMOVED_AT_ONCE else None,
        ).of_kind(row["kind"])
        owned = sessions.by_key.get(f"{prefix}{row['session_id']}") if row["kind"] == "side_chat" else None
        if owned and owned["state"] == "present":
            key, group = owned["session_key"], sessions.item(owned["session_key"])
            item = msgspec.structs.replace(
                item,
                bytes=item.bytes + group.bytes,
                subagents=group.subagents,
                revisions=item.revisions | group.revisions,
            )
            deleter = Deleter(sessions, Disposal(permanent=request.permanent), [key])
            collect = partial(_side_chat, row, request, (deleter, key))
        elif row["kind"] == "side_chat":
            collect = partial(_side_chat, row, request, None)
        else:
            collect = partial(_HANDLERS[row["kind"]], row, request)
        proposals.append(Proposal(item, partial(_unless_gone, row, collect), partial(_check, row)))
    return proposals


def _unless_gone(row: Row, collect: Callable[[HomeBatch], None], batch: HomeBatch) -> AlreadyDone | None:
    if row["path"] and not disk.exists(batch.home / row["path"]):
        return AlreadyDone(notice("change.not_there"))
    collect(batch)
    return None


def _disposal(op: str, path: str, request: CollectResidue, batch: HomeBatch) -> list[Move]:
    if request.permanent:
        return [Move(path, f"{batch.mover.near(path, places.DOOMED)}/{op}/residue")]
    return [Move(path, f"{batch.mover.near(path, places.ASIDE_RESIDUE)}/{op}/{path}")]


def _check(row: Row, batch: HomeBatch) -> None:
    """What a dry run can tell without taking a lock."""
    if reason := _NEEDS_NO_HOST.get(row["kind"]):
        batch.guards.check_no_host(reason)
    elif row["kind"] != "spill" and disk.exists(batch.home / row["path"]):
        _checked_path(row, batch)


def _checked_path(row: Row, batch: HomeBatch) -> Path:
    path: Path = batch.home / row["path"]
    if is_behind_link(batch.home, row["path"]):
        raise Blocked(notice("guard.behind_link", path=path))
    if batch.guards.host and time.time() - path.lstat().st_mtime < QUIET_SECONDS:
        raise Blocked(notice("collect.being_created"))
    return path


def _remove(row: Row, request: CollectResidue, batch: HomeBatch) -> None:
    op = new_op()
    batch.operations.perform(
        op, "gc-residue", row["key"], bytes=row["bytes"], moves=_disposal(op, row["path"], request, batch)
    )


def _check_absent(row: Row, batch: HomeBatch) -> None:
    if batch.guards.is_present(row["session_id"]):
        raise Blocked(notice("collect.session_exists"))


def _cache(row: Row, request: CollectResidue, batch: HomeBatch) -> None:
    _checked_path(row, batch)
    _check_absent(row, batch)
    _remove(row, request, batch)


def _temporary(row: Row, request: CollectResidue, batch: HomeBatch) -> None:
    path = _checked_path(row, batch)
    with locked([path.parent] if row["path"].startswith(f"{layout.SESSIONS}/") else []):
        if time.time() - path.lstat().st_mtime < request.grace:
            raise Blocked(notice("change.changed"))
        _remove(row, request, batch)


def _empty_session(row: Row, request: CollectResidue, batch: HomeBatch) -> None:
    path = _checked_path(row, batch)
    with locked([path]):
        if not all(map(layout.is_desktop_litter, Folder(path).files)):
            raise Blocked(notice("collect.not_empty"))
        _remove(row, request, batch)


def _empty_project(row: Row, _: CollectResidue, batch: HomeBatch) -> None:
    path = _checked_path(row, batch)
    if disk.names_in(path):
        raise Blocked(notice("collect.not_empty"))
    batch.operations.perform(new_op(), "gc-residue", row["key"], partial(fs.remove_empty, path))


def _index_entry(row: Row, _: CollectResidue, batch: HomeBatch) -> None:
    batch.guards.check_no_host(_NEEDS_NO_HOST[row["kind"]])
    _check_absent(row, batch)
    batch.guards.check_unprotected([row["session_id"]])
    edit = IndexEdit("forget" if row["kind"] == "index_id" else "purge", row["session_id"])
    batch.operations.perform(new_op(), "gc-residue", row["key"], edits=[edit])


def _spill(row: Row, _: CollectResidue, batch: HomeBatch) -> None:
    """Its session is already purged, and the temporary directory may be on another disk, so it is not set aside."""
    _check_absent(row, batch)
    if (folder := Path(row["path"])) not in spill.own_spill_folders(row["session_id"]):
        raise Blocked(notice("collect.other_user"))
    batch.operations.perform(new_op(), "gc-residue", row["key"], partial(fs.remove, folder), bytes=row["bytes"])


def _side_chat(row: Row, request: CollectResidue, session: tuple[Deleter, str] | None, batch: HomeBatch) -> None:
    batch.guards.check_no_host(_NEEDS_NO_HOST["side_chat"])
    path = _checked_path(row, batch)
    chat = side_chats.read_side_chat(batch.home, path.name)
    if chat.status == "unknown" or chat.session_id != row["session_id"] or (chat.session_id and not chat.is_proven):
        raise Blocked(notice("collect.unproven"))
    if session is None:
        _remove(row, request, batch)
    else:
        deleter, key, op = *session, new_op()
        deleter.delete(key, batch, op, along=_disposal(op, row["path"], request, batch))


_HANDLERS = {
    "cache": _cache,
    "temporary": _temporary,
    "empty_session": _empty_session,
    "empty_project": _empty_project,
    "index_id": _index_entry,
    "store_entry": _index_entry,
    "spill": _spill,
}


def moves_aside(intent: Intent) -> list[Move]:
    return [move for move in intent.moves if places.is_below(move.target, places.ASIDE_RESIDUE)]


def effect_of_removal(intent: Intent) -> Effect:
    is_any_kept = any(not places.is_below(move.target, places.DOOMED) for move in intent.moves)
    return "reversible" if is_any_kept else "destructive"


def _reverse(undoing: Undoing, intent: Intent) -> Iterator[Proposal]:
    if aside := moves_aside(intent):
        yield propose_putting_back(undoing, intent.key, aside[0], intent.bytes)
    else:
        yield from cannot_come_back(undoing, intent)


def propose_putting_back(undoing: Undoing, key: str, move: Move, size: int) -> Proposal:
    item = Item(key=key, source=undoing.source, bytes=size, effect="lossless").of_kind("residue")
    item = item.saying(notice("undo.put_back"))
    if disk.exists(undoing.home / move.source):
        return already_done(item, notice("undo.back_or_new"))
    if not disk.exists(undoing.home / move.target):
        return blocked(item, GONE)
    return Proposal(item, partial(_put_back, key, move))


def _put_back(key: str, move: Move, batch: HomeBatch) -> None:
    folder = move.source.rpartition("/")[0]
    is_in_session = places.is_session_path(folder)
    if is_behind_link(batch.home, move.source):
        raise Blocked(notice("guard.behind_link", path=batch.home / move.source))
    if is_in_session and not batch.mover.path(folder).is_dir():  # a new directory there would stop its restore
        raise Blocked(notice("undo.session_gone", path=folder))
    op, emptied = new_op(), move.target.removesuffix(f"/{move.source}")
    with locked([batch.mover.path(folder)] if is_in_session else []):
        moves = [Move(move.target, move.source), *batch.mover.doomed(op, [emptied])]
        batch.operations.perform(op, "put-back", key, moves=moves)


ACTION = Action(
    request=CollectResidue,
    title=lambda request, items: notice("plan.destroy" if request.permanent else "plan.set_aside", what=amount(items)),
    scope=always(EVERYTHING),
    propose=_propose,
    effect=lambda request: "destructive" if request.permanent else "reversible",
    reverses={"gc-residue": Reverse(_reverse, effect_of_removal)},
    remarks=lambda connection, request, _, job: warn_of_unfollowed_links(connection, request.source, job),
    vouched=lambda request: request.vouch,
)

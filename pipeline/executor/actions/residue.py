"""Collects what sessions that exist nowhere have left behind."""

import time
from functools import partial
from pathlib import Path

import msgspec
from duckdb import DuckDBPyConnection

from ...catalog.gaps import vouched_locations
from ...catalog.query import Row
from ...catalog.residue import find_residue
from ...catalog.settings import key_prefix
from ...dsh import disk, layout, side_chats, spill
from ...dsh.folder import Folder
from ...dsh.journal import Move
from ...dsh.workspace import IndexEdit
from .. import fs
from ..groups import Sessions
from ..guards import QUIET_SECONDS, locked
from ..moves import is_behind_link
from ..operations import new_op
from ..plans import AlreadyDone, Blocked, Item
from ..requests import CollectResidue, Disposal
from ..workbench import Proposal, Workbench
from .delete import Deleter

_NEEDS_NO_HOST = {
    "index_id": "its stores are edited",
    "store_entry": "its stores are edited",
    "side_chat": "side chats, which may still be open, are collected",
}


def propose(connection: DuckDBPyConnection, request: CollectResidue) -> list[Proposal]:
    sessions, proposals = Sessions(connection), []
    prefix, vouched = key_prefix(request.source), vouched_locations(connection, request.source, request.vouch)
    for row in find_residue(connection, request.source, request.grace, vouched):
        if row["keep_reason"]:
            continue
        item = Item(
            key=row["key"],
            source=request.source,
            title=row["kind"],
            bytes=row["bytes"],
            revisions={"bytes": str(row["bytes"])},
        )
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
            proposals.append(Proposal(item, partial(_side_chat, row, request, (deleter, key)), partial(_check, row)))
        elif row["kind"] == "side_chat":
            proposals.append(Proposal(item, partial(_side_chat, row, request, None), partial(_check, row)))
        else:
            proposals.append(Proposal(item, partial(_HANDLERS[row["kind"]], row, request), partial(_check, row)))
    return proposals


def _disposal(op: str, path: str, request: CollectResidue, work: Workbench) -> list[Move]:
    if request.permanent:
        return [Move(path, f"{work.mover.near(path, layout.DOOMED)}/{op}/residue")]
    return [Move(path, f"{work.mover.near(path, layout.ASIDE_RESIDUE)}/{op}/{path}")]


def _check(row: Row, work: Workbench) -> None:
    """What a dry run can tell without taking a lock."""
    if reason := _NEEDS_NO_HOST.get(row["kind"]):
        work.guards.check_no_host(reason)
    elif row["kind"] != "spill":
        _existing(row, work)


def _existing(row: Row, work: Workbench) -> Path:
    path: Path = work.home / row["path"]
    if not disk.exists(path):
        raise AlreadyDone("it is no longer there")
    if is_behind_link(work.home, row["path"]):
        raise Blocked(f"{path} is behind a link")
    if work.guards.host and time.time() - path.lstat().st_mtime < QUIET_SECONDS:
        raise Blocked("it changed in the last hour, and a running host may be creating its session")
    return path


def _remove(row: Row, request: CollectResidue, work: Workbench) -> None:
    op = new_op()
    work.operations.perform(
        op, "gc-residue", row["key"], bytes=row["bytes"], moves=_disposal(op, row["path"], request, work)
    )


def _check_absent(row: Row, work: Workbench) -> None:
    if work.guards.is_present(row["session_id"]):
        raise Blocked("its session exists again")


def _cache(row: Row, request: CollectResidue, work: Workbench) -> None:
    _existing(row, work)
    _check_absent(row, work)
    _remove(row, request, work)


def _temporary(row: Row, request: CollectResidue, work: Workbench) -> None:
    path = _existing(row, work)
    with locked([path.parent] if row["path"].startswith(f"{layout.SESSIONS}/") else []):
        if time.time() - path.lstat().st_mtime < request.grace:
            raise Blocked("it changed since the plan was made")
        _remove(row, request, work)


def _empty_session(row: Row, request: CollectResidue, work: Workbench) -> None:
    path = _existing(row, work)
    with locked([path]):
        if not all(map(layout.is_desktop_litter, Folder(path).files)):
            raise Blocked("it is no longer empty")
        _remove(row, request, work)


def _empty_project(row: Row, _: CollectResidue, work: Workbench) -> None:
    path = _existing(row, work)
    if disk.names_in(path):
        raise Blocked("it is no longer empty")
    work.operations.perform(new_op(), "gc-residue", row["key"], partial(fs.remove_empty, path))


def _index_entry(row: Row, _: CollectResidue, work: Workbench) -> None:
    work.guards.check_no_host(_NEEDS_NO_HOST[row["kind"]])
    _check_absent(row, work)
    work.guards.check_unpinned([row["session_id"]])
    edit = IndexEdit("forget" if row["kind"] == "index_id" else "purge", row["session_id"])
    work.operations.perform(new_op(), "gc-residue", row["key"], edits=[edit])


def _spill(row: Row, _: CollectResidue, work: Workbench) -> None:
    """Its session is already purged, and the temporary directory may be on another disk, so it is not set aside."""
    _check_absent(row, work)
    if (folder := Path(row["path"])) not in spill.own_spill_folders(row["session_id"]):
        raise Blocked("it is not in this user's temporary directory")
    work.operations.perform(new_op(), "gc-residue", row["key"], partial(fs.remove, folder), bytes=row["bytes"])


def _side_chat(row: Row, request: CollectResidue, session: tuple[Deleter, str] | None, work: Workbench) -> None:
    work.guards.check_no_host(_NEEDS_NO_HOST["side_chat"])
    path = _existing(row, work)
    chat = side_chats.read_side_chat(work.home, path.name)
    if chat.status == "unknown" or chat.session_id != row["session_id"] or (chat.session_id and not chat.is_proven):
        raise Blocked("nothing proves any longer that the side chat owns its session")
    if session is None:
        _remove(row, request, work)
    else:
        deleter, key, op = *session, new_op()
        deleter.delete(key, work, op, along=_disposal(op, row["path"], request, work))


_HANDLERS = {
    "cache": _cache,
    "temporary": _temporary,
    "empty_session": _empty_session,
    "empty_project": _empty_project,
    "index_id": _index_entry,
    "store_entry": _index_entry,
    "spill": _spill,
}

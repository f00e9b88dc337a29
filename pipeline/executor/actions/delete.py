"""Takes groups out of `sessions/`: to the trash, or for good."""

import os
import uuid
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from functools import cache, partial
from pathlib import Path

import msgspec
from duckdb import DuckDBPyConnection

from ...catalog.filters import FILTERED_RETENTION
from ...catalog.query import Row, column, require_source
from ...dsh import layout
from ...dsh.folder import Folder
from ...dsh.journal import Move, Trashed
from ...dsh.storages import BACKUP_MANIFEST, BackupManifest
from ...dsh.workspace import IndexEdit, Place
from ...units import DAY
from .. import fs
from ..copies import copy_verified
from ..groups import Sessions, settled
from ..guards import locked
from ..operations import SCRATCH, doomed, new_op
from ..plans import AlreadyDone, Blocked
from ..requests import CollectSubagents, Delete, Disposal, Prune
from ..workbench import Proposal, Workbench
from .purge import Remains


def propose_named(connection: DuckDBPyConnection, request: Delete) -> list[Proposal]:
    sessions = Sessions(connection)
    keys, proposals = sessions.resolve(request)
    deleter = Deleter(sessions, request.disposal, keys)
    for key in sessions.outermost(keys):
        session = sessions.by_key[key]
        if session["state"] == "present":
            proposals.append(deleter.propose(key))
        elif session["state"] == "missing":
            proposals.append(Proposal(sessions.item(key), partial(_forget, session)))
        elif request.disposal.permanent:
            proposals.append(settled(key, "blocked", "it is in the trash; `dshdb trash purge` removes it for good"))
        else:
            proposals.append(settled(key, "already_done", "it is in the trash"))
    return proposals


def propose_old(connection: DuckDBPyConnection, request: Prune) -> list[Proposal]:
    require_source(connection, request.filters.in_source)
    rule = {"keep": request.keep, "days": request.older_than / DAY, "with_kept": False}
    return _propose_all(
        connection, column(connection, FILTERED_RETENTION, **rule, **request.filters.parameters()), request.disposal
    )


def propose_orphans(connection: DuckDBPyConnection, request: CollectSubagents) -> list[Proposal]:
    keys = column(connection, "from orphan_subagents(in_source := $source)", source=request.source)
    return _propose_all(connection, keys, request.disposal)


def _propose_all(connection: DuckDBPyConnection, keys: list[str], disposal: Disposal) -> list[Proposal]:
    return list(map(Deleter(Sessions(connection), disposal, keys).propose, keys))


def _forget(session: Row, work: Workbench) -> None:
    work.guards.check_unpinned([session["session_id"]])
    work.operations.perform(
        new_op(), "delete", session["session_key"], edits=[IndexEdit("forget", session["session_id"])]
    )
    raise AlreadyDone("it has no directory; its id is dropped from the index")


class Deleter:
    def __init__(self, sessions: Sessions, disposal: Disposal, keys: list[str]) -> None:
        self._sessions, self._disposal = sessions, disposal
        self._remains = Remains(sessions, keys, disposal.collecting) if disposal.permanent else None
        self._stamp = cache(_unused_stamp)

    def propose(self, key: str) -> Proposal:
        item = self._sessions.item(key)
        for session in (*self._sessions.group(key), *self._sessions.ancestors(key)):
            if session["is_pinned"]:
                return Proposal(
                    msgspec.structs.replace(item, outcome="blocked", reason=f"{session['session_id']} is pinned")
                )
        return Proposal(item, partial(self.delete, key))

    def delete(self, key: str, work: Workbench, op: str | None = None, along: Sequence[Move] = ()) -> None:
        """`along` are further renames that must share the group's fate."""
        members, ancestors, guards = self._sessions.group(key), self._sessions.ancestors(key), work.guards
        ids = [member["session_id"] for member in members]
        guarded = ids + [ancestor["session_id"] for ancestor in ancestors]
        paths = [guards.listing.locate(session_id) for session_id in guarded]

        def check_unclaimed() -> None:
            guards.check_unpinned(guarded)
            guards.listing.refresh()
            if guards.listing.has_new_subagent(ids):
                raise Blocked("its group changed since the plan was made: it has a new subagent")

        with locked(paths):
            folders = [guards.check_idle(member, path) for member, path in zip(members, paths, strict=False)]
            check_unclaimed()
            op, sources = op or new_op(), [work.relative(path) for path in paths[: len(ids)]]
            places = {session_id: guards.index().place(session_id) for session_id in ids}
            moves = [_write_backup(work, op, folders, places)] if self._disposal.backup else []
            if self._remains:
                moves += doomed(op, sources)
                facts = self._remains.of(key)
            else:
                entries = [f"{self._stamp(work.home)}-{path.name}" for path in paths]
                moves += [
                    Move(source, f"{layout.TRASH}/{entry}") for source, entry in zip(sources, entries, strict=False)
                ]
                facts = {
                    "trashed": [
                        Trashed(entry, path.parent.name, places[i])
                        for i, entry, path in zip(ids, entries, paths, strict=False)
                    ],
                    "edits": [IndexEdit("forget", session_id) for session_id in ids],
                }

            def check_again() -> None:
                # The host can pin despite our lock, and an old host writes without one.
                check_unclaimed()
                for member, move in zip(members, moves[-len(ids) :], strict=True):
                    if Folder(work.home / move.target).revision() != member["revision"]:
                        raise Blocked(f"{member['session_id']} changed while it was being moved")

            size = sum(member["bytes"] for member in members)
            work.operations.perform(op, "delete", key, check_again, bytes=size, moves=[*moves, *along], **facts)


def _unused_stamp(home: Path) -> str:
    """A group is known by the stamp its entries share, so no two batches may share one."""
    used = (
        {name.partition("-")[0] for name in os.listdir(home / layout.TRASH)}
        if (home / layout.TRASH).is_dir()
        else set()
    )
    moment = datetime.now(UTC)
    while (stamp := f"{moment:%Y%m%dT%H%M%SZ}") in used:
        moment += timedelta(seconds=1)
    return stamp


def _write_backup(work: Workbench, op: str, folders: list[Folder], places: dict[str, Place]) -> Move:
    """In dsh-chat-prune's layout, with the subagents beside their parent."""
    now = datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
    built, head = work.home / SCRATCH / op, Path(folders[0].path)
    for folder in folders:
        copy_verified(folder, built / Path(folder.path).name)
    stamp = f"{now.replace(':', '-').replace('.', '-')}-{uuid.uuid4()}"
    manifest = BackupManifest(
        session_id=next(iter(places)),
        deleted_at=now,
        original_path=str(head),
        workspace_slug=head.parent.name,
        files=sorted({name.partition("/")[0] for name in folders[0].files if ".tmp-" not in name}),
        restore_hint=f"dshdb trash restore backup:{stamp}",
        places=places,
    )
    fs.write_new(built / BACKUP_MANIFEST, [msgspec.json.format(msgspec.json.encode(manifest), indent=2), b"\n"])
    fs.sync_directory(built)
    return Move(f"{SCRATCH}/{op}", f"{layout.BACKUPS}/{stamp}")

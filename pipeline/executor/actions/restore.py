"""Brings groups back from the trash, or from a backup."""

import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import TypeGuard

from duckdb import DuckDBPyConnection

from ...catalog.query import Names, Row, column
from ...catalog.settings import key_prefix
from ...dsh import disk, layout, storages
from ...dsh.folder import Folder
from ...dsh.log.header import folder_header
from ...dsh.plugins.backups import BACKUP_MANIFEST, BackupManifest
from ...dsh.workspace import IndexEdit, Place
from ...journal import places
from ...journal.order import place_on_return
from ...journal.records import Intent, Move, TagEdit
from ...journal.tags import checked_tag
from ...journal.trash import trashed_from
from ...notices import conversation, notice
from ...scan.scope import LOGS
from ..disk.copies import copy_verified
from ..disk.operations import new_op
from ..guards.checks import check_unlocked, locked
from ..plans import Blocked, Item
from ..requests import Restore
from ..steps.action import Action, Reverse, always, titled
from ..steps.backups import backups_by_key
from ..steps.batch import HomeBatch, Proposal
from ..steps.groups import Sessions, already_done, blocked, decided
from ..steps.undoing import Undoing
from .purge import trash_folder

_RESTORED = "select key from history where action = 'restore' and outcome = 'done'"


def _propose(connection: DuckDBPyConnection, request: Restore) -> list[Proposal]:
    sessions, names = Sessions(connection), Names(connection, ["trashed"], notice("trash.entry_or_backup"))
    backups = backups_by_key(connection)
    # A session's id means its trash entry if it has one, and its backup otherwise.
    in_trash = {
        key_prefix(row["source"]) + row["session_id"] for row in sessions.by_key.values() if row["state"] == "trashed"
    }
    for key, members in backups.items():
        folder = f"{layout.BACKUPS}/{_stamp(members)}"
        ids = {key_prefix(row["source"]) + row["session_id"] for row in members} - in_trash - sessions.by_key.keys()
        for alias in (_stamp(members), folder, f"{folder}/", str(Path(members[0]["home"], folder)), *ids):
            names.add(key, alias)
    # A restore that was interrupted is run again with the same keys, some of which have left the trash.
    back = {key for key, row in sessions.by_key.items() if row["state"] == "present"}
    back.update(column(connection, _RESTORED))
    present = [name for name in request.keys if name in back and not names.matches(name, True)]
    keys, proposals = sessions.resolve(
        Restore(tuple(name for name in request.keys if name not in present), request.whole_keys), names
    )
    proposals += [decided(name, "already_done", notice("trash.not_in_trash")) for name in present]
    for key in sessions.outermost(keys):
        proposals.append(propose_backup(key, backups[key]) if key in backups else propose_trashed(sessions, key))
    return proposals


def propose_trashed(sessions: Sessions, key: str) -> Proposal:
    item, group = sessions.item(key), sessions.group(key)
    return Proposal(item, partial(_from_trash, item, group), partial(_check_way_back, group))


def propose_backup(key: str, members: list[Row]) -> Proposal:
    item = Item(
        key=key,
        source=members[0]["source"],
        subagents=len(members) - 1,
        bytes=sum(row["bytes"] for row in members),
        revisions={row["session_id"]: row["revision"] for row in members},
    )
    return Proposal(item, partial(_from_backup, item, members), partial(_check_backup, members))


def _stamp(backup: list[Row]) -> str:
    return Path(backup[0]["path"]).parent.name


def _destination(folder: Path, session_id: str, noted_project: str | None) -> str:
    """For what another program removed: the host wants a session where its header says."""
    header = folder_header(folder)
    if header and places.trash_name(header.id) == folder.name.partition("-")[2]:
        session_id = header.id  # a very long id is cut short in the entry's name
    if header and (conflict := header.conflict_with(Folder(folder).log or "", session_id)):
        raise Blocked(notice("trash.breaks_list", conversation=conversation(session_id), conflict=conflict))
    # A working directory that is not valid text cannot be read back exactly, so it would give another name.
    is_header_exact = header and not (noted_project and "\ufffd" in (header.cwd or ""))
    project = layout.project_key(header.cwd) if header and is_header_exact else noted_project
    if not project or not layout.PROJECT.fullmatch(project):
        raise Blocked(notice("trash.no_project", conversation=conversation(session_id), path=folder))
    return f"{layout.SESSIONS}/{project}/{layout.escape_id(session_id)}"


def _is_directory_of(path: str | None, session_id: str) -> TypeGuard[str]:
    return path is not None and places.is_session_path(path) and layout.unescape_id(path.split("/")[2]) == session_id


def _ways_back(members: list[Row], batch: HomeBatch) -> tuple[list[Move], list[IndexEdit]]:
    moves, edits = [], []
    for member in members:
        path, session_id = trash_folder(batch, member), member["session_id"]
        project, place = trashed_from(batch.home, batch.journal.state, path.name)
        target = batch.journal.state.origin_of(member["path"])
        if not _is_directory_of(target, session_id):
            target = _destination(path, session_id, project or member["project_dir"])
            session_id = layout.unescape_id(target.rpartition("/")[2])
            if place and place.archived is None:  # early versions of dsh-session-delete archived what they deleted
                edits.append(IndexEdit("unarchive", session_id))
        moves.append(Move(member["path"], target))
        place = place_on_return(place or Place(), batch.journal.state, batch.guards.is_present)
        edits.append(IndexEdit("place", session_id, place))
    return moves, edits


def _check_way_back(members: list[Row], batch: HomeBatch) -> None:
    moves, _ = _ways_back(members, batch)
    batch.mover.check_room(moves)
    check_unlocked(batch.home / move.target for move in moves)


def _from_trash(item: Item, members: list[Row], batch: HomeBatch) -> None:
    op, (moves, edits) = new_op(), _ways_back(members, batch)
    # Locked so that the host cannot open one before all are back. On Windows, a lock does not move with its directory.
    targets = [move.target for move in moves] if sys.platform == "win32" else []
    with locked(batch.home / path for path in (*(move.source for move in moves), *targets)):
        if far := [move for move in moves if not batch.mover.is_on_one_disk(move.source, layout.SESSIONS)]:
            batch.mover.check_room(moves)
            # The sessions have moved to another disk since, so these entries are copied, and then removed.
            copies = {move: f"{batch.mover.scratch(op)}/{number}" for number, move in enumerate(far)}
            for move, copy in copies.items():
                copy_verified(Folder(batch.home / move.source), batch.home / copy)
            moves = [Move(copies.get(move, move.source), move.target) for move in moves]
            moves += batch.mover.doomed(op, [move.source for move in far])
        batch.operations.add_sessions(op, "restore", item, moves, edits, tags=[])  # the trash kept them


def _from_backup(item: Item, members: list[Row], batch: HomeBatch) -> None:
    """The backup itself stays."""
    op, moves, edits = new_op(), [], []
    backup = batch.home / layout.BACKUPS / _stamp(members)
    manifest = storages.read_optional(backup / BACKUP_MANIFEST, BackupManifest)
    for member in members:
        session_id, path = member["session_id"], batch.mover.path(member["path"])
        if (folder := Folder(path)).revision() != member["revision"]:
            raise Blocked(notice("guard.changed", conversation=conversation(session_id)))
        target = manifest.folders.get(session_id) if manifest else None
        if not _is_directory_of(target, session_id):
            target = _destination(path, session_id, manifest.workspace_slug if manifest else None)
        moves.append(Move(f"{batch.mover.scratch(op)}/{path.name}", target))
        batch.guards.listing.check_vacant(session_id, folder.files)
        copy_verified(folder, batch.home / moves[-1].source)
        header = folder_header(path)
        noted_place = manifest.places.get(session_id) if manifest else None
        place = noted_place and place_on_return(noted_place, batch.journal.state, batch.guards.is_present)
        edits.append(
            IndexEdit("place", session_id, place or batch.guards.index().place_for(header.cwd if header else None))
        )
    noted = manifest.tags.items() if manifest else ()
    tags = [TagEdit("tag", session_id, checked_tag(tag)) for session_id, names in noted for tag in names]
    batch.operations.add_sessions(op, "restore", item, moves, edits, tags)


def _check_backup(members: list[Row], batch: HomeBatch) -> None:
    for member in members:
        batch.guards.listing.check_vacant(member["session_id"], disk.names_in(batch.mover.path(member["path"])))


def reverse_addition(undoing: Undoing, intent: Intent) -> Iterator[Proposal]:
    head = intent.edits[0].session_id
    if (session := undoing.find(head, "present")) is None:
        yield already_done(undoing.item(head), notice("guard.left_sessions"))
        return
    proposal = undoing.about(head, undoing.deleter.propose(session["session_key"]), notice("undo.trash"))
    group = undoing.sessions.group(session["session_key"])
    is_used = any(member["modified_ms"] is None or member["modified_ms"] > intent.at for member in group)
    if protection := undoing.sessions.protection_of(session["session_key"]):
        proposal = blocked(proposal.item, notice("undo.protected", protection=protection))
    yield (blocked(proposal.item, notice("undo.used_since")) if is_used else proposal)


ACTION = Action(
    request=Restore,
    title=titled("plan.restore"),
    scope=always(LOGS),
    propose=_propose,
    effect=always("reversible"),
    reverses={"restore": Reverse(reverse_addition, always("reversible"))},
)

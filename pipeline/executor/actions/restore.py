"""Brings groups back from the trash, or from a backup."""

from collections import defaultdict
from functools import partial
from pathlib import Path

from duckdb import DuckDBPyConnection

from ...catalog.query import Names, Row, rows
from ...catalog.settings import key_prefix
from ...dsh import layout, storages
from ...dsh.folder import Folder
from ...dsh.header import folder_header
from ...dsh.journal import Move
from ...dsh.workspace import IndexEdit, Place
from ..copies import copy_verified
from ..groups import Sessions, settled
from ..guards import locked
from ..operations import SCRATCH, new_op
from ..plans import Blocked, Item
from ..requests import Restore
from ..workbench import Proposal, Workbench
from .purge import trash_folder

_BACKUPS = "from shelved_sessions join sources using (source) where backup_key is not null order by backup_key, path"


def propose(connection: DuckDBPyConnection, request: Restore) -> list[Proposal]:
    sessions, names = Sessions(connection), Names(connection, ["trashed"], "trash entry or backup")
    backups = defaultdict(list)
    for row in rows(connection, _BACKUPS):
        backups[row["backup_key"]].append(row)
    # A session's id means its trash entry if it has one, and its backup otherwise.
    in_trash = {
        key_prefix(row["source"]) + row["session_id"] for row in sessions.by_key.values() if row["state"] == "trashed"
    }
    for key, members in backups.items():
        folder = f"{layout.BACKUPS}/{_stamp(members)}"
        ids = {key_prefix(row["source"]) + row["session_id"] for row in members} - in_trash - sessions.by_key.keys()
        for alias in (_stamp(members), folder, f"{folder}/", str(Path(members[0]["home"], folder)), *ids):
            names.add(key, alias)
    present = [
        name
        for name in request.keys
        if sessions.by_key.get(name, {}).get("state") == "present" and not names.matches(name, True)
    ]
    keys, proposals = sessions.resolve(
        Restore(tuple(name for name in request.keys if name not in present), request.whole_keys), names
    )
    proposals += [settled(name, "already_done", "it is not in the trash") for name in present]
    for key in sessions.outermost(keys):
        if members := backups.get(key, []):
            revisions = {row["session_id"]: row["revision"] for row in members}
            item = Item(
                key=key,
                source=members[0]["source"],
                subagents=len(members) - 1,
                bytes=sum(row["bytes"] for row in members),
                revisions=revisions,
            )
            proposals.append(Proposal(item, partial(_from_backup, item, members)))
        else:
            proposals.append(
                Proposal(sessions.item(key), partial(_from_trash, sessions.item(key), sessions.group(key)))
            )
    return proposals


def _stamp(backup: list[Row]) -> str:
    return Path(backup[0]["path"]).parent.name


def _destination(folder: Path, session_id: str, noted_project: str | None) -> str:
    """The host wants a session where its header says. The noted directory serves when there is no header."""
    header = folder_header(folder)
    if header and (conflict := header.conflict_with(Folder(folder).log or "", session_id)):
        raise Blocked(f"restoring {session_id} would break the host's session list: {conflict}")
    project = layout.project_key(header.cwd) if header else noted_project
    if not project or not layout.PROJECT.fullmatch(project):
        raise Blocked(f"nothing says which project directory {session_id} belongs in; move {folder} back by hand")
    return f"{layout.SESSIONS}/{project}/{layout.escape_id(session_id)}"


def _from_trash(item: Item, members: list[Row], work: Workbench) -> None:
    moves, edits, paths = [], [], [trash_folder(work, member) for member in members]
    for member, path in zip(members, paths, strict=True):
        project, place = storages.trashed_from(work.home, work.journal.state, path.name)
        moves.append(
            Move(work.relative(path), _destination(path, member["session_id"], project or member["project_dir"]))
        )
        edits.append(IndexEdit("place", member["session_id"], place or Place()))
    with locked(paths):  # so that the host cannot open one member before all are back
        work.operations.add_sessions(new_op(), "restore", item, moves, edits)


def _from_backup(item: Item, members: list[Row], work: Workbench) -> None:
    """The backup itself stays."""
    op, moves, edits = new_op(), [], []
    backup = work.home / layout.BACKUPS / _stamp(members)
    manifest = storages.read_optional(backup / storages.BACKUP_MANIFEST, storages.BackupManifest)
    for member in members:
        session_id = member["session_id"]
        path = backup / layout.escape_id(session_id)
        if (folder := Folder(path)).revision() != member["revision"]:
            raise Blocked(f"{path} changed since the plan was made")
        moves.append(
            Move(
                f"{SCRATCH}/{op}/{path.name}",
                _destination(path, session_id, manifest.workspace_slug if manifest else None),
            )
        )
        work.guards.listing.check_vacant(session_id, folder.files)
        copy_verified(folder, work.home / moves[-1].source)
        header = folder_header(path)
        place = (manifest and manifest.places.get(session_id)) or work.guards.index().place_for(
            header.cwd if header else None
        )
        edits.append(IndexEdit("place", session_id, place))
    work.operations.add_sessions(op, "restore", item, moves, edits)

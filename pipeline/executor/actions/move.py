"""Follows a project folder to another path. A half-made move breaks the host's list, so it is one item."""

import hashlib
import json
import os
from functools import partial
from pathlib import Path

import msgspec
from duckdb import DuckDBPyConnection

from ...catalog.query import Row, column, source_home
from ...catalog.settings import key_prefix
from ...dsh import disk, layout, paths
from ...dsh.cached_directories import moved_record
from ...dsh.log.frames import LogStream
from ...dsh.log.header import read_header, unsupported
from ...dsh.log.limits import NO_LIMITS, OverLimit
from ...dsh.log.working_directory import read_whereabouts, with_cwd
from ...dsh.workspace import Index, IndexEdit
from ...dsh.workspace_moves import planned_move
from ...errors import BadInput, NotFound
from ...job import Job
from ...notices import Notice, conversation, notice
from ...scan.scope import WHOLE_LOGS
from ..disk import fs
from ..plans import BadWrite, Blocked, Item
from ..requests import Move
from ..steps import swapping
from ..steps.action import Action, always
from ..steps.batch import HomeBatch, Proposal
from ..steps.cwd_map import is_windows_style, is_within, mapped_cwd, place_of
from ..steps.cwd_warnings import some_of
from ..steps.groups import Sessions, blocked
from ..steps.swapping import MOVE, Replacement

_LEFT_THEIR_DIRECTORY = """
    select distinct session_key from events where type in ('working-directory/change', 'workspace-root/change')
"""


class _Mapping:
    """Where each directory is now. It is spelt as its workspace is, since the host compares the two."""

    def __init__(self, request: Move, index: Index) -> None:
        self._old, self._new = request.old, request.new
        self._goes_down = is_within(self._new, self._old) and not is_within(self._old, self._new)
        self._spellings: dict[str, str] = {}
        for path in sorted((workspace.path for workspace in index.workspaces.values()), key=self.applies_to):
            self._spellings.setdefault(place_of(self(path)), self(path))

    def applies_to(self, cwd: str) -> bool:
        """Where NEW lies below OLD, what is already in it stays."""
        return is_within(cwd, self._old) and not (self._goes_down and is_within(cwd, self._new))

    def __call__(self, cwd: str) -> str:
        if not self.applies_to(cwd):
            return cwd
        moved = mapped_cwd(cwd, [(self._old, self._new)]) or cwd
        return self._spellings.get(place_of(moved), moved)


def _propose(connection: DuckDBPyConnection, request: Move) -> list[Proposal]:
    sessions, home = Sessions(connection), paths.on_disk(source_home(connection, request.source))
    index = Index.read(home)
    moved, wanderers = _Mapping(request, index), set(column(connection, _LEFT_THEIR_DIRECTORY))
    present = [row for row in sessions.by_key.values() if (row["source"], row["state"]) == (request.source, "present")]
    members = [
        row
        for row in sorted(present, key=lambda row: row["session_key"])
        if (row["cwd"] and moved(row["cwd"]) != row["cwd"])
        or (row["session_key"] in wanderers and _works_in_what_moves(home / row["path"], moved))
    ]
    edits = _workspace_edits(index, moved)
    if not members and not edits:
        directories = some_of({row["cwd"] for row in present if row["cwd"]})
        raise NotFound(notice("move.nothing_there", old=request.old, directories=directories))
    key = f"{key_prefix(request.source)}folder:{request.old}"
    item = sessions.item(key, members) if members else Item(key=key, source=request.source)
    item = swapping.as_folder(item, request.old, members)
    for obstacle in filter(None, (_obstacle(home, member) for member in members)):
        return [blocked(item, obstacle)]
    replacements = [_replacement(member, moved) for member in members]

    def perform(batch: HomeBatch) -> None:
        swapping.swap(MOVE, item, replacements, _workspace_edits(batch.guards.index(), moved), [], batch)

    merges = any(edit.workspace and edit.workspace.merges for edit in edits)
    summary = notice("move.merges" if merges else "move.follow", count=len(members) - item.subagents, new=request.new)
    return [Proposal(item.saying(summary), perform, partial(swapping.check_can_swap, MOVE, replacements))]


def _works_in_what_moves(folder: Path, moved: _Mapping) -> bool:
    if not (name := layout.newest_log(disk.names_in(folder))):
        return False
    with disk.open_to_read(folder / name) as log:
        return any(moved(cwd) != cwd for cwd in read_whereabouts(log, layout.is_zstd(name)).directories())


def _workspace_edits(index: Index, moved: _Mapping) -> list[IndexEdit]:
    """The shortest path goes first, since a longer one may be about to take its place."""
    edits = []
    for name, workspace in sorted(index.workspaces.items(), key=lambda entry: len(entry[1].path)):
        if index.text and (path := moved(workspace.path)) != workspace.path:
            edits.append(IndexEdit("move", "", workspace=planned_move(json.loads(index.text), name, path)))
            index = index.edited(edits[-1:], lambda _: True)
    return edits


def _obstacle(home: Path, session: Row) -> Notice | None:
    named, name = conversation(session["session_id"]), layout.newest_log(disk.names_in(home / session["path"]))
    if name is None:
        return notice("move.packed", conversation=named)
    if why := unsupported(name, None):
        return notice("move.cannot_follow", conversation=named, cause=why)
    return None


def _replacement(session: Row, moved: _Mapping) -> Replacement:
    cwd = session["cwd"] and moved(session["cwd"])
    return Replacement(
        session["session_id"],
        session,
        swapping.session_path(cwd, session["session_id"]),
        partial(_write_moved, conversation(session["session_id"]), moved),
        lambda cache: moved_record(disk.content_of(cache) or b"", cwd),
    )


def _write_moved(named: Notice, moved: _Mapping, present: Path | None, new: Path) -> None:
    """Every generation gets the new header, since an older host reads an older one."""
    assert present
    logs = [name for name in disk.names_in(present) if layout.log_version(name) is not None]
    for name in logs:
        if disk.is_link(present / name):
            raise Blocked(notice("guard.is_link", path=present / name))
        try:
            _write_log(named, moved, present / name, new / name, is_newest=name == layout.newest_log(logs))
        except (ValueError, OverLimit):
            raise Blocked(notice("move.needs_repair", conversation=named)) from None
    swapping.copy_the_rest(present, new)


def _write_log(named: Notice, moved: _Mapping, old: Path, new: Path, is_newest: bool) -> None:
    is_zstd, more = layout.is_zstd(old.name), b""
    with disk.open_to_read(old) as log:
        if not (header := read_header(log, is_zstd)):
            return
        whereabouts = read_whereabouts(log, is_zstd) if is_newest else None
        if whereabouts and any(moved(cwd) != cwd for cwd in whereabouts.directories()):
            if not whereabouts.last_event:
                raise Blocked(notice("move.needs_repair", conversation=named))
            more = whereabouts.further_changes(moved)
        cwd = header.cwd and moved(header.cwd)
        fs.write_new(new, with_cwd(log, is_zstd, cwd, more), old.stat().st_mtime_ns)
    with disk.open_to_read(new) as log:
        is_right = read_header(log, is_zstd) == msgspec.structs.replace(header, cwd=cwd)
    if not is_right or _hash_of_events(new) != _hash_of_events(old, more):
        raise BadWrite(notice("change.bad_copy", path=old))


def _hash_of_events(path: Path, more: bytes = b"") -> str:
    digest, is_past_header = hashlib.sha256(), False
    with disk.open_to_read(path) as log:
        for text in LogStream(log, layout.is_zstd(path.name), NO_LIMITS).text():
            digest.update(text if is_past_header else text.partition(b"\n")[2])
            is_past_header = is_past_header or b"\n" in text
    digest.update(more)
    return digest.hexdigest()


def _is_native(path: str) -> bool:
    return is_windows_style(path) if os.name == "nt" else path.startswith("/")


def _absolute(typed: str) -> str:
    """A path of another system stays as it was typed."""
    if not (path := typed.strip().strip('"')) or "\0" in path:
        raise BadInput(notice("move.no_path"))
    return path if is_windows_style(path) or path.startswith("/") else os.path.abspath(os.path.expanduser(path))


def _spell_out(_: DuckDBPyConnection, request: Move) -> Move:
    """The host knows a workspace by its real path."""
    old, new = _absolute(request.old), _absolute(request.new)
    old = os.path.normpath(old) if _is_native(old) else old
    new = paths.for_people(os.path.realpath(new)) if _is_native(new) else new
    if old == new:
        raise BadInput(notice("move.same_path", path=new))
    return Move(old, new, request.source)


def _remarks(connection: DuckDBPyConnection, request: Move, _: list[Item], job: Job) -> None:
    if not os.path.isdir(request.new):
        job.warn(notice("move.absent", path=request.new))
    project = f"{layout.SESSIONS}/{layout.project_key(request.old)}/".lower()
    staying = [
        conversation(row["session_key"], row["title"])
        for row in Sessions(connection).by_key.values()
        if row["source"] == request.source
        and (
            row["state"] == "trashed" and is_within(row["cwd"], request.old)
            if row["cwd"]
            else row["state"] == "present" and row["path"].lower().startswith(project)
        )
    ]
    if staying:
        job.warn(notice("move.staying", sessions=some_of(staying)))


ACTION = Action(
    request=Move,
    title=lambda request, _: notice("move.title", old=request.old, new=request.new),
    scope=always(WHOLE_LOGS.with_text()),  # only `events` tells which sessions left their directory
    propose=_propose,
    effect=always("reversible"),
    reverses={MOVE: swapping.SWAP_BACK},
    spell_out=_spell_out,
    remarks=_remarks,
)

"""Returns sessions that dsh-chat-prune compressed to their native files."""

import os
from functools import partial

from duckdb import DuckDBPyConnection

from ...catalog.query import Names, Row
from ...dsh import disk, layout, package
from ...dsh.folder import file_hash
from ...dsh.journal import Move
from .. import fs
from ..groups import Sessions, settled
from ..guards import locked
from ..moves import is_behind_link
from ..operations import new_op
from ..plans import Blocked
from ..requests import Decompress
from ..workbench import Proposal, Workbench
from .compress import check_can_rewrite


def propose(connection: DuckDBPyConnection, request: Decompress) -> list[Proposal]:
    sessions = Sessions(connection)
    named, proposals = sessions.resolve(request, Names(connection, ["present"]))
    members = [member for key in named for member in sessions.group(key)]
    for session in {s["session_key"]: s for s in (sessions.by_key.values() if request.every else members)}.values():
        key = session["session_key"]
        if session["is_compressed"] and session["state"] == "present":
            proposals.append(
                Proposal(
                    sessions.item(key, [session]), partial(_decompress, session), partial(check_can_rewrite, session)
                )
            )
        elif key in named:
            proposals.append(settled(key, "already_done", "dsh-chat-prune has not compressed it"))
    return proposals


def _decompress(session: Row, work: Workbench) -> None:
    path, op = work.guards.listing.locate(session["session_id"]), new_op()
    here = work.relative(path)
    with locked([path]):
        work.guards.check_idle(session, path)
        packed = package.read_archive(path / layout.ARCHIVE)
        header = package.checked_header(packed)
        if packed.id != session["session_id"] or layout.project_key(header.cwd) != path.parent.name:
            raise Blocked("its archive belongs in another directory, so unpacking it here would break the host's list")
        work.guards.listing.check_encoding([file.path for file in packed.files])
        moves = []
        # The newest log goes first among the logs, so that the host never sees an older one alone.
        for file in sorted(
            packed.files, key=lambda file: ((v := layout.log_version(file.path)) is not None, -(v or 0))
        ):
            data, target = file.data(), f"{here}/{file.path}"
            if is_behind_link(work.home, target) or disk.is_link(work.home / target):
                raise Blocked(f"{file.path} is behind a link")
            if not os.path.lexists(work.home / target):
                moves.append(Move(f"{work.mover.scratch(op)}/{file.path}", target))
                fs.write_new(work.home / moves[-1].source, [data], file.mtime_ns())
            elif not (work.home / target).is_file() or file_hash(work.home / target) != file.sha256:
                raise Blocked(f"{file.path} already exists with other content, and is never overwritten")
        packaging = [f"{here}/{name}" for name in (layout.ARCHIVE, layout.ARCHIVE_SIDECAR) if (path / name).exists()]
        work.operations.perform(
            op,
            "decompress",
            session["session_key"],
            bytes=session["bytes"],
            moves=moves + work.mover.doomed(op, packaging),
        )

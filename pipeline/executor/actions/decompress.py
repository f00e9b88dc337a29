"""Returns sessions that dsh-chat-prune compressed to their native files."""

import os
from functools import partial

from duckdb import DuckDBPyConnection

from ...catalog.query import Names, Row
from ...dsh import disk, layout
from ...dsh.folder import file_hash
from ...dsh.plugins import package
from ...journal.records import Move
from ...notices import notice
from ...scan.scope import WHOLE_LOGS
from ..disk import fs
from ..disk.moves import is_behind_link
from ..disk.operations import new_op
from ..guards.checks import locked
from ..plans import Blocked
from ..requests import Decompress
from ..steps.action import Action, Reverse, always, titled
from ..steps.batch import HomeBatch, Proposal
from ..steps.groups import Sessions, decided
from ..steps.undoing import leave_the_log
from .compress import check_can_rewrite


def _propose(connection: DuckDBPyConnection, request: Decompress) -> list[Proposal]:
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
            proposals.append(decided(key, "already_done", notice("compress.not_by_plugin")))
    return proposals


def _decompress(session: Row, batch: HomeBatch) -> None:
    path, op = batch.guards.listing.locate(session["session_id"]), new_op()
    here = batch.relative(path)
    with locked([path]):
        batch.guards.check_idle(session, path)
        packed = package.read_archive(path / layout.ARCHIVE)
        header = package.checked_header(packed)
        if packed.id != session["session_id"] or layout.project_key(header.cwd) != path.parent.name:
            raise Blocked(notice("compress.misplaced_archive"))
        batch.guards.listing.check_encoding([file.path for file in packed.files])
        moves = []
        # The newest log goes first among the logs, so that the host never sees an older one alone.
        for file in sorted(
            packed.files, key=lambda file: ((v := layout.log_version(file.path)) is not None, -(v or 0))
        ):
            data, target = file.data(), f"{here}/{file.path}"
            if is_behind_link(batch.home, target) or disk.is_link(batch.home / target):
                raise Blocked(notice("guard.behind_link", path=file.path))
            if not os.path.lexists(batch.home / target):
                moves.append(Move(f"{batch.mover.scratch(op)}/{file.path}", target))
                fs.write_new(batch.home / moves[-1].source, [data], file.mtime_ns())
            elif not (batch.home / target).is_file() or file_hash(batch.home / target) != file.sha256:
                raise Blocked(notice("compress.other_content", path=file.path))
        packaging = [f"{here}/{name}" for name in (layout.ARCHIVE, layout.ARCHIVE_SIDECAR) if (path / name).exists()]
        batch.operations.perform(
            op,
            "decompress",
            session["session_key"],
            bytes=session["bytes"],
            moves=moves + batch.mover.doomed(op, packaging),
        )


ACTION = Action(
    request=Decompress,
    title=titled("plan.decompress"),
    scope=always(WHOLE_LOGS),
    propose=_propose,
    effect=always("lossless"),
    reverses={"decompress": Reverse(leave_the_log, always("lossless"))},
)

"""Rewrites logs as a few large frames, which the host reads without any plugin."""

import hashlib
from functools import partial
from pathlib import Path

from duckdb import DuckDBPyConnection

from ...catalog.query import Names, Row, column, rows
from ...catalog.stored_notices import log_status
from ...dsh import disk, layout, paths
from ...dsh.log.frames import LogStream
from ...dsh.log.limits import NO_LIMITS
from ...dsh.log.reframe import dense_frames, is_dense
from ...notices import Notice, notice
from ...scan.scope import LOGS
from ...units import DAY
from ..disk import fs
from ..disk.operations import new_op
from ..guards.checks import check_unlocked, locked
from ..plans import AlreadyDone, BadWrite, Blocked, Outcome
from ..requests import Compress
from ..steps.action import Action, Reverse, always, titled
from ..steps.batch import HomeBatch, Proposal
from ..steps.groups import Sessions
from ..steps.undoing import leave_the_log


def _propose(connection: DuckDBPyConnection, request: Compress) -> list[Proposal]:
    sessions = Sessions(connection)
    named, failures = sessions.resolve(request, Names(connection, ["present"]))
    by_name = [member["session_key"] for key in named for member in sessions.group(key)]
    if request.older_than is None:
        return failures + propose_sessions(sessions, by_name, by_age=[])
    by_age = column(connection, "from compressible(days := $days)", days=request.older_than / DAY)
    return failures + propose_sessions(sessions, by_name, by_age)


def propose_sessions(sessions: Sessions, by_name: list[str], by_age: list[str]) -> list[Proposal]:
    """One that was chosen by its age yields to a pin, and is left out without a word if it cannot be compressed."""
    homes, proposals = {row["source"]: row["home"] for row in rows(sessions.connection, "from sources")}, []
    for key in dict.fromkeys([*by_name, *by_age]):
        session = sessions.by_key[key]
        item = sessions.item(key, [session])
        is_by_age = not by_name or key not in by_name
        group = [member["session_id"] for member in sessions.group(session["root_key"])] if is_by_age else []
        reason_to_skip = _reason_to_skip(session, paths.on_disk(homes[session["source"]], session["path"]))
        if reason_to_skip is None:
            proposals.append(Proposal(item, partial(_compress, session, group), partial(check_can_rewrite, session)))
        elif not is_by_age:
            outcome, reason = reason_to_skip
            proposals.append(Proposal(item.saying(reason, outcome=outcome)))
    return proposals


def _reason_to_skip(session: Row, folder: Path) -> tuple[Outcome, Notice] | None:
    if session["log_status"] != "ok":
        return "blocked", notice("compress.bad_log", status=log_status(session["log_status"]))
    if session["is_compressed"]:
        return "already_done", notice("compress.by_plugin")
    name = layout.newest_log(disk.names_in(folder))
    if name is None or not layout.is_zstd(name):
        return "blocked", notice("compress.plain_home")
    with disk.open_to_read(folder / name) as file:
        return ("already_done", notice("compress.already")) if is_dense(file) else None


def check_can_rewrite(session: Row, batch: HomeBatch) -> None:
    path = batch.guards.listing.locate(session["session_id"])
    check_unlocked([path])
    batch.guards.check_idle(session, path)


def _text_hash(path: Path) -> str:
    digest = hashlib.sha256()
    with disk.open_to_read(path) as file:
        stream = LogStream(file, True, NO_LIMITS)
        for text in stream.complete():
            digest.update(text)
    if stream.damage or stream.is_torn:
        raise Blocked(notice("compress.undecodable", name=path.name))
    return digest.hexdigest()


def _compress(session: Row, must_be_unprotected: list[str], batch: HomeBatch) -> int | AlreadyDone:
    path, op = batch.guards.listing.locate(session["session_id"]), new_op()
    with locked([path]):
        batch.guards.check_unprotected(must_be_unprotected)
        folder = batch.guards.check_idle(session, path)
        assert folder.log
        log, status, dense = path / folder.log, folder.files[folder.log], batch.home / batch.mover.scratch(op)
        if disk.is_link(log):
            raise Blocked(notice("guard.is_link", path=log))
        try:
            with disk.open_to_read(log) as file:
                fs.write_new(dense, dense_frames(LogStream(file, True, NO_LIMITS).complete()), status.st_mtime_ns)
            if (saved := status.st_size - dense.stat().st_size) <= 0:
                return AlreadyDone(notice("compress.no_gain"))
            if _text_hash(dense) != _text_hash(log):
                raise BadWrite(notice("compress.bad_copy", path=log))

            def swap() -> None:
                batch.guards.check_idle(session, path)  # an old host appends without the lock
                fs.replace(dense, log)

            batch.operations.perform(op, "compress", session["session_key"], swap, bytes=saved)
        finally:
            if op not in batch.journal.state.unfinished:  # else recovery tells by it that the log is still the old one
                fs.remove(dense)
    return saved


ACTION = Action(
    request=Compress,
    title=titled("plan.compress"),
    scope=always(LOGS),
    propose=_propose,
    effect=always("lossless"),
    reverses={"compress": Reverse(leave_the_log, always("lossless"))},
)

"""Deleting what a host holds: the wish is journalled, and carried out once the lock is free."""

from functools import partial

from duckdb import DuckDBPyConnection

from ...catalog.query import Row, column
from ...errors import BadInput
from ...journal.records import WISHING, Wish
from ..batch import HomeBatch, Proposal
from ..groups import Sessions, already_done
from ..operations import new_op
from ..plans import AlreadyDone, Blocked, InUse, Pending
from ..requests import CancelDelete, Delete, Disposal
from . import delete


def propose(connection: DuckDBPyConnection, request: Delete) -> list[Proposal]:
    proposals = delete.propose_named(connection, request)
    if not request.when_closed:
        return proposals
    disposal = request.disposal
    if disposal.permanent or disposal.backup or disposal.ignore_schedules:
        raise BadInput(
            "a delete that waits for the host only moves to the trash: with no backup, and past no schedule."
        )
    sessions = Sessions(connection)
    deleter = delete.Deleter(sessions, Disposal(), [])
    return [
        Proposal(
            proposal.item,
            partial(_now_or_later, deleter, sessions.group(proposal.item.key)),
            partial(deleter.check_apart_from_locks, proposal.item.key),
        )
        if proposal.check  # only a session that has a directory can be held
        else proposal
        for proposal in proposals
    ]


def _now_or_later(deleter: delete.Deleter, group: list[Row], batch: HomeBatch) -> Pending | None:
    key, used = group[0]["session_key"], [member["last_active_ms"] for member in group]
    try:
        deleter.delete(key, batch)
    except InUse as in_use:
        deleter.check_apart_from_locks(key, batch)
        if None in used or any(member["is_incomplete"] for member in group):
            raise Blocked(f"{in_use}, and its log cannot be read whole, so it would not show being continued") from None
        batch.operations.perform(new_op(), WISHING, key, wish=Wish(group[0]["session_id"], sum(used)))
        return Pending("it goes to the trash once the host closes it, unless it is continued or pinned first")
    return None


def propose_cancelling(connection: DuckDBPyConnection, request: CancelDelete) -> list[Proposal]:
    sessions, waiting = Sessions(connection), waiting_keys(connection)
    keys, failures = sessions.resolve(request)
    return failures + [propose_taking_back(sessions, key, waiting) for key in keys]


def waiting_keys(connection: DuckDBPyConnection) -> set[str]:
    return set(column(connection, "select session_key from pending_deletes()"))


def propose_taking_back(sessions: Sessions, key: str, waiting: set[str]) -> Proposal:
    session, item = sessions.by_key[key], sessions.item_without_files(key)
    if session["state"] == "trashed":
        return already_done(
            item, "nothing waits any more: it is in the trash, and `dshdb trash restore` brings it back"
        )
    if key not in waiting:
        return already_done(item, "no delete waits for it")
    return Proposal(item, partial(end_wish, "cancel-delete", key, session["session_id"]))


def end_wish(action: str, key: str, session_id: str, batch: HomeBatch) -> AlreadyDone | None:
    if session_id not in batch.journal.state.wishes:
        return AlreadyDone("no delete waits for it")
    batch.operations.perform(new_op(), action, key, wish=Wish(session_id, None))
    return None

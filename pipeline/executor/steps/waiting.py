"""Deleting what a host holds: the wish is journalled, and carried out once the lock is free."""

from functools import partial

import msgspec
from duckdb import DuckDBPyConnection

from ...catalog.query import Row, column
from ...job import Job
from ...journal.records import WISHING, PendingDelete
from ...notices import conversation, notice
from ..disk.operations import new_op
from ..plans import AlreadyDone, Blocked, InUse, Pending
from .batch import HomeBatch, Proposal
from .deleter import Deleter
from .groups import Sessions, already_done


def now_or_later(proposal: Proposal, sessions: Sessions, deleter: Deleter) -> Proposal:
    """The same delete, but it waits if a host holds the session."""
    if not proposal.perform:
        return proposal
    key = proposal.item.key
    perform = partial(_now_or_later, deleter, sessions.group(key))
    return Proposal(proposal.item, perform, partial(deleter.check_apart_from_locks, key))


def _now_or_later(deleter: Deleter, group: list[Row], batch: HomeBatch) -> Pending | None:
    key, used = group[0]["session_key"], [member["last_active_ms"] for member in group]
    try:
        deleter.delete(key, batch)
    except InUse as in_use:
        deleter.check_apart_from_locks(key, batch)
        if None in used or any(member["is_incomplete"] for member in group):
            raise Blocked(notice("trash.cannot_wait", in_use=in_use)) from None
        wish = PendingDelete(group[0]["session_id"], sum(used), deleter.disposal.backup)
        batch.operations.perform(new_op(), WISHING, key, wish=wish)
        return Pending(notice("trash.waits"))
    return None


def keys(connection: DuckDBPyConnection) -> set[str]:
    return set(column(connection, "select session_key from pending_deletes()"))


def warn_of(waiting: set[str], job: Job) -> None:
    for key in sorted(waiting):
        job.warn(notice("trash.still_goes", conversation=conversation(key)))


def propose_taking_back(sessions: Sessions, key: str, waiting: set[str]) -> Proposal:
    session, item = sessions.by_key[key], msgspec.structs.replace(sessions.item_without_files(key), effect="lossless")
    if session["state"] == "trashed":
        return already_done(item, notice("trash.gone_already"))
    if key not in waiting:
        return already_done(item, notice("trash.nothing_waits"))
    return Proposal(item, partial(end_wish, "cancel-delete", key, session["session_id"]))


def end_wish(action: str, key: str, session_id: str, batch: HomeBatch) -> AlreadyDone | None:
    if session_id not in batch.journal.state.wishes:
        return AlreadyDone(notice("trash.nothing_waits"))
    batch.operations.perform(new_op(), action, key, wish=PendingDelete(session_id, None))
    return None

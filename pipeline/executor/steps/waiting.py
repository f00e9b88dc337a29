"""Deleting what a host holds: the wish is journalled, and carried out once the lock is free."""

from functools import partial

import msgspec
from duckdb import DuckDBPyConnection

from ...catalog.query import column
from ...job import Job
from ...journal.records import WISHING, PendingDelete
from ...notices import conversation, notice
from ..disk.operations import new_op
from ..plans import AlreadyDone, Blocked, InUse, Pending, StillWorking
from .batch import HomeBatch, Proposal
from .deleter import Deleter
from .groups import Sessions, already_done
from .releasing import check_release, release_and_delete

_PROMPTS = "select prompts_now from _prompts_given(of_key := $key) where head_key = $key"


def now_or_later(proposal: Proposal, sessions: Sessions, deleter: Deleter, may_release: bool) -> Proposal:
    """The same delete, but it waits if a host holds the session."""
    if not proposal.perform:
        return proposal
    item, group = proposal.item, sessions.group(proposal.item.key)
    (prompts,) = column(sessions.connection, _PROMPTS, key=item.key)
    wish = PendingDelete(group[0]["session_id"], None, deleter.disposal.backup, prompts, may_release)
    if may_release and prompts is not None:
        # The log of a session at work grows while the user reads the plan. As later on, only a new prompt counts.
        item = msgspec.structs.replace(item, revisions={item.key: f"prompts:{prompts}"})
    return Proposal(item, partial(_now_or_later, deleter, item.key, wish), partial(_check, deleter, item.key, wish))


def carry_out(deleter: Deleter, key: str, wish: PendingDelete, batch: HomeBatch) -> None:
    """Raises InUse if the delete has to wait."""
    if wish.may_release:
        release_and_delete(deleter, key, batch)
    else:
        deleter.delete(key, batch)


def _check(deleter: Deleter, key: str, wish: PendingDelete, batch: HomeBatch) -> None:
    try:
        if wish.may_release:
            check_release(deleter, key, batch)
        else:
            deleter.check_apart_from_locks(key, batch)
    except InUse as in_use:
        _check_can_wait(deleter, key, in_use, batch)


def _check_can_wait(deleter: Deleter, key: str, in_use: InUse, batch: HomeBatch) -> None:
    if isinstance(in_use, StillWorking):  # its files and schedules are checked when the work has ended
        deleter.check_unclaimed(key, batch)
    else:
        deleter.check_apart_from_locks(key, batch)


def _now_or_later(deleter: Deleter, key: str, wish: PendingDelete, batch: HomeBatch) -> Pending | None:
    try:
        carry_out(deleter, key, wish, batch)
    except InUse as in_use:
        _check_can_wait(deleter, key, in_use, batch)
        if wish.prompts is None:
            raise Blocked(notice("trash.cannot_wait", in_use=in_use)) from None
        if isinstance(in_use, StillWorking):
            wish = msgspec.structs.replace(wish, prompts=wish.prompts + in_use.queued_prompts)
        batch.operations.perform(new_op(), WISHING, key, wish=wish)
        return Pending(notice("release.waits" if isinstance(in_use, StillWorking) else "trash.waits"))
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

"""Carries out, or drops, the deletes that wait for a host to close a session."""

from ...catalog.query import rows
from ...errors import DshdbError
from ...notices import notice
from ...scan.scope import WHOLE_LOGS
from ..plans import Blocked, InUse, Result, cause
from ..requests import Disposal
from ..steps.batch import HomeBatch
from ..steps.deleter import Deleter
from ..steps.groups import Sessions
from ..steps.waiting import carry_out, end_wish
from .after_batch import finish_batch

_WISHES = "from pending_deletes() where source = $source"


def settle_wishes(batch: HomeBatch) -> list[Result]:
    """Call this after a batch, whose pins and tags then count. What is still held gets no result."""
    if not batch.journal.state.wishes:
        return []
    with batch.catalog.read("verified", WHOLE_LOGS) as connection:
        wishes, sessions = rows(connection, _WISHES, source=batch.source), Sessions(connection)
        deleters = {backup: Deleter(sessions, Disposal(backup=backup), []) for backup in (False, True)}
        batch.expect_sessions_of(connection)
    results = []
    for wish in wishes:
        key, intent = wish["session_key"], batch.journal.state.wishes.get(wish["session_id"])
        if intent is None or intent.wish is None:  # it went along with another
            continue
        # It is part of the command that asked for it, so that undoing that command still brings it back.
        batch.operations.run = intent.run or batch.operations.run
        try:
            batch.guards.refresh(afresh=True)
            if reason := wish["drop_reason"]:
                end_wish("drop-delete", key, wish["session_id"], batch)
                results.append(Result.of(key, "already_done", notice(f"trash.dropped_{reason}")))
            else:
                carry_out(deleters[intent.wish.backup], key, intent.wish, batch)
                what = notice("trash.went")
                results.append(Result.of(key, "done", what, sessions.item(key).bytes))
        except InUse:
            continue
        except (Blocked, DshdbError, OSError) as error:
            batch.operations.recover()
            results.append(Result.of(key, "blocked", notice("trash.still_waits", cause=cause(error))))
    return results + (finish_batch(batch) if results else [])

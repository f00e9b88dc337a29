"""Plans that wait for a caller's consent, and the runs that carry them out in the background, one at a time."""

import os
import secrets
import threading
from collections.abc import Collection
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from msgspec.structs import replace

from ...catalog.health import require_journals
from ...catalog.query import column, rows
from ...dsh import paths
from ...errors import DshdbError, NotFound
from ...executor.actions.undo import can_be_undone
from ...executor.finishing import recovery
from ...journal import places
from ...journal.records import Intent
from ...journal.runs import finished_runs, new_run, reversed_operations
from ...journal.state import read_journal
from ...notices import notice
from ..cleanup import changes
from ..cleanup.changes import Applied, Plan, requests
from ..context import Call, service
from ..results import Answer, Row, Rows, query
from .following import Follower
from .waiting_deletes import waiting_deletes

MOST_PLANS = 100
_LOOK_SECONDS, _RETRY_SECONDS = 2, 30
# The journal holds no titles, so a purged conversation has none. A key in the trash is `trash:STAMP-ID`.
_TITLED = """(
    select history.*, named.title from history
    left join (select source, session_id, max(title) as title from sessions group by all) as named
        on named.source = history.source
        and named.session_id = regexp_replace(substr(key, length(_key_prefix(history.source)) + 1), '^trash:[^-]*-', '')
)"""
_RUNS = f"""
    select
        run, min(time) as time, list(distinct action order by action) as actions, count(distinct key) as items,
        sum(bytes)::bigint as bytes, count(*) filter (outcome = 'unfinished') as unfinished, min(key) as first_key,
        arg_min(title, position) as first_title
    from {_TITLED} group by run order by time desc, max(position) desc limit $size offset $skipped
"""
_OPERATIONS = f"select key, title, action, outcome, bytes from {_TITLED} where run = $run order by source, position"

State = Literal["waiting", "running", "finished", "cancelled", "failed"]


class Offered(Answer):
    id: str
    plan: Plan  # with the outcome of each item that would be blocked right now


class PastRuns(Rows):
    total: int


@dataclass
class Run:
    id: str  # its name in the history
    plan: Plan
    state: State = "waiting"
    progress: tuple[str | None, int, int] = (None, 0, 0)
    applied: Applied | None = None
    error: DshdbError | None = None
    cancel: threading.Event = field(default_factory=threading.Event)
    over: "Future[None]" = field(default_factory=Future)


class Runs:
    def __init__(self, follower: Follower) -> None:
        self._follower, self._lock, self._worker = follower, threading.Lock(), ThreadPoolExecutor(1)
        self._plans: dict[str, Plan] = {}
        self._runs: dict[str, Run] = {}  # by the id of their plan

    def offer(self, request: requests.AnyRequest) -> Offered:
        """Nothing changes. The oldest plans are forgotten, and can then no longer be applied."""
        context = self._follower.strict_context()
        planned = changes.plan(context, request)
        offered = Offered(
            secrets.token_hex(8),
            changes.preview(context, planned).plan,
            warnings=planned.warnings,
            notices=planned.notices,
        )
        with self._lock:
            self._plans[offered.id] = offered.plan
            for plan_id in list(self._plans)[:-MOST_PLANS]:
                if plan_id not in self._runs or self._runs[plan_id].over.done():
                    del self._plans[plan_id]
                    self._runs.pop(plan_id, None)
        return offered

    def start(self, plan_id: str, skipped: Collection[str] = ()) -> Run:
        """A plan has only one run, however often it is started."""
        with self._lock:
            if plan_id not in self._plans:
                raise NotFound(notice("run.no_plan", plan=plan_id))
            if plan_id not in self._runs:
                plan = self._plans[plan_id]
                if unknown := set(skipped) - {item.key for item in plan.items}:
                    raise NotFound(notice("run.no_item", key=min(unknown)))
                run = Run(new_run(), replace(plan, items=[item for item in plan.items if item.key not in skipped]))
                run.over = self._worker.submit(self._carry_out, run)
                self._runs[plan_id] = run
            return self._runs[plan_id]

    def find(self, run_id: str) -> Run | None:
        with self._lock:
            return next((run for run in self._runs.values() if run.id == run_id), None)

    def recover_soon(self) -> None:
        """Ends a change that a killed process left open. If another process is still at it, there is none to end."""

        def recover() -> None:
            with suppress(DshdbError):
                _recover_if_interrupted(self._follower.strict_context())

        self._worker.submit(recover)

    def settle_waiting_deletes(self) -> float | None:
        """No event says that a lock is free, so this returns in how many seconds to look again, if at all."""
        waiting = waiting_deletes(self._follower.context())
        if not waiting.is_any_due:
            return _LOOK_SECONDS if waiting.count else None
        with self._follower.paused():
            results = changes.recover(self._follower.strict_context()).results
        self._follower.sync()
        return _LOOK_SECONDS if any(result.outcome != "blocked" for result in results) else _RETRY_SECONDS

    def stop(self) -> None:
        """The current item is finished first."""
        with self._lock:
            for run in self._runs.values():
                run.cancel.set()
        self._worker.shutdown()

    def _carry_out(self, run: Run) -> None:
        def on_progress(stage: str, done: int, total: int) -> None:
            run.progress = stage, done, total

        outcome: State = "failed"
        try:
            with self._follower.paused():
                run.state = "running"
                run.applied = _apply(self._follower.strict_context().watched(on_progress, run.cancel), run)
                outcome = "cancelled" if run.cancel.is_set() else "finished"
        except DshdbError as error:
            run.error = error
        finally:
            self._follower.sync()  # whoever sees the run end then sees its effects too
            run.state = outcome


@service
def _apply(call: Call, run: Run) -> Applied:
    return changes.applied_as(call, run.plan, run.id)


@service
def _recover_if_interrupted(call: Call) -> Answer:
    recovery.recover(call.catalog, only_if_interrupted=True)
    return Answer()


@service
def past_runs(call: Call, *, limit: int, offset: int = 0) -> PastRuns:
    """From the journals, whichever program made them, the last one first."""
    with call.reading(warn=False) as connection:
        require_journals(connection)
        found = query(connection, _RUNS, size=limit, skipped=offset)
        (total,) = column(connection, "select count(distinct run) from history")
        homes = column(connection, "select home from sources where is_writable and is_reachable")
    for row in found.rows:
        row["can_be_undone"] = row["is_undone"] = False
    for home in map(Path, homes):
        journal = read_journal(home)
        runs, reversed_ops = finished_runs(journal), reversed_operations(journal)
        for row in found.rows:
            intents = runs.get(row["run"], [])
            standing = [intent for intent in intents if intent.op not in reversed_ops]
            row["is_undone"] |= len(standing) < len(intents)
            row["can_be_undone"] |= can_be_undone(standing) and not all(_has_moved_on(home, each) for each in standing)
    for row in found.rows:
        row["is_undone"] &= not row["can_be_undone"]
    return PastRuns([*found.columns, "can_be_undone", "is_undone"], found.rows, total)


def _has_moved_on(home: Path, intent: Intent) -> bool:
    """Whether all that an operation put somewhere has left that place since, as by a purge or a restore."""
    kept = [move.target for move in intent.moves if not places.is_below(move.target, places.DOOMED)]
    return bool(kept) and not any(os.path.lexists(paths.on_disk(home, target)) for target in kept)


@service
def operations_of(call: Call, run: str) -> Rows:
    with call.reading(warn=False) as connection:
        found: list[Row] = rows(connection, _OPERATIONS, run=run)
    if not found:
        raise NotFound(notice("run.not_found", run=run))
    return Rows(list(found[0]), found)

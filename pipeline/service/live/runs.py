"""Plans that wait for a caller's consent, and the runs that carry them out in the background, one at a time."""

import secrets
import threading
from collections.abc import Collection
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Literal

from msgspec.structs import replace

from ...errors import DshdbError, NotFound
from ...executor.finishing import recovery
from ...journal.runs import new_run
from ...notices import Notice, notice
from ...stages import Stage
from ..cleanup import changes
from ..cleanup.changes import Applied, Plan, requests
from ..context import Call, service
from ..results import Answer
from .following import Follower
from .waiting_deletes import waiting_deletes

MOST_PLANS = 100
_LOOK_SECONDS, _RETRY_SECONDS = 2, 30

State = Literal["waiting", "running", "finished", "cancelled", "failed"]


class Offered(Answer):
    id: str
    plan: Plan  # with the outcome of each item that would be blocked right now


@dataclass
class Run:
    id: str  # its name in the history
    plan: Plan
    state: State = "waiting"
    progress: tuple[Notice | None, int, int] = (None, 0, 0)
    applied: Applied | None = None
    error: DshdbError | None = None
    cancel: threading.Event = field(default_factory=threading.Event)
    over: "Future[None]" = field(default_factory=Future)


class Runs:
    def __init__(self, follower: Follower) -> None:
        self._follower, self._lock, self._worker = follower, threading.Lock(), ThreadPoolExecutor(1)
        self._plans: dict[str, Plan] = {}
        self._runs: dict[str, Run] = {}  # by the id of their plan

    def offer(self, request: requests.AnyRequest, offer_release: bool = False) -> Offered:
        """Nothing changes. The oldest plans are forgotten, and can then no longer be applied."""
        context = self._follower.strict_context()
        planned = changes.plan(context, request, offer_release=offer_release)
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
        def on_progress(stage: Stage, done: int, total: int) -> None:
            run.progress = stage.notice, done, total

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

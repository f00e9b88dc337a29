"""Changing a home: plan, look at the plan, apply it. The executor is loaded only when one of these is called."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager

import msgspec

from ...catalog.filters import Filters
from ...catalog.health import require_journals
from ...catalog.query import require_source
from ...errors import Refused
from ...executor import requests as requests
from ...executor.plans import IN_USE as IN_USE
from ...executor.plans import STILL_WORKING as STILL_WORKING
from ...executor.plans import Effect as Effect
from ...executor.plans import Interrupted as Interrupted
from ...executor.plans import Item as Item
from ...executor.plans import Outcome as Outcome
from ...executor.plans import Plan as Plan
from ...executor.plans import Result as Result
from ...executor.plans import Step as Step
from ...executor.plans import about
from ...executor.plans import amount as amount
from ...notices import Notice, notice
from ...scan.scope import LOGS
from ..browse.conversations import with_zone
from ..context import Call, service
from ..results import Answer, Rows, query

_HISTORY = """
    from (from history where $source is null or source = $source order by time desc, position desc limit $size)
    order by time, position
"""


class Planned(Answer):
    plan: Plan


class Recovered(Answer):
    results: list[Result]


class Applied(Answer):
    results: list[Result]
    run: str | None  # its name in the history; None if nothing was changed
    can_be_undone: bool  # at least in part, by `requests.Undo(run)`
    freed_bytes: int  # what left the disk
    trash_bytes: int  # what the trash holds now, with everything that was set aside
    reserved_bytes: int  # what the first change to a home puts by, so that later ones work on a full disk


def _unwrapped(plan: Plan | Planned) -> Plan:
    return plan.plan if isinstance(plan, Planned) else plan


@service
def plan(
    call: Call, request: requests.AnyRequest, *, recover_first: bool = False, offer_release: bool = False
) -> Planned:
    """What the request would do. Nothing changes, unless `recover_first` finds an interrupted change to end.

    `offer_release` is for a plan that a person will confirm: a delete gets `release` if a host with the plugin holds
    one of its items.
    """
    from ...executor import planning
    from ...executor.finishing import recovery

    if not call.auto_sync:
        raise Refused(notice("plan.stale"))
    for result in recovery.recover(call.catalog, only_if_interrupted=True) if recover_first else ():
        call.job.remark(about(result))
    if isinstance(request, requests.Prune) and isinstance(request.filters, Filters):
        request = msgspec.structs.replace(request, filters=with_zone(call, request.filters))
    made = planning.make_plan(call.catalog, request)
    return Planned(_with_release_if_it_helps(call, made) if offer_release else made)


def _with_release_if_it_helps(call: Call, plan: Plan) -> Plan:
    from ...executor import applying

    request = plan.request
    if not isinstance(request, requests.Delete) or request.release or request.when_closed:
        return plan
    if not (held := _in_use(applying.preview(call.catalog, plan))):
        return plan
    releasing = msgspec.structs.replace(plan, request=msgspec.structs.replace(request, release=True))
    return releasing if held - _in_use(applying.preview(call.catalog, releasing)) else plan


def _in_use(previewed: Plan) -> set[str]:
    return {item.key for item in previewed.items if item.notice and item.notice.code == IN_USE}


def plan_title(plan: Plan) -> Notice:
    """What the plan would do, as the question that asks for consent."""
    from ...executor import planning

    return planning.title_of(plan)


@service
def preview(call: Call, plan: Plan | Planned) -> Planned:
    """The plan, with the outcome filled in for each item that would be blocked right now. Nothing changes."""
    from ...executor import applying

    return Planned(applying.preview(call.catalog, _unwrapped(plan)))


@service
def apply(call: Call, plan: Plan | Planned) -> Applied:
    """Carry out a plan, checking each item again. Cancelling lets the current item finish, and blocks the rest."""
    return applied_as(call, _unwrapped(plan), None)


def applied_as(call: Call, plan: Plan, name: str | None) -> Applied:
    from ...executor import applying

    run = applying.apply_plan(call.catalog, plan, name)
    return Applied(run.results, run.name, run.can_be_undone, run.freed_bytes, run.trash_bytes, run.reserved_bytes)


@service
def recover(call: Call) -> Recovered:
    """Finish or undo an interrupted change, and write the index edits that waited for the host to stop."""
    from ...executor.finishing import recovery

    return Recovered(recovery.recover(call.catalog))


@service
def history(call: Call, *, limit: int | None = None, source: str | None = None) -> Rows:
    """The journal of changes, or its last `limit` operations, oldest first."""
    with call.reading(LOGS, warn=False) as connection:
        require_journals(connection)
        require_source(connection, source)
        return query(connection, _HISTORY, source=source, size=limit)


@contextmanager
def cancelling_on_ctrl_c() -> Iterator[threading.Event]:
    """The first Ctrl-C only sets the event. A second one stops at once, as a crash would."""
    cancel = threading.Event()
    if threading.current_thread() is not threading.main_thread():
        yield cancel
        return

    def note(*_: object) -> None:
        cancel.set()
        signal.signal(signal.SIGINT, signal.default_int_handler)

    previous = signal.signal(signal.SIGINT, note)
    try:
        yield cancel
    finally:
        signal.signal(signal.SIGINT, previous)

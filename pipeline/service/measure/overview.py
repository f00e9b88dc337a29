"""A home at a glance. A figure that cannot be known is None, and never 0."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from msgspec import Struct

from ...catalog.query import rows
from ...dsh import paths
from ...dsh.usual_homes import usual_homes
from ...errors import BadInput, DshdbError
from ...executor.plans import english
from ...notices import Notice
from ...scan.scope import WHOLE_HOME
from ..cleanup.could_go import StepTotal, policy_or_error, step_totals, what_could_go
from ..cleanup.doctor import findings_in, unchecked_files
from ..context import Call, service
from ..results import Answer, Row
from .budgets import budget_rows

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

_COUNTS = """
    select
        *,
        strftime(now(), '%Y-%m') as month,
        (select list(source order by source) from sources where source <> 'local') as other_homes,
        exists (from _blocking_gaps(in_source := 'local')) as has_gaps,
        (select list(distinct kind) from problems where source = 'local') as problem_kinds
    from _home_counts('local')
"""
_DISK = """
    select category, sum(bytes)::bigint as bytes from disk_usage where source = 'local'
    group by category having sum(bytes) > 0 order by bytes desc, category
"""
_MONTH = "from usage('month', since := date_trunc('month', now()), in_source := 'local') where month = $name"
_AMOUNT = "select count(*) as count, coalesce(sum(bytes), 0)::bigint as bytes"
_ORPHANS = f"{_AMOUNT} from attachment_verdicts() where source = 'local' and keep_reason is null and not is_set_aside"
_WAITING = """
    select session_key, title from pending_deletes() as wish join sessions using (session_key)
    where drop_reason is null and wish.source = 'local' order by wished_at, session_key
"""
_HIDE_PINS = {"bad_index", "bad_journal", "bad_tags"}

NextStep = Literal["recover", "doctor", "policy", "clean", "empty_trash", "list"]


class Amount(Struct):
    count: int
    bytes: int


class Month(Struct):
    name: str  # such as 2026-12
    calls: int
    total_tokens: int
    costs: dict[str, float]  # by currency
    unpriced_calls: int
    unmetered_calls: int


class Overview(Answer, kw_only=True):
    home: str
    other_homes: list[str]  # the names of the sources, which these figures leave out
    homes_elsewhere: list[str]  # in the usual places, if this one holds no conversation
    conversations: int
    blank: int  # those of them that never had a turn, which the host does not list
    subagents: int
    trashed: int
    waiting_deletes: list[Row]  # the `session_key` and `title` of what goes to the trash once the host is done with it
    is_partial: bool  # some logs could not be read, or listed, so the counts and the month may be too low
    disk: dict[str, int]  # bytes by kind, the largest first
    catalog_bytes: int
    month: Month | None
    budgets: list[Row]  # as `budget` gives them, of all homes together
    has_policy: bool
    policy_error: str | None
    policy_error_notice: Notice | None
    steps: list[StepTotal] | None  # what `clean` would do, by the policy or else the starter
    to_trash: Amount | None  # its step `trash`
    orphans: Amount | None  # attachments, whether or not the policy collects them
    host: str | None  # the sign of a running host, or why one cannot be ruled out
    host_notice: Notice | None
    problems: list[Row]  # as `doctor` gives them
    unchecked: int  # logs and attachments that only `doctor` takes the time to check
    next_step: NextStep


@service
def overview(call: Call) -> Overview:
    """What could go is the plan of `clean`. A file that takes long to search is put off, and named in `blocked`."""
    with ThreadPoolExecutor(1) as beside:
        host = beside.submit(_running_host, call.catalog.home)
        policy, has_policy, policy_error = policy_or_error(call)
        with call.reading(WHOLE_HOME, warn=False, for_decisions=True, checking="quick") as connection:
            (counts,) = rows(connection, _COUNTS)
            kinds = set(counts["problem_kinds"] or ())
            with call.second_for_decisions(connection) as second, ThreadPoolExecutor(1) as planner:
                plan = planner.submit(what_could_go, second, policy) if policy and not kinds & _HIDE_PINS else None
                problems, unchecked = findings_in(connection, call.catalog.home), unchecked_files(connection)
                disk = {row["category"]: row["bytes"] for row in rows(connection, _DISK)}
                month = None if "bad_journal" in kinds else _month(connection, counts["month"])
                waiting = rows(connection, _WAITING)
                budgets = _budgets(call, connection)
                orphans = None if counts["has_gaps"] else Amount(**rows(connection, _ORPHANS)[0])
    try:
        steps = step_totals(plan.result()) if plan else None
    except DshdbError as refusal:
        steps, policy_error = None, refusal.notice
    next_steps: dict[NextStep, object] = {
        "recover": "unfinished" in kinds,
        "doctor": problems,
        "policy": policy_error,
        "clean": any(total.count for total in steps or ()),
        "empty_trash": disk.get("trash"),
        "list": True,
    }
    return Overview(
        home=str(call.catalog.home),
        other_homes=counts["other_homes"] or [],
        **{name: counts[name] for name in ("conversations", "blank", "subagents", "trashed", "is_partial")},
        homes_elsewhere=[] if counts["conversations"] else _homes_other_than(call.catalog.home),
        waiting_deletes=waiting,
        disk=disk,
        catalog_bytes=call.catalog.path.stat().st_size if call.catalog.path.exists() else 0,
        month=month,
        budgets=budgets,
        has_policy=has_policy,
        policy_error=english(policy_error),
        policy_error_notice=policy_error,
        steps=steps,
        to_trash=None if steps is None else _to_trash(steps),
        orphans=orphans,
        host=english(host.result()),
        host_notice=host.result(),
        problems=problems,
        unchecked=unchecked,
        next_step=next(step for step, is_due in next_steps.items() if is_due),
    )


def _to_trash(steps: list[StepTotal]) -> Amount:
    return next((Amount(total.count, total.bytes) for total in steps if total.step == "trash"), Amount(0, 0))


def _homes_other_than(home: Path) -> list[str]:
    return [str(place) for place in usual_homes() if not paths.is_same(place, home)]


def _running_host(home: Path) -> Notice | None:
    from ...dsh.host.hosts import running_host

    return running_host(home)


def _budgets(call: Call, connection: "DuckDBPyConnection") -> list[Row]:
    """A mistake in the prices file must not hide the rest of the overview."""
    try:
        return budget_rows(connection)
    except BadInput as error:
        call.job.warn(error.notice)
        return []


def _month(connection: "DuckDBPyConnection", name: str) -> Month:
    for row in rows(connection, _MONTH, name=name):
        return Month(
            name,
            row["calls"],
            row["total_tokens"] or 0,
            row["costs"] or {},
            row["unpriced_calls"],
            row["unmetered_calls"],
        )
    return Month(name, 0, 0, {}, 0, 0)

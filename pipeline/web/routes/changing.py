"""Plans, the runs that carry them out, and the history."""

from concurrent.futures import wait
from datetime import datetime
from typing import Annotated

from msgspec import Meta, Struct

from ...errors import NotFound
from ...notices import notice
from ...service.cleanup.changes import Effect, Outcome, Step, requests
from ...service.live import runs as runs_service
from ...service.live.runs import State
from ..actions import AnyAction, request_for
from ..problems import Problem, problem_of
from ..routing import Answered, Asked, Routes, shaped
from ..typed_input import MOST_KEYS, Limit, Offset, Text, next_offset
from ..user_state import UserState

routes = Routes()
_QUICK_RUN_SECONDS = 2
_PAST_OUTCOMES: dict[str, Outcome] = {"done": "done", "undone": "blocked", "unfinished": "failed"}


class PlanItem(Struct):
    """With an `outcome`, nothing will be done about it, for that `reason`."""

    key: str
    source: str
    title: str | None
    workspace: str | None
    last_active_at: datetime | None
    subagents: int
    bytes: int
    outcome: Outcome | None
    reason: str | None
    step: Step | None
    effect: Effect
    is_reversible: bool = False


class Plan(Answered):
    id: str
    action: str
    items: list[PlanItem]


@routes.add("POST", "/plans", changes=True, is_slow=True)
def make_plan(user: UserState, body: AnyAction) -> Plan:
    """What an action would do, with whatever would be blocked right now. Nothing changes.

    The server remembers each user's last 100 plans, until it stops.
    """
    offered = user.runs.offer(request_for(user, body))
    items = [shaped(item, PlanItem) for item in offered.plan.items]
    return Plan(id=offered.id, action=str(body.__struct_config__.tag), items=items, notices=offered.notices)


class Consent(Asked):
    skip: Annotated[list[Text], Meta(max_length=MOST_KEYS, description="Keys of items to leave out.")] = []


class RunItem(Struct):
    """The outcome is null until the run is over."""

    key: str
    title: str | None
    outcome: Outcome | None
    reason: str | None
    bytes: int


class Run(Answered, kw_only=True):
    id: str
    state: State
    stage: str | None = None
    done: int = 0
    total: int = 0
    items: list[RunItem]
    can_be_undone: bool | None = None
    freed_bytes: int | None = None
    trash_bytes: int | None = None
    error: Problem | None = None


def _run(run: runs_service.Run) -> Run:
    state, (stage, done, total) = run.state, run.progress
    shown = Run(id=run.id, state=state, stage=stage, done=done, total=total, items=[])
    if state in ("waiting", "running") or run.applied is None:
        shown.items = [RunItem(item.key, item.title, item.outcome, None, item.bytes) for item in run.plan.items]
        shown.error = problem_of(run.error) if run.error and state == "failed" else None
        return shown
    applied, titles = run.applied, {item.key: item.title for item in run.plan.items}
    shown.items = [RunItem(r.key, titles.get(r.key), r.outcome, r.reason, r.bytes) for r in applied.results]
    shown.can_be_undone, shown.notices = applied.can_be_undone, applied.notices
    shown.freed_bytes, shown.trash_bytes = applied.freed_bytes, applied.trash_bytes
    return shown


@routes.add("POST", "/plans/{id}/apply", changes=True, is_slow=True)
def apply_plan(user: UserState, id: str, body: Consent) -> Run:
    """Start the plan's run, and wait up to 2 seconds for its end. Applying it again gives the same run."""
    run = user.runs.start(id, set(body.skip))
    if isinstance(request := run.plan.request, requests.Import):
        run.over.add_done_callback(lambda _: user.drop_uploads(request.files))
    wait([run.over], _QUICK_RUN_SECONDS)
    return _run(run)


@routes.add("GET", "/runs/{id}")
def run(user: UserState, id: str) -> Run:
    """Its progress, and then each item's outcome. For a run of another program, it is what the journal says."""
    if own := user.runs.find(id):
        return _run(own)
    operations = runs_service.operations_of(user.context, id).rows
    items = [
        RunItem(row["key"], row["title"], _PAST_OUTCOMES[row["outcome"]], row["action"], row["bytes"])
        for row in operations
    ]
    return Run(id=id, state="finished", done=len(items), total=len(items), items=items)


class Nothing(Asked):
    pass


@routes.add("POST", "/runs/{id}/cancel", changes=True)
def cancel_run(user: UserState, id: str, body: Nothing) -> Run:
    """Let the current item finish, and block the rest."""
    if (own := user.runs.find(id)) is None:
        raise NotFound(notice("run.not_here", run=id))
    own.cancel.set()
    return _run(own)


class HistoryQuery(Asked):
    offset: Offset = 0
    limit: Limit = 50


class PastRun(Struct):
    run: str
    time: datetime
    actions: list[str]
    items: int
    bytes: int
    unfinished: int
    first_key: str
    first_title: str | None
    can_be_undone: bool  # as things stand now
    is_undone: bool


class History(Answered):
    items: list[PastRun]
    total: int
    next_offset: int | None


@routes.add("GET", "/runs")
def history(user: UserState, query: HistoryQuery) -> History:
    """Every run that changed something, the last one first, those of the command line too."""
    found = runs_service.past_runs(user.context, limit=query.limit, offset=query.offset)
    following = next_offset(query.offset, len(found.rows), found.total)
    return History(items=shaped(found.rows, list[PastRun]), total=found.total, next_offset=following)


class Upload(Struct):
    id: str


@routes.add("POST", "/uploads", changes=True, is_slow=True)
def upload(user: UserState, body: bytes) -> Upload:
    """Hold a package of up to 64 MiB for the action `import`. The server keeps each user's last 20."""
    return Upload(user.keep_upload(body))

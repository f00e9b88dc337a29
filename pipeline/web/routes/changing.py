"""Plans, the runs that carry them out, and the history."""

from concurrent.futures import wait
from datetime import datetime
from typing import Annotated

from msgspec import Meta, Struct
from msgspec.structs import asdict

from ...errors import NotFound
from ...notices import Notice, notice
from ...service.cleanup.changes import Effect, Outcome, Step, requests
from ...service.live import past_runs
from ...service.live import runs as runs_service
from ...service.live.runs import State
from ..actions import AnyAction, Delete, request_for
from ..problems import Problem, problem_of
from ..routing import Answered, Asked, Routes, shaped
from ..typed_input import MOST_KEYS, Limit, Offset, Text, next_offset
from ..user_state import UserState

routes = Routes()
_QUICK_RUN_SECONDS = 2
_PAST_OUTCOMES: dict[str, Outcome] = {"done": "done", "undone": "blocked", "unfinished": "failed"}


class Named(Struct, kw_only=True):
    key: str
    kind: str
    title: str | None
    title_notice: Notice | None  # for what has no title of its own


class PlanItem(Named):
    """With an `outcome`, nothing will be done about it, for that `reason`."""

    source: str
    workspace: str | None
    last_active_at: datetime | None
    subagents: int
    bytes: int
    outcome: Outcome | None
    reason: str | None
    notice: Notice | None
    step: Step | None
    effect: Effect
    is_reversible: bool = False


class Plan(Answered):
    id: str
    action: str
    items: list[PlanItem]
    releases: bool = False  # the host is first asked to close what it holds


@routes.add("POST", "/plans", changes=True, is_slow=True)
def make_plan(user: UserState, body: AnyAction) -> Plan:
    """What an action would do, with whatever would be blocked right now. Nothing changes.

    The server remembers each user's last 100 plans, until it stops.
    """
    offered = user.runs.offer(request_for(user, body), isinstance(body, Delete) and body.offer_release)
    items = [shaped(item, PlanItem) for item in offered.plan.items]
    releases = isinstance(request := offered.plan.request, requests.Delete) and request.release
    return Plan(
        id=offered.id, action=str(body.__struct_config__.tag), items=items, releases=releases, notices=offered.notices
    )


class Consent(Asked):
    skip: Annotated[list[Text], Meta(max_length=MOST_KEYS, description="Keys of items to leave out.")] = []


class RunItem(Named):
    """The outcome is null until the run is over."""

    outcome: Outcome | None
    reason: str | None
    bytes: int
    notice: Notice | None = None
    action: str | None = None  # only in a run that is known from the journal alone


class Run(Answered, kw_only=True):
    id: str
    state: State
    stage: str | None = None
    stage_notice: Notice | None = None
    done: int = 0
    total: int = 0
    items: list[RunItem]
    can_be_undone: bool | None = None
    freed_bytes: int | None = None
    trash_bytes: int | None = None
    error: Problem | None = None


def _run(run: runs_service.Run) -> Run:
    state, (stage, done, total) = run.state, run.progress
    english = str(stage) if stage else None
    shown = Run(id=run.id, state=state, stage=english, stage_notice=stage, done=done, total=total, items=[])
    if state in ("waiting", "running") or run.applied is None:
        shown.items = [shaped(item.saying(None), RunItem) for item in run.plan.items]
        shown.error = problem_of(run.error) if run.error and state == "failed" else None
        return shown
    applied, planned = run.applied, {item.key: asdict(item) for item in run.plan.items}
    unplanned = {"kind": "conversation", "title": None, "title_notice": None}  # a waiting delete that became due
    shown.items = [shaped(planned.get(result.key, unplanned) | asdict(result), RunItem) for result in applied.results]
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
    operations = past_runs.operations_of(user.context, id).rows
    items = [
        shaped(row | {"outcome": _PAST_OUTCOMES[row["outcome"]], "reason": row["action"]}, RunItem)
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
    first: Named
    can_be_undone: bool  # as things stand now
    is_undone: bool


class History(Answered):
    items: list[PastRun]
    total: int
    next_offset: int | None


@routes.add("GET", "/runs")
def history(user: UserState, query: HistoryQuery) -> History:
    """Every run that changed something, the last one first, those of the command line too."""
    found = past_runs.past_runs(user.context, limit=query.limit, offset=query.offset)
    following = next_offset(query.offset, len(found.rows), found.total)
    runs = [row | {"first_key": row["first"]["key"], "first_title": row["first"]["title"]} for row in found.rows]
    return History(items=shaped(runs, list[PastRun]), total=found.total, next_offset=following)


class UploadQuery(Asked):
    name: Annotated[str, Meta(max_length=300, description="What messages call it, such as the file's name.")] = "upload"


class Upload(Struct):
    id: str


@routes.add("POST", "/uploads", changes=True, is_slow=True)
def upload(user: UserState, query: UploadQuery, body: bytes) -> Upload:
    """Hold a package of up to 64 MiB for the action `import`. The server keeps each user's last 20."""
    return Upload(user.keep_upload(body, query.name))

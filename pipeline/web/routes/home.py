"""The state of the server, and the figures of the home."""

from datetime import date, datetime
from typing import Annotated, Literal

from msgspec import Meta, Struct
from msgspec.structs import asdict

from ...notices import Notice
from ...service.cleanup import doctor as doctor_service
from ...service.cleanup import orphans as orphans_service
from ...service.cleanup.could_go import StepTotal
from ...service.live.following import Following
from ...service.measure import overview as overview_service
from ...service.measure import usage as usage_service
from ...service.measure.overview import Amount, Month, NextStep
from ..routing import Answered, Asked, Routes, shaped
from ..typed_input import Limit, Moment, Offset, Text, Zone, context_in, moment, next_offset
from ..user_state import UserState

routes = Routes()
_LONGEST_WAIT = 20


class StatusQuery(Asked):
    after: Annotated[int, Meta(ge=0, le=2**53)] | None = None


class Status(Struct):
    generation: int
    edits: int  # rises with the generation, unless only logs or files have changed
    is_ready: bool
    stage: str | None
    stage_notice: Notice | None
    done: int
    total: int
    error: str | None
    error_notice: Notice | None
    user: str | None
    is_read_only: bool


@routes.add("GET", "/status", needs_catalog=False)
async def status(user: UserState, query: StatusQuery) -> Status:
    """The sync's progress, and a generation that rises whenever the catalog changes.

    With `after`, it waits up to 20 seconds for a generation other than that, or for progress.
    Other routes wait until the first sync is over.
    """
    before: Following = user.follower.state
    for _ in range(_LONGEST_WAIT):
        user.follower.notice_reader()
        if (now := user.follower.state) != before or now.generation != query.after or user.is_closing:
            break
        await user.wait_until(lambda state: state != before, seconds=1)
    now = user.follower.state
    sentences = {"error": now.error and str(now.error), "error_notice": now.error}
    sentences |= {"stage": now.stage and str(now.stage), "stage_notice": now.stage}
    return shaped(asdict(now) | sentences | {"user": user.user, "is_read_only": user.is_read_only}, Status)


class ZoneQuery(Asked):
    tz: Zone | None = None


class Finding(Struct):
    source: str
    problem: str
    subject: str | None
    detail: str | None
    remedy: str | None
    notice: Notice | None
    remedy_notice: Notice | None
    title: str | None  # of the conversation that is the subject
    root_key: str | None  # the conversation that the subject belongs to
    root_title: str | None
    can_be_repaired: bool

    def __post_init__(self) -> None:
        """Beside its conversation's title, a log's encoded path tells a person nothing. `detail` keeps it."""
        if self.root_key and self.notice:
            self.notice = doctor_service.without_file(self.notice)


class WaitingDelete(Struct):
    session_key: str
    title: str | None


class Overview(Answered):
    home: str
    other_homes: list[str]
    conversations: int
    blank: int
    subagents: int
    trashed: int
    waiting_deletes: list[WaitingDelete]
    is_partial: bool
    disk: dict[str, int]
    catalog_bytes: int
    month: Month | None
    has_policy: bool
    policy_error: str | None
    policy_error_notice: Notice | None
    steps: list[StepTotal] | None
    to_trash: Amount | None
    orphans: Amount | None
    host: str | None
    host_notice: Notice | None
    problems: list[Finding]
    unchecked: int
    next_step: NextStep


@routes.add("GET", "/overview", is_slow=True)
def overview(user: UserState, query: ZoneQuery) -> Overview:
    """The main home at a glance: counts, disk by kind, this month, what could be freed, and problems."""
    return shaped(overview_service.overview(context_in(user, query.tz)), Overview)


class Findings(Answered):
    rows: list[Finding]
    unchecked: int


@routes.add("GET", "/findings", is_slow=True)
def findings(user: UserState, query: Asked) -> Findings:
    """What `doctor` finds. Unlike the overview, it checks every log that has changed, however long that takes."""
    return shaped(doctor_service.doctor(user.follower.strict_context()), Findings)


class UsageQuery(ZoneQuery):
    by: Annotated[list[Literal["day", "week", "month", "model", "workspace", "session"]], Meta(max_length=6)] = []
    since: Moment | None = None
    until: Moment | None = None
    source: Text | None = None


class Figures(Struct, kw_only=True):
    calls: int
    input_tokens: int | None
    output_tokens: int | None
    cache_read_tokens: int | None
    cache_write_tokens: int | None
    total_tokens: int | None
    costs: dict[str, float] | None
    unpriced_calls: int
    unmetered_calls: int
    incomplete_sessions: int


class UsageRow(Figures, omit_defaults=True):
    day: date | None = None
    week: date | None = None
    month: str | None = None
    model: str | None = None
    workspace: str | None = None
    workspace_key: str | None = None
    session_key: str | None = None
    title: str | None = None


class Usage(Answered):
    rows: list[UsageRow]
    total: Figures
    list_prices: str | None


@routes.add("GET", "/usage", is_slow=True)
def usage(user: UserState, query: UsageQuery) -> Usage:
    """Tokens, and costs by currency, for each day or other grouping. Purged conversations still count."""
    since, until = moment(query.since, query.tz), moment(query.until, query.tz)
    context = context_in(user, query.tz)
    return shaped(usage_service.usage(context, query.by or "day", since=since, until=until, source=query.source), Usage)


class OrphansQuery(Asked):
    offset: Offset = 0
    limit: Limit = 100


class Orphan(Struct):
    attachment_id: str
    kind: str
    bytes: int
    changed_at: datetime


class Orphans(Answered):
    items: list[Orphan]
    total: int
    total_bytes: int
    next_offset: int | None
    kept: dict[str, int]


@routes.add("GET", "/orphans", is_slow=True)
def orphans(user: UserState, query: OrphansQuery) -> Orphans:
    """Pictures that nothing refers to, the largest first. It is refused if part of the home cannot be searched."""
    found = orphans_service.orphan_attachments(user.follower.strict_context())
    page = found.items[query.offset : query.offset + query.limit]
    return Orphans(
        items=shaped(page, list[Orphan]),
        total=len(found.items),
        total_bytes=found.total_bytes,
        next_offset=next_offset(query.offset, len(page), len(found.items)),
        kept=dict(found.kept),
        notices=found.notices,
    )

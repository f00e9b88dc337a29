"""Listing and searching conversations."""

import threading
from datetime import datetime
from typing import Annotated, Literal

from msgspec import Meta, Struct
from msgspec.structs import replace

from ...errors import Refused
from ...notices import Notice, notice
from ...service.browse import finding
from ...service.browse.conversations import Filters, Status
from ...service.cleanup import labels
from ...service.cleanup import trash as trash_service
from ...units import parse_size_with_unit
from ..routing import Answered, Asked, Routes, shaped
from ..typed_input import MOST_KEYS, Limit, Moment, Offset, Text, Zone, context_in, moment, next_offset, parsed
from ..user_state import UserState

routes = Routes()
_Several = Annotated[list[Text], Meta(max_length=100, description="Repeat it for several, of which any will do.")]


class Selection(Asked):
    q: Annotated[str, Meta(max_length=500, description="Words that all occur, in any order.")] = ""
    ranked: Annotated[bool, Meta(description="Any of the words will do, as in `search --ranked`.")] = False
    said_since: Moment | None = None
    said_until: Moment | None = None
    hide_orphans: Annotated[bool, Meta(description="Leave out subagents whose conversation is gone.")] = False
    tools: Annotated[bool, Meta(description="Search tools and reasoning too.")] = False
    source: _Several = []
    workspace: _Several = []
    tag: _Several = []
    status: Annotated[list[Status], Meta(max_length=5, description="Without it, the trash is left out.")] = []
    min_size: Annotated[str, Meta(max_length=100, description="Such as 500000 or 2MiB.")] | None = None
    since: Moment | None = None
    until: Moment | None = None
    model: Annotated[str, Meta(max_length=1_000, description="It called this model.")] | None = None
    called_since: Moment | None = None
    called_until: Moment | None = None
    sort: Literal["newest", "oldest", "largest", "costliest", "title"] | None = None
    tz: Zone | None = None


class PageQuery(Selection):
    offset: Offset = 0
    limit: Limit = 50


class Part(Struct):
    text: str
    is_hit: bool


class Hit(Struct):
    found_in: str
    position: int
    kind: str
    time: datetime | None
    snippet_parts: list[Part]


class Conversation(Struct):
    session_key: str
    session_id: str
    source: str
    state: str
    kind: str
    title: str | None
    workspace: str | None
    workspace_key: str | None
    created_at: datetime | None
    last_active_at: datetime | None
    modified_at: datetime | None
    trashed_at: datetime | None
    bytes: int
    subagents: int
    is_pinned: bool | None
    is_archived: bool | None
    incomplete_sessions: int
    tags: list[str]
    is_delete_pending: bool
    costs: dict[str, float] | None  # by currency, of the calls that `model`, `called_since` and `called_until` leave
    is_cost_partial: bool | None
    title_parts: list[Part] | None = None
    hits: list[Hit] = []
    has_all_words: bool = True
    is_faulty: bool = False
    can_be_repaired: bool = False


class Conversations(Answered):
    items: list[Conversation]
    total: int
    with_all_words: int
    hidden_orphans: int
    next_offset: int | None


def _find(
    user: UserState, query: Selection, limit: int, offset: int, with_hits: bool, cancel: threading.Event | None = None
) -> finding.Found:
    filters = Filters(
        in_source=tuple(query.source) or None,
        in_workspace=tuple(query.workspace) or None,
        tagged=tuple(query.tag) or None,
        status=tuple(query.status) or None,
        min_bytes=parsed(parse_size_with_unit, query.min_size),
        since=moment(query.since, query.tz),
        until=moment(query.until, query.tz),
    )
    calls = finding.Calls(query.model, moment(query.called_since, query.tz), moment(query.called_until, query.tz))
    said = moment(query.said_since, query.tz), moment(query.said_until, query.tz)
    return finding.find(
        context_in(user, query.tz).watched(cancel=cancel),
        filters,
        words=finding.Words(query.q, query.ranked, query.tools, *said),
        calls=None if calls == finding.Calls() else calls,
        sort=query.sort,
        limit=limit,
        offset=offset,
        hide_orphans=query.hide_orphans,
        with_hits=with_hits,
    )


@routes.add("GET", "/conversations")
def conversations(user: UserState, query: PageQuery, cancel: threading.Event) -> Conversations:
    """A page of conversations, the newest first, or with `q` the best."""
    page = _find(user, query, query.limit, query.offset, with_hits=True, cancel=cancel)
    return Conversations(
        items=shaped(page.rows, list[Conversation]),
        total=page.total,
        with_all_words=page.with_all_words,
        hidden_orphans=page.hidden_orphans,
        next_offset=next_offset(query.offset, len(page.rows), page.total),
        notices=page.notices,
    )


class SelectedKeys(Answered):
    keys: list[str]


@routes.add("GET", "/keys", is_slow=True)
def keys(user: UserState, query: Selection) -> SelectedKeys:
    """The keys of the conversations on all pages, for a plan. They hold every word, even with `ranked`."""
    page = _find(user, replace(query, ranked=False), MOST_KEYS, 0, with_hits=False)
    if page.total > MOST_KEYS:
        raise Refused(notice("server.too_many_matches", most=MOST_KEYS))
    return SelectedKeys(keys=[row["session_key"] for row in page.rows], notices=page.notices)


class Choice(Struct, omit_defaults=True):
    value: str
    label: str
    is_writable: bool | None = None


class Choices(Answered):
    sources: list[Choice]
    workspaces: list[Choice]
    tags: list[Choice]
    directories: list[Choice]  # the project folders of the main home


@routes.add("GET", "/choices")
def choices(user: UserState) -> Choices:
    """The values that the filters `source`, `workspace` and `tag` can take."""
    return shaped(finding.choices(user.context), Choices)


class TrashQuery(Asked):
    offset: Offset = 0
    limit: Limit = 50


class Trashed(Struct):
    session_key: str
    source: str
    title: str | None
    workspace: str | None
    trashed_at: datetime | None
    subagents: int
    bytes: int


class SetAside(Struct):
    kind: str
    kind_notice: Notice
    count: int
    bytes: int


class Trash(Answered):
    items: list[Trashed]
    total: int
    total_bytes: int
    next_offset: int | None
    set_aside: list[SetAside]


@routes.add("GET", "/trash")
def trash(user: UserState, query: TrashQuery) -> Trash:
    """What is in the trash, the last to go there first, and what else emptying it would destroy."""
    found = trash_service.trash(user.context)
    page = found.rows[query.offset : query.offset + query.limit]
    return Trash(
        items=shaped(page, list[Trashed]),
        total=len(found.rows),
        total_bytes=found.total_bytes,
        next_offset=next_offset(query.offset, len(page), len(found.rows)),
        set_aside=[shaped(row | {"kind_notice": labels.kind(row["kind"])}, SetAside) for row in found.set_aside],
        notices=found.notices,
    )

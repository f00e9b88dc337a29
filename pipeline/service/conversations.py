"""Listing conversations, and the workspaces that they are in."""

import time

import msgspec

from ..catalog.filters import FILTERED_GROUPS
from ..catalog.filters import Filters as Filters
from ..catalog.filters import Status as Status
from ..catalog.query import require_source, rows
from .context import Call, require_seconds, service
from .results import Rows, chosen, columns_of, query

_LAST_USED = "coalesce(last_active_at, modified_at)"
SORTS = {
    "newest": f"{_LAST_USED} desc nulls last, modified_at desc",
    "oldest": f"{_LAST_USED} nulls last, modified_at",
    "largest": "bytes desc",
    "title": "lower(coalesce(title, session_id))",
}
_GROUPS = f"(from {FILTERED_GROUPS} where $before is null or epoch_ms({_LAST_USED}) < $before)"
_LISTED = f"""
    select
        * exclude (is_understood, last_active_at),
        concat_ws(
            ', ', nullif(state, 'present'), if(is_pinned, 'pinned', null), if(is_archived, 'archived', null),
            nullif(kind, 'root')
        ) as flags,
        last_active_at,
        count(*) over () as total
    from {_GROUPS}
"""
_BY_WORKSPACE = f"""
    select
        workspace_key, max(workspace) as workspace, count(*) as conversations, sum(subagents) as subagents,
        sum(bytes) as bytes, max(modified_at) as modified_at, max(last_active_at) as last_active_at
    from {_GROUPS}
    group by workspace_key
    order by conversations desc, workspace_key
"""
NO_FILTERS = Filters()


class ConversationPage(Rows):
    total: int  # how many pass the filters, on all pages together


def with_zone(call: Call, filters: Filters) -> Filters:
    return msgspec.structs.replace(filters, since=call.in_zone(filters.since), until=call.in_zone(filters.until))


def _parameters(call: Call, filters: Filters, older_than: float | None) -> dict[str, object]:
    require_seconds(older_than=older_than)
    before = None if older_than is None else (time.time() - older_than) * 1000
    return {"before": before, **with_zone(call, filters).parameters()}


@service
def conversations(
    call: Call,
    filters: Filters = NO_FILTERS,
    *,
    older_than: float | None = None,
    sort: str = "newest",
    limit: int | None = None,
    offset: int = 0,
) -> ConversationPage:
    """Conversations, with their subagents folded in."""
    parameters = _parameters(call, filters, older_than)
    ordered = f"{_LISTED} order by {chosen(sort, SORTS)}, session_key limit $size offset $skipped"
    with call.reading() as connection:
        require_source(connection, filters.in_source)
        found = rows(connection, ordered, size=limit, skipped=offset, **parameters)
        columns = columns_of(connection)[:-1]
        counted = found or rows(connection, f"select count(*) as total from {_GROUPS}", **parameters)
    total = counted[0]["total"]
    for row in found:
        del row["total"]
    return ConversationPage(columns, found, total)


@service
def workspaces(call: Call, filters: Filters = NO_FILTERS, *, older_than: float | None = None) -> Rows:
    """How many conversations each workspace holds."""
    with call.reading() as connection:
        require_source(connection, filters.in_source)
        return query(connection, _BY_WORKSPACE, **_parameters(call, filters, older_than))

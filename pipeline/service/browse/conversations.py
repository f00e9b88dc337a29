"""Listing conversations, and the workspaces that they are in."""

import time
from collections.abc import Mapping
from datetime import datetime
from typing import TYPE_CHECKING

import msgspec

from ...catalog.filter_names import explain_misses, require_sources, with_directories
from ...catalog.filters import SHOWN_GROUPS
from ...catalog.filters import Filters as Filters
from ...catalog.filters import Status as Status
from ...catalog.query import column, rows, strings
from ...scan.scope import LOGS
from ..context import Call, require_seconds, service
from ..results import Rows, chosen, columns_of, query
from .fault_marks import mark_faults

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

_LAST_USED = "coalesce(last_active_at, modified_at)"
SORTS = {
    "newest": f"{_LAST_USED} desc nulls last, modified_at desc",
    "oldest": f"{_LAST_USED} nulls last, modified_at",
    "largest": "bytes desc",
    "costliest": "currency desc nulls last, cost desc",  # currencies are never converted
    "title": "lower(coalesce(title, session_id))",
}
_GROUPS = f"(from {SHOWN_GROUPS} where $before is null or epoch_ms({_LAST_USED}) < $before)"
_AMONG = f"""(
    select unnest({strings("keys")}) as session_key, unnest(from_json($precedences, '["integer"]')) as precedence
)"""
_COSTS = "_conversation_costs(in_model := $model, since := $called_since, until := $called_until)"
_LISTED = """
    select
        * exclude (is_understood),
        concat_ws(
            ', ', nullif(state, 'present'), if(is_pinned, 'pinned', null), if(is_archived, 'archived', null),
            nullif(kind, 'root')
        ) as flags,
        count(*) over () as total
"""
# An orphan that holds a person's prompts is a conversation.
_ORPHANS = """
    select session_key from session_groups
    where kind = 'subagent' and session_key not in (
        select root_key from sessions semi join (select session_key from _prompts where is_human) using (session_key)
    )
"""
_WAITING = "select session_key from pending_deletes() where drop_reason is null"
_TAGS = """
    select root_key, min(tag) as tag
    from tags join sessions using (session_key)
    group by root_key, lower(tag)
    order by lower(tag)
"""
_BY_WORKSPACE = f"with chosen_groups as {_GROUPS} from _workspace_totals('chosen_groups')"
NO_FILTERS = Filters()


class Calls(msgspec.Struct, frozen=True):
    """Only conversations that called this model, in this time."""

    model: str | None = None
    since: datetime | None = None
    until: datetime | None = None


class ConversationPage(Rows):
    total: int  # how many pass the filters, on all pages together


def with_zone(call: Call, filters: Filters) -> Filters:
    return msgspec.structs.replace(filters, since=call.in_zone(filters.since), until=call.in_zone(filters.until))


def understood(call: Call, connection: "DuckDBPyConnection", filters: Filters) -> Filters:
    """The filters as the catalog needs them: times with their zone, and directories spelt out."""
    require_sources(connection, filters)
    return with_directories(connection, with_zone(call, filters))


def orphaned_subagents(connection: "DuckDBPyConnection") -> set[str]:
    return set(column(connection, _ORPHANS))


def _parameters(filters: Filters, older_than: float | None) -> dict[str, object]:
    require_seconds(older_than=older_than)
    before = None if older_than is None else (time.time() - older_than) * 1000
    return {"before": before, **filters.parameters()}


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
    with call.reading(LOGS) as connection:
        filters = understood(call, connection, filters)
        return page_of_conversations(call, connection, filters, older_than, sort, limit, offset)


def page_of_conversations(
    call: Call,
    connection: "DuckDBPyConnection",
    filters: Filters,
    older_than: float | None,
    sort: str,
    limit: int | None,
    offset: int,
    among: Mapping[str, int] | None = None,
    costs_of: Calls | None = None,
) -> ConversationPage:
    """The filters are `understood`. `among` leaves only these keys, and puts those with the lowest number first.

    Pricing every call takes a while, so rows have costs only with `costs_of`, or if the order needs them.
    """
    groups, first = (_GROUPS, "") if among is None else (f"{_GROUPS} join {_AMONG} using (session_key)", "precedence, ")
    order = f"{first}{chosen(sort, SORTS)}, session_key"
    costs, priced = "", {}
    if calls := costs_of or (Calls() if sort == "costliest" else None):
        costs = f"left join {_COSTS} using (session_key)"
        priced = {
            "model": calls.model,
            "called_since": call.in_zone(calls.since),
            "called_until": call.in_zone(calls.until),
        }
    ordered = f"{_LISTED} from {groups} {costs} order by {order} limit $size offset $skipped"
    parameters = _parameters(filters, older_than)
    if among is not None:
        parameters |= {"keys": list(among), "precedences": list(among.values())}
    found = rows(connection, ordered, size=limit, skipped=offset, **parameters, **priced)
    columns = columns_of(connection)[:-1]
    counted = found or rows(connection, f"select count(*) as total from {groups}", **parameters)
    total = counted[0]["total"]
    explain_misses(connection, filters, call.job, is_empty=not total and among is None)
    tags: dict[str, list[str]] = {}
    for row in rows(connection, _TAGS):
        tags.setdefault(row["root_key"], []).append(row["tag"])
    # The macro takes a while to plan, and most homes have no such delete.
    waiting = column(connection, _WAITING) if column(connection, "from _wishes limit 1") else []
    for row in found:
        del row["total"]
        row["tags"] = tags.get(row["session_key"], [])
        row["is_delete_pending"] = row["session_key"] in waiting
        if row["is_delete_pending"]:
            row["flags"] = ", ".join(filter(None, ("delete pending", row["flags"])))
    mark_faults(connection, found)
    return ConversationPage([*columns, "tags", "is_delete_pending", "is_faulty", "can_be_repaired"], found, total)


@service
def workspaces(call: Call, filters: Filters = NO_FILTERS, *, older_than: float | None = None) -> Rows:
    """How many conversations each workspace holds."""
    with call.reading(LOGS) as connection:
        filters = understood(call, connection, filters)
        found = query(connection, _BY_WORKSPACE, **_parameters(filters, older_than))
        explain_misses(connection, filters, call.job, is_empty=not found.rows)
    return found

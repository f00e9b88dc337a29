"""Explaining a bill: what the money went on, and where less could have been paid."""

from collections import defaultdict
from datetime import datetime
from typing import TYPE_CHECKING

from msgspec import Struct

from ...catalog.health import require_journals
from ...catalog.query import column, require_source, rows
from ...masking.giveaways import SecretSources
from ...masking.masker import Masker
from ...notices import Notice, notice
from ..browse.reading import resolve
from ..context import Call, PathName, service
from ..given_prices import use_prices
from ..results import Answer, Row, Rows, query
from .prices import warn_of_unpriced

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

_MOST_FINDINGS = 5
_LEAST_SHARE = 0.01  # of the bill; a smaller finding is not worth anyone's time
_CALLS = "create or replace temp table _why_calls as from _call_misses($key, $since, $until, $source)"
_STRETCHES = "create or replace temp table _why_stretches as from _context_stretches($key, $since)"
_CARRIED = "create or replace temp table _why_carried as from _carried_blocks('_why_calls', '_why_stretches')"
_TOTALS = """
    select
        currency, count(*) as calls, coalesce(sum(total_tokens), 0)::bigint as tokens, sum(cost) as cost,
        count(*) filter (total_tokens is null) as unmetered_calls
    from _why_calls group by currency order by currency
"""
_UNPRICED = """
    select model, origin, lacking, count(*) as unpriced_calls from _why_calls
    where total_tokens is not null and cost is null group by all
"""
_UNREAD = """
    select 1 from sessions
    where is_incomplete and ($key is null or root_key = $key) and ($source is null or source = $source)
        and ($since is null or modified_at >= $since::timestamptz)
        and ($until is null or created_at < $until::timestamptz)
    limit 1
"""
_HAS_CALLS = "select 1 from counted_calls where root_key = $key limit 1"


class Part(Struct):
    part: str  # as in the view cost_parts
    name: str | None  # the tool
    label: str
    label_notice: Notice
    tokens: int
    costs: dict[str, float]  # by currency
    share: float  # of the cost, or of the tokens if nothing has a price


class Finding(Struct):
    kind: str  # a cause of the view cache_misses, `carried` or `peak`
    cost: float | None  # None if a price is unknown
    currency: str | None
    tokens: int
    calls: int
    conversation: str | None  # this and the next four say where to look
    session_key: str | None  # a subagent's, if it was one. None once the log is gone.
    title: str | None
    turn: int | None
    position: int | None
    message: str
    notice: Notice
    remedy: str
    remedy_notice: Notice


class Why(Answer):
    conversation: str | None
    calls: int
    total_tokens: int
    costs: dict[str, float]  # by currency
    unpriced_calls: int
    unmetered_calls: int
    is_partial: bool  # the costs are too low, since some call has no price or no counts, or some log is not read whole
    parts: list[Part]  # the largest first
    findings: list[Finding]  # the largest first. They may overlap, so their costs do not add up.


@service
def why(
    call: Call,
    key: str | None = None,
    *,
    since: datetime | None = None,
    until: datetime | None = None,
    source: str | None = None,
    prices: PathName | None = None,
    redact: bool = False,
) -> Why:
    """With a `key`, only that conversation and its subagents. `redact` masks secrets in titles."""
    since, until = call.in_zone(since), call.in_zone(until)
    with call.reading() as connection:
        require_journals(connection)
        require_source(connection, source)
        use_prices(connection, prices)
        key = None if key is None else _conversation_of(connection, key)
        rows(connection, _CALLS, key=key, since=since, until=until, source=source)
        rows(connection, _STRETCHES, key=key, since=since)
        connection.execute(_CARRIED)
        totals, unpriced = rows(connection, _TOTALS), rows(connection, _UNPRICED)
        parts = rows(connection, "from _bill_parts('_why_calls', '_why_carried')")
        found = _worth_telling(rows(connection, "from _bill_findings('_why_calls', '_why_carried')"), totals)
        warn_of_unpriced(unpriced, call.job)
        has_unread_logs = column(connection, _UNREAD, key=key, since=since, until=until, source=source)
        if redact:
            masker = Masker([], hides_homes=not call.opened)
            shown = [row["session_key"] for row in found if row["session_key"]]
            SecretSources(connection, call.job, masker=masker).learn(shown)
            found, parts = masker.value(found), masker.value(parts)
    unpriced_calls = sum(row["unpriced_calls"] for row in unpriced)
    unmetered_calls = sum(row["unmetered_calls"] for row in totals)
    return Why(
        conversation=key,
        calls=sum(row["calls"] for row in totals),
        total_tokens=sum(row["tokens"] for row in totals),
        costs=_costs(totals),
        unpriced_calls=unpriced_calls,
        unmetered_calls=unmetered_calls,
        is_partial=bool(unpriced_calls or unmetered_calls or has_unread_logs),
        parts=_parts(parts),
        findings=list(map(_finding, found)),
    )


@service
def context_of_calls(call: Call, key: str) -> Rows:
    """One row for each chat call of a session: its context, how much of that was cached, and why not more."""
    with call.reading(warn=False) as connection:
        return query(connection, "from _context_chart($key)", key=resolve(connection, key))


def _conversation_of(connection: "DuckDBPyConnection", name: str) -> str:
    """`usage` also lists conversations that are gone, under keys of their own."""
    if name.startswith(("purged:", "removed:")) and column(connection, _HAS_CALLS, key=name):
        return name
    key = resolve(connection, name)
    return str(column(connection, "select root_key from sessions where session_key = $key", key=key)[0])


def _costs(found: list[Row]) -> dict[str, float]:
    return {row["currency"]: row["cost"] for row in found if row["currency"]}


def _parts(found: list[Row]) -> list[Part]:
    by_part = defaultdict(list)
    for row in found:
        by_part[row["part"], row["name"]].append(row)
    parts, per_cost, all_tokens = [], _share_per_cost(found), sum(row["tokens"] for row in found)
    for (part, name), own in by_part.items():
        label = notice("why.part_tool", name=name) if part == "tool" else notice(f"why.part_{part}")
        tokens = sum(row["tokens"] for row in own)
        if per_cost:
            share = sum(row["cost"] * per_cost[row["currency"]] for row in own if row["cost"])
        else:
            share = tokens / (all_tokens or 1)
        parts.append(Part(part, name, str(label), label, tokens, _costs(own), float(share)))
    return sorted(parts, key=lambda part: (-part.share, -part.tokens, part.label))


def _share_per_cost(found: list[Row]) -> dict[str, float]:
    """By currency. Currencies are never converted, so each weighs as much as the tokens that it paid for."""
    tokens: defaultdict[str, float] = defaultdict(float)
    costs: defaultdict[str, float] = defaultdict(float)
    for row in found:
        if row["cost"]:
            tokens[row["currency"]] += row["tokens"]
            costs[row["currency"]] += row["cost"]
    paid_for = sum(tokens.values())
    return {currency: tokens[currency] / paid_for / cost for currency, cost in costs.items()} if paid_for else {}


def _worth_telling(found: list[Row], totals: list[Row]) -> list[Row]:
    """Currencies are never converted, so each finding goes by its share of the bill in its own."""
    costs, tokens = _costs(totals), sum(row["tokens"] for row in totals)

    def share(row: Row) -> float:
        if row["cost"] is None:
            return float(row["tokens"] / tokens)
        return float(row["cost"] / costs[row["currency"]]) if costs[row["currency"]] else 0

    large = [row for row in found if share(row) >= _LEAST_SHARE]
    return sorted(large, key=lambda row: (-share(row), row["kind"], row["session_key"] or ""))[:_MOST_FINDINGS]


def _finding(row: Row) -> Finding:
    kind = row["kind"]
    if kind == "carried":
        said = notice("why.carried", name=row["name"], size=row["output_tokens"], calls=row["calls"])
    elif kind == "peak":
        said = notice("why.peak", calls=row["calls"])
    else:
        model = row["model"] or notice("usage.unnamed_model")
        route = notice("usage.model_from", model=model, provider=row["provider"]) if row["provider"] else model
        cause = notice(f"why.cause_{kind}")
        said = notice(
            "why.miss", route=route, calls=row["calls"], of=row["of_calls"], tokens=row["tokens"], cause=cause
        )
    remedy = notice(f"why.remedy_{kind}")
    facts = {name: row[name] for name in Finding.__struct_fields__ if name in row}
    return Finding(**facts, message=str(said), notice=said, remedy=str(remedy), remedy_notice=remedy)

"""Gathering the figures for the report page."""

import os
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from typing import TYPE_CHECKING, Any

from msgspec import Struct

from ...catalog.filters import AgeBy
from ...catalog.gaps import VOUCHED, require_every_mention, vouched_locations, warn_of_unfollowed_links
from ...catalog.health import require_journals
from ...catalog.query import rows
from ...catalog.stored_notices import sentence_columns, with_notices
from ...errors import DshdbError, Refused
from ...executor.plans import english
from ...executor.requests import Clean, Prune
from ...notices import Notice
from ...scan.scope import EVERYTHING
from ...units import DAY
from ..cleanup.could_go import StepTotal, policy_or_error, step_totals, what_could_go
from ..context import Call, PathName, require_seconds, service
from ..given_prices import use_prices
from ..results import Answer, Row
from .prices import IN_USE, file_in_use, list_edition, warn_of_unpriced

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

_TOTALS = "select conversations, subagents from _home_counts()"
_CANDIDATES = "from retention(keep := $keep, days := $days, age_by := $age_by) order by bytes desc"
_VERDICTS = "select keep_reason from retention_all(keep := $keep, days := $days, age_by := $age_by)"
_UNJUDGED = ("age_unknown", "pins_unknown", "unreadable")
_STORES = "from _attachment_stores()"
_ORPHANS = f"""
    select orphan.*, home, path
    from orphan_attachments(grace_hours := $hours, files := $files, in_source := $source, {VOUCHED}) as orphan
    join attachments using (source, attachment_id, kind) join sources using (source)
    order by orphan.bytes desc, attachment_id
"""


class ByPolicy(Struct):
    """What `clean` would do."""

    has_policy: bool  # or else it is the starter
    steps: list[StepTotal]
    why_unknown: str | None
    why_unknown_notice: Notice | None


class Report(Answer, kw_only=True):
    made_at: datetime
    by_policy: ByPolicy | None  # None if a retention rule was asked for, which the next three then give
    keep: int
    older_than: float
    age_by: AgeBy
    grace: float
    files: bool
    homes: list[Row]
    totals: Row
    incomplete: list[Row]
    days: list[Row]
    models: list[Row]
    list_prices: str | None  # their version and date, if any call was priced with them
    own_prices: str | None  # the prices file, if any call was priced with it
    tools: list[Row]
    disk: list[Row]
    candidates: list[Row]
    unjudged: dict[str, int]  # how many conversations retention cannot judge, by `keep_reason`
    orphans: list[Row]  # of every home whose orphans can be told
    orphans_unknown: str | None  # why those of the others cannot, if there are any
    orphans_unknown_notices: list[Notice]
    stores: list[Row]  # a home for each attachment store, with its own `why_unknown` and `why_unknown_notice`
    hides_sessions: bool  # sessions may exist that no figure counts
    hides_bytes: bool  # a directory could not be listed, so its size is not counted
    vouched: list[str]
    db: str | None  # the catalog, unless the home alone leads to it


@service
def report(
    call: Call,
    *,
    keep: int | None = None,
    older_than: float | None = None,
    age_by: AgeBy | None = None,
    grace: float = DAY,
    files: bool = False,
    vouch: Sequence[str] = (),
    prices: PathName | None = None,
) -> Report:
    """Usage, tools, disk space, retention candidates and orphans, all of one moment.

    The candidates are those of `clean`. With `keep`, `older_than` or `age_by`, they are those of `prune`.
    """
    given: dict[str, Any] = {"keep": keep, "older_than": older_than, "age_by": age_by}
    given = {name: value for name, value in given.items() if value is not None}
    rule = Prune(**given)
    require_seconds(older_than=older_than, grace=grace)
    with call.reading(EVERYTHING.with_text(), for_decisions=True) as connection:
        require_journals(connection)
        use_prices(connection, prices)
        in_use = rows(connection, IN_USE, since=None, until=None, source=None)
        warn_of_unpriced(in_use, call.job)
        vouched = vouched_locations(connection, "local", vouch)
        homes, stores = rows(connection, "from sources order by source <> 'local', source"), rows(connection, _STORES)
        for home in homes:
            warn_of_unfollowed_links(connection, home["source"], call.job)
        orphans = []
        for store in stores:
            found, why = _orphans(connection, store["source"], grace, files, vouched)
            store |= sentence_columns("why_unknown", why)
            orphans += found
        problems = rows(connection, "select kind, hides_sessions from problems")
        by_policy, candidates, verdicts = _by_rule(connection, rule) if given else _by_policy(call, connection, vouch)
        reasons = Counter(row["keep_reason"] for row in verdicts)
        return Report(
            made_at=datetime.now(call.zone),
            by_policy=by_policy,
            keep=rule.keep,
            older_than=rule.older_than,
            age_by=rule.age_by,
            grace=grace,
            files=files,
            homes=homes,
            totals=rows(connection, _TOTALS)[0],
            incomplete=with_notices(rows(connection, "from sessions where is_incomplete order by session_key")),
            days=rows(connection, "from usage('day') where day is not null"),
            models=rows(connection, "from usage('model') where calls > 0"),
            list_prices=list_edition(in_use),
            own_prices=file_in_use(in_use),
            tools=rows(connection, "from tool_stats order by calls desc, name"),
            disk=rows(connection, "from disk_usage where bytes > 0 order by bytes desc"),
            candidates=candidates,
            unjudged={reason: reasons[reason] for reason in _UNJUDGED if reasons[reason]},
            orphans=orphans,
            orphans_unknown="\n".join(store["why_unknown"] for store in stores if store["why_unknown"]) or None,
            orphans_unknown_notices=[store["why_unknown_notice"] for store in stores if store["why_unknown"]],
            stores=stores,
            hides_sessions=any(problem["hides_sessions"] for problem in problems),
            hides_bytes=any(problem["kind"] == "unlisted" for problem in problems),
            vouched=vouched,
            db=_catalog_to_name(call),
        )


def _by_rule(connection: "DuckDBPyConnection", rule: Prune) -> tuple[None, list[Row], list[Row]]:
    parameters = {"keep": rule.keep, "days": rule.older_than / DAY, "age_by": rule.age_by}
    return None, rows(connection, _CANDIDATES, **parameters), rows(connection, _VERDICTS, **parameters)


def _by_policy(
    call: Call, connection: "DuckDBPyConnection", vouch: Sequence[str]
) -> tuple[ByPolicy, list[Row], list[Row]]:
    """The steps, the conversations that would go to the trash, and the verdict on every one."""
    from ...executor.actions import clean

    policy, has_policy, error = policy_or_error(call)
    if policy is None:
        return ByPolicy(has_policy, [], english(error), error), [], []
    try:
        items = what_could_go(connection, policy, vouch)
    except DshdbError as refusal:
        return ByPolicy(has_policy, [], str(refusal), refusal.notice), [], []
    verdicts = clean.judge(connection, Clean(policy, tuple(vouch)))
    taken = {item.key for item in items if item.step == "trash" and not item.outcome}
    candidates = sorted((row for row in verdicts if row["session_key"] in taken), key=lambda row: -row["bytes"])
    return ByPolicy(has_policy, step_totals(items), None, None), candidates, verdicts


def _catalog_to_name(call: Call) -> str | None:
    """The catalog holds the added homes and what was vouched for, so a command needs the same one."""
    from ...sync.store.location import catalog_path

    with suppress(DshdbError):
        if not os.environ.get("DSHDB_DB") and call.catalog.path == catalog_path(call.catalog.home, None):
            return None
    return str(call.catalog.path)


def _orphans(
    connection: "DuckDBPyConnection", source: str, grace: float, files: bool, vouched: list[str]
) -> tuple[list[Row], Notice | None]:
    try:
        require_every_mention(connection, source, vouched)
    except Refused as refusal:
        return [], refusal.notice
    return rows(connection, _ORPHANS, source=source, hours=grace / 3600, files=files, vouched=vouched), None

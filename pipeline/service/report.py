"""Gathering the figures for the report page."""

import os
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from typing import TYPE_CHECKING

from ..catalog.filters import AgeBy
from ..catalog.gaps import VOUCHED, require_every_mention, vouched_locations, warn_of_unfollowed_links
from ..catalog.health import require_journals
from ..catalog.query import rows
from ..errors import DshdbError, Refused
from ..scan.scope import EVERYTHING
from ..units import DAY
from .context import Call, PathName, require_seconds, service
from .prices import IN_USE, file_in_use, list_edition, use_prices, warn_of_unpriced
from .results import Answer, Row

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

_TOTALS = "select count(*) as conversations, sum(subagents) as subagents from session_groups where state = 'present'"
_CANDIDATES = "from retention(keep := $keep, days := $days, age_by := $age_by) order by bytes desc"
_UNJUDGED = """
    select keep_reason, count(*) as conversations
    from retention_all(keep := $keep, days := $days, age_by := $age_by)
    where keep_reason in ('pins_unknown', 'unreadable', 'age_unknown')
    group by keep_reason
    order by keep_reason
"""
# Homes that share an attachment store have the same orphans, so one of them speaks for all.
_STORES = """
    select source, home, is_writable from sources
    qualify row_number() over (
        partition by coalesce(store, home) order by source <> 'local', not is_writable, source
    ) = 1
    order by source <> 'local', source
"""
_ORPHANS = f"""
    select orphan.*, home, path
    from orphan_attachments(grace_hours := $hours, files := $files, in_source := $source, {VOUCHED}) as orphan
    join attachments using (source, attachment_id, kind) join sources using (source)
    order by orphan.bytes desc, attachment_id
"""


class Report(Answer, kw_only=True):
    made_at: datetime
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
    stores: list[Row]  # a home for each attachment store, with its own `why_unknown`
    hides_sessions: bool  # sessions may exist that no figure counts
    hides_bytes: bool  # a directory could not be listed, so its size is not counted
    vouched: list[str]
    db: str | None  # the catalog, unless the home alone leads to it


@service
def report(
    call: Call,
    *,
    keep: int = 10,
    older_than: float = 30 * DAY,
    age_by: AgeBy = "both",
    grace: float = DAY,
    files: bool = False,
    vouch: Sequence[str] = (),
    prices: PathName | None = None,
) -> Report:
    """Usage, tools, disk space, retention candidates and orphans, all of one moment."""
    require_seconds(older_than=older_than, grace=grace)
    with call.reading(EVERYTHING, for_decisions=True) as connection:
        require_journals(connection)
        use_prices(connection, prices)
        in_use = rows(connection, IN_USE, since=None, until=None, source=None)
        warn_of_unpriced(connection, in_use, call.job)
        vouched = vouched_locations(connection, "local", vouch)
        homes, stores = rows(connection, "from sources order by source <> 'local', source"), rows(connection, _STORES)
        for home in homes:
            warn_of_unfollowed_links(connection, home["source"], call.job)
        orphans = []
        for store in stores:
            found, store["why_unknown"] = _orphans(connection, store["source"], grace, files, vouched)
            orphans += found
        problems = rows(connection, "select kind, hides_sessions from problems")
        rule = {"keep": keep, "days": older_than / DAY, "age_by": age_by}
        return Report(
            made_at=datetime.now(call.zone),
            keep=keep,
            older_than=older_than,
            age_by=age_by,
            grace=grace,
            files=files,
            homes=homes,
            totals=rows(connection, _TOTALS)[0],
            incomplete=rows(connection, "from sessions where is_incomplete order by session_key"),
            days=rows(connection, "from usage('day') where day is not null"),
            models=rows(connection, "from usage('model') where calls > 0"),
            list_prices=list_edition(in_use),
            own_prices=file_in_use(in_use),
            tools=rows(connection, "from tool_stats order by calls desc, name"),
            disk=rows(connection, "from disk_usage where bytes > 0 order by bytes desc"),
            candidates=rows(connection, _CANDIDATES, **rule),
            unjudged={row["keep_reason"]: row["conversations"] for row in rows(connection, _UNJUDGED, **rule)},
            orphans=orphans,
            orphans_unknown="\n".join(store["why_unknown"] for store in stores if store["why_unknown"]) or None,
            stores=stores,
            hides_sessions=any(problem["hides_sessions"] for problem in problems),
            hides_bytes=any(problem["kind"] == "unlisted" for problem in problems),
            vouched=vouched,
            db=_catalog_to_name(call),
        )


def _catalog_to_name(call: Call) -> str | None:
    """The catalog holds the added homes and what was vouched for, so a command needs the same one."""
    from ..sync.location import catalog_path

    with suppress(DshdbError):
        if not os.environ.get("DSHDB_DB") and call.catalog.path == catalog_path(call.catalog.home, None):
            return None
    return str(call.catalog.path)


def _orphans(
    connection: "DuckDBPyConnection", source: str, grace: float, files: bool, vouched: list[str]
) -> tuple[list[Row], str | None]:
    try:
        require_every_mention(connection, source, vouched)
    except Refused as refusal:
        return [], str(refusal)
    return rows(connection, _ORPHANS, source=source, hours=grace / 3600, files=files, vouched=vouched), None

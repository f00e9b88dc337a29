"""Gathering the figures for the report page."""

from collections.abc import Sequence
from datetime import datetime
from typing import TYPE_CHECKING

from ..catalog.filters import AgeBy
from ..catalog.gaps import VOUCHED, require_every_mention, vouched_locations, warn_of_unfollowed_links
from ..catalog.health import require_journals
from ..catalog.query import rows
from ..errors import Refused
from ..scan.scope import EVERYTHING
from ..units import DAY
from .context import Call, PathName, require_seconds, service
from .prices import IN_USE, file_in_use, list_edition, use_prices, warn_of_unpriced
from .results import Answer, Row

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

_TOTALS = "select count(*) as conversations, sum(subagents) as subagents from session_groups where state = 'present'"
_CANDIDATES = "from retention(keep := $keep, days := $days, age_by := $age_by) order by bytes desc"
_ORPHANS = f"""
    select orphan.*, home, path
    from orphan_attachments(grace_hours := $hours, files := $files, in_source := 'local', {VOUCHED}) as orphan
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
    orphans: list[Row]
    orphans_unknown: str | None  # why the orphans cannot be told, if they cannot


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
        warn_of_unfollowed_links(connection, "local", call.job)
        orphans, why_unknown = _orphans(connection, grace, files, vouched_locations(connection, "local", vouch))
        return Report(
            made_at=datetime.now(call.zone),
            keep=keep,
            older_than=older_than,
            age_by=age_by,
            grace=grace,
            files=files,
            homes=rows(connection, "from sources order by source <> 'local', source"),
            totals=rows(connection, _TOTALS)[0],
            incomplete=rows(connection, "from sessions where is_incomplete order by session_key"),
            days=rows(connection, "from usage('day') where day is not null"),
            models=rows(connection, "from usage('model') where calls > 0"),
            list_prices=list_edition(in_use),
            own_prices=file_in_use(in_use),
            tools=rows(connection, "from tool_stats order by calls desc, name"),
            disk=rows(connection, "from disk_usage where bytes > 0 order by bytes desc"),
            candidates=rows(connection, _CANDIDATES, keep=keep, days=older_than / DAY, age_by=age_by),
            orphans=orphans,
            orphans_unknown=why_unknown,
        )


def _orphans(
    connection: "DuckDBPyConnection", grace: float, files: bool, vouched: list[str]
) -> tuple[list[Row], str | None]:
    try:
        require_every_mention(connection, "local", vouched)
    except Refused as refusal:
        return [], str(refusal)
    return rows(connection, _ORPHANS, hours=grace / 3600, files=files, vouched=vouched), None

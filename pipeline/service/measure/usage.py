"""Adding up tokens and their cost, and disk space."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime

from ...catalog.health import require_journals
from ...catalog.query import require_source, rows
from ...errors import BadInput
from ...notices import notice
from ...scan.scope import LOGS, SIDE_FILES
from ...sync.store import side_files
from ..context import Call, PathName, service
from ..given_prices import use_prices
from ..results import Row, Rows, chosen, query
from .prices import edition_in, warn_of_unpriced

# The columns that say what each row is about.
GROUPINGS = {
    "day": ["day"],
    "week": ["week"],
    "month": ["month"],
    "model": ["model"],
    "workspace": ["workspace", "workspace_key"],
    "session": ["session_key", "title", "workspace"],
}
TOKENS = [
    "input_tokens",
    "output_tokens",
    "cache_read_tokens",
    "cache_write_tokens",
    "reasoning_tokens",
    "total_tokens",
]
_COUNTS = ["calls", *TOKENS, "unmetered_calls", "incomplete_sessions"]
_FIGURES = [*_COUNTS, "cost", "currency", "costs", "unpriced_calls", "cache_hit_rate"]
_USAGE = "_usage_rows($first, $since, $until, $source, $others::varchar[])"
_DISK = "from disk_usage where $source is null or source = $source order by source <> 'local', source, bytes desc, name"


class Usage(Rows):
    total: Row  # the rows' figures added up
    list_prices: str | None  # their version and date, if any call was priced with them
    own_prices: str | None  # the prices file, if any call was priced with it


@service
def usage(
    call: Call,
    by: str | Sequence[str] = "day",
    *,
    since: datetime | None = None,
    until: datetime | None = None,
    source: str | None = None,
    prices: PathName | None = None,
) -> Usage:
    """Subagents count toward their conversation. Trashed, purged and removed sessions still count."""
    groupings = [by] if isinstance(by, str) else list(by)
    if not groupings:
        raise BadInput(notice("usage.no_grouping", choices=list(GROUPINGS)))
    columns = [*dict.fromkeys(name for grouping in groupings for name in chosen(grouping, GROUPINGS)), *_FIGURES]
    selection = {"since": call.in_zone(since), "until": call.in_zone(until), "source": source}
    with call.reading(LOGS) as connection:
        require_journals(connection)
        require_source(connection, source)
        use_prices(connection, prices)
        sql = f"select {', '.join(columns)}, list_price, own_prices, unpriced from {_USAGE}"
        found = rows(connection, sql, first=groupings[0], others=f"[{', '.join(groupings[1:])}]", **selection)
    warn_of_unpriced([gap for row in found for gap in row.pop("unpriced") or ()], call.job)
    list_price, own_prices = _take_any(found, "list_price"), _take_any(found, "own_prices")
    return Usage(columns, found, _total(found), list_price and edition_in(list_price), own_prices)


def _take_any(found: list[Row], name: str) -> str | None:
    """Takes the column out of every row."""
    values = [row.pop(name) for row in found]
    return next(filter(None, values), None)


def _total(found: list[Row]) -> Row:
    total: Row = {}
    for name in (*_COUNTS, "unpriced_calls"):
        known = [row[name] for row in found if row[name] is not None]
        total[name] = sum(known) if known or name not in TOKENS else None
    costs: dict[str, float] = defaultdict(float)
    for row in found:
        for currency, cost in (row["costs"] or {}).items():
            costs[currency] += cost
    only_currency = next(iter(costs)) if len(costs) == 1 else None
    all_input = sum(total[f"{kind}_tokens"] or 0 for kind in ("input", "cache_read", "cache_write"))
    return total | {
        "cost": costs[only_currency] if only_currency else None,
        "currency": only_currency,
        "costs": dict(sorted(costs.items())) or None,
        "cache_hit_rate": total["cache_read_tokens"] / all_input if all_input else None,
    }


class DiskUsage(Rows):
    """The rows are about the homes. The catalog is apart from them."""

    catalog: str
    catalog_files: int  # with those that lie beside it
    catalog_bytes: int


@service
def disk_usage(call: Call, *, source: str | None = None) -> DiskUsage:
    """Where the disk space goes."""
    with call.reading(SIDE_FILES, warn=False) as connection:
        require_source(connection, source)
        found = query(connection, _DISK, source=source)
    sizes = []
    for _, path in side_files.files_of(call.catalog.path):
        with suppress(FileNotFoundError):  # another command may be done with it by now
            sizes += [file.stat().st_size for file in (path, *path.rglob("*")) if file.is_file()]
    return DiskUsage(found.columns, found.rows, str(call.catalog.path), len(sizes), sum(sizes))

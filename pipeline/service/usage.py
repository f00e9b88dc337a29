"""Adding up tokens and their cost, and disk space."""

from datetime import datetime
from pathlib import Path

from ..catalog.health import require_journals
from ..catalog.query import require_source, rows
from ..scan.scope import SIDE_FILES
from .context import Call, PathName, service
from .results import Rows, chosen, query

# The columns that say what each row is about.
GROUPINGS = {
    "day": ["day"],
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
_FIGURES = ["calls", *TOKENS, "unmetered_calls", "incomplete_sessions", "cost", "currency", "costs", "unpriced_calls"]
_DISK = "from disk_usage where $source is null or source = $source order by source <> 'local', source, bytes desc, name"


class Usage(Rows):
    has_prices: bool


@service
def usage(
    call: Call,
    by: str = "day",
    *,
    since: datetime | None = None,
    until: datetime | None = None,
    source: str | None = None,
    prices: PathName | None = None,
) -> Usage:
    """Subagents count toward their conversation. Trashed and purged sessions still count."""
    from ..catalog.prices import load_prices

    columns = [*chosen(by, GROUPINGS), *_FIGURES]
    sql = f"select {', '.join(columns)} from usage($by, since := $since, until := $until, in_source := $source)"
    with call.reading() as connection:
        require_journals(connection)
        require_source(connection, source)
        has_prices = load_prices(connection, Path(prices) if prices else None)
        found = rows(connection, sql, by=by, since=call.in_zone(since), until=call.in_zone(until), source=source)
    return Usage(columns, found, has_prices)


def default_prices_path() -> Path:
    from ..catalog.prices import default_path

    return default_path()


@service
def disk_usage(call: Call, *, source: str | None = None) -> Rows:
    """Where the disk space goes."""
    with call.reading(SIDE_FILES, warn=False) as connection:
        require_source(connection, source)
        return query(connection, _DISK, source=source)

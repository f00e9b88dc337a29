"""Which prices apply to the models in use, and where they come from."""

from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING

from ...catalog.query import require_source, rows
from ...job import Job
from ...units import plural
from ..context import Call, PathName, service
from ..given_prices import use_prices
from ..results import Row, Rows, query

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

IN_USE = "from _prices_in_use(since := $since, until := $until, in_source := $source)"
_UNUSED = """
    select distinct concat_ws(' from ', model, provider) as name
    from _price_rules as rule
    anti join counted_calls as made
        on rule.model = lower(made.model) and coalesce(rule.provider = lower(made.provider), rule.provider is null)
    where origin = 'file'
    order by name
"""
_MOST_NAMED = 8


@service
def prices(
    call: Call,
    *,
    since: datetime | None = None,
    until: datetime | None = None,
    source: str | None = None,
    prices: PathName | None = None,
) -> Rows:
    """One row for each price that applied to a model, per million tokens, and for each model that had none."""
    with call.reading() as connection:
        require_source(connection, source)
        use_prices(connection, prices)
        found = query(connection, IN_USE, since=call.in_zone(since), until=call.in_zone(until), source=source)
        warn_of_unpriced(connection, found.rows, call.job)
        _warn_of_unused_entries(connection, call.job)
    return found


def default_prices_path() -> Path:
    from ...catalog.prices.location import default_path

    return default_path()


def list_edition(in_use: list[Row]) -> str | None:
    """The version and date of the list prices, if any call was priced with them."""
    return next((row["detail"].rpartition(" in ")[2] for row in in_use if row["origin"] == "list"), None)


def file_in_use(in_use: list[Row]) -> str | None:
    """The user's prices file, if any call was priced with it."""
    return next((row["detail"] for row in in_use if row["origin"] == "file"), None)


def _warn_of_unused_entries(connection: "DuckDBPyConnection", job: Job) -> None:
    """A misspelt name is no error, since a file may price a model that is not used yet."""
    if names := [row["name"] for row in rows(connection, _UNUSED)]:
        job.warn(f"Your prices file has entries that match no call: {', '.join(names)}.")


def warn_of_unpriced(connection: "DuckDBPyConnection", in_use: list[Row], job: Job) -> None:
    unpriced = [row for row in in_use if row["unpriced_calls"]]
    if not unpriced:
        return
    names = sorted({_what_is_lacking(row) for row in unpriced})
    listed = ", ".join(names[:_MOST_NAMED]) + (" and others" if len(names) > _MOST_NAMED else "")
    calls = plural(sum(row["unpriced_calls"] for row in unpriced), "call")
    job.warn(f"The cost leaves out {calls}, as there is no price for {listed}. A prices file can give one.")
    if rows(
        connection,
        "select 1 from _prices where origin = 'list' except select 1 from _price_rules where origin = 'list'",
    ):
        job.warn("List prices are in USD and your prices file has none in USD, so they are not used.")


def _what_is_lacking(row: Row) -> str:
    model = row["model"] or "an unnamed model"
    return f"{model} ({row['lacking']})" if row["origin"] else model

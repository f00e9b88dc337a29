"""Which prices apply to the models in use, and where they come from."""

from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING

from ...catalog.query import require_source, rows
from ...job import Job
from ...notices import Notice, notice
from ...scan.scope import LOGS
from ..context import Call, PathName, service
from ..given_prices import use_prices
from ..results import Row, Rows, query

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

IN_USE = "from _prices_in_use(since := $since, until := $until, in_source := $source)"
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
    with call.reading(LOGS) as connection:
        require_source(connection, source)
        use_prices(connection, prices)
        found = query(connection, IN_USE, since=call.in_zone(since), until=call.in_zone(until), source=source)
        warn_of_unpriced(found.rows, call.job)
        _warn_of_unused_entries(connection, call.job)
    return found


def own_prices_path(given: Path | None = None) -> Path:
    """The prices file in use, or else where one is looked for."""
    from ...catalog.prices.location import default_path, own_file

    return own_file(given) or default_path()


def list_edition(in_use: list[Row]) -> str | None:
    """The version and date of the list prices, if any call was priced with them."""
    return next((edition_in(row["detail"]) for row in in_use if row["origin"] == "list"), None)


def edition_in(list_price: str) -> str:
    return list_price.rpartition(" in ")[2]


def file_in_use(in_use: list[Row]) -> str | None:
    """The user's prices file, if any call was priced with it."""
    return next((row["detail"] for row in in_use if row["origin"] == "file"), None)


def _warn_of_unused_entries(connection: "DuckDBPyConnection", job: Job) -> None:
    """A misspelt name is no error, since a file may price a model that is not used yet."""
    unused = rows(connection, "from _unused_prices")
    if names := [notice("usage.model_from", **row) if row["provider"] else row["model"] for row in unused]:
        job.warn(notice("usage.unused_prices", names=names))


def warn_of_unpriced(in_use: list[Row], job: Job) -> None:
    unpriced = [row for row in in_use if row["unpriced_calls"]]
    if not unpriced:
        return
    names = sorted((_what_is_lacking(model, unpriced) for model in {row["model"] for row in unpriced}), key=str)
    models = notice("usage.and_others", names=names[:_MOST_NAMED]) if len(names) > _MOST_NAMED else names
    job.warn(notice("usage.unpriced", calls=sum(row["unpriced_calls"] for row in unpriced), models=models))


def _what_is_lacking(model: str | None, unpriced: list[Row]) -> Notice | str:
    """The kinds of token too, if the model has a price for the others."""
    name, own = model or notice("usage.unnamed_model"), [row for row in unpriced if row["model"] == model]
    if not all(row["origin"] and row["lacking"] for row in own):
        return name
    kinds = {kind for row in own for kind in row["lacking"].split(", ")}
    return notice("usage.partly_priced", model=name, kinds=", ".join(sorted(kinds)))


def entries_to_fill_in(in_use: list[Row]) -> str:
    """For the prices file: an entry for each model that has no price at all."""
    import tomlkit

    models = sorted({row["model"] for row in in_use if row["model"] and not row["origin"]})
    rates = "input = PRICE\noutput = PRICE\ncache_read = PRICE\ncache_write = PRICE\n"
    return "\n".join(f'[[price]]\n{tomlkit.dumps({"model": model})}currency = "USD"\n{rates}' for model in models)

"""The prices file that a caller names, in place of the usual one."""

from pathlib import Path
from typing import TYPE_CHECKING

from ..catalog.prices.budgets import Budget
from .context import PathName

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection


def use_prices(connection: "DuckDBPyConnection", given: PathName | None) -> None:
    from ..catalog.prices.stored import use_own_prices

    use_own_prices(connection, Path(given) if given else None)


def budgets_in(given: PathName | None) -> list[Budget]:
    from ..catalog.prices.location import own_file
    from ..catalog.prices.own import read_budgets

    return read_budgets(path) if (path := own_file(Path(given) if given else None)) else []

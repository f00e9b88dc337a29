"""The prices file that a caller names, in place of the usual one."""

from pathlib import Path
from typing import TYPE_CHECKING

from .context import PathName

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection


def use_prices(connection: "DuckDBPyConnection", given: PathName | None) -> None:
    from ..catalog.prices.stored import use_own_prices

    use_own_prices(connection, Path(given) if given else None)

"""Handing the catalog to a program that writes its own SQL."""

from typing import TYPE_CHECKING

from ...catalog.health import warn_of_faults
from ...scan.scope import WHOLE_HOME
from ..context import Call, Context, typed_errors

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection


def connect(context: Context) -> "DuckDBPyConnection":
    """Sync, and return a read-only connection, which the caller must close. Warnings go to the logger."""
    call = Call(context)
    with typed_errors():
        connection = call.catalog.connect(WHOLE_HOME.with_text())
        warn_of_faults(connection, call.job)
    return connection

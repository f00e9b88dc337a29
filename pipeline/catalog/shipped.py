"""Makes a connection run the SQL that dshdb ships, whatever a user has put in the catalog under the same names."""

from typing import TYPE_CHECKING

from . import definitions
from .query import identifier, quoted

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

_DECIDING_TOPICS = ("decisions", "internal")


def prefer_built_in_functions(connection: "DuckDBPyConnection") -> None:
    """DuckDB otherwise lets a user's macro called `now` or `lower` stand in for the function."""
    (catalog,) = connection.execute("select system.main.current_database()").fetchall()[0]
    if catalog != "system":
        connection.execute(f"set search_path = {quoted(f'system.main,{identifier(catalog)}.main')}")


def prefer_users_functions(connection: "DuckDBPyConnection") -> None:
    """Takes `prefer_built_in_functions` back."""
    (path,) = connection.execute("select system.main.current_setting('search_path')").fetchall()[0]
    connection.execute(f"set search_path = {quoted(path.partition(',')[2] or path)}")


def use_for_decisions(connection: "DuckDBPyConnection") -> None:
    use(connection, [query.name for query in definitions.queries() if query.topic in _DECIDING_TOPICS])


def use(connection: "DuckDBPyConnection", names: list[str]) -> None:
    """Temporary views and macros come before the stored ones, and can be made in a read-only catalog."""
    chosen = [query.sql for query in definitions.queries() if query.name in names]
    connection.execute("".join(sql.replace("create ", "create or replace temp ", 1) for sql in chosen))

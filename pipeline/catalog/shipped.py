"""Makes a connection run the SQL that dshdb ships, whatever a user has put in the catalog under the same names."""

import re
from typing import TYPE_CHECKING, Any, cast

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


def for_decisions(connection: "DuckDBPyConnection") -> "DuckDBPyConnection":
    return cast("DuckDBPyConnection", _Deciding(connection))


class _Deciding:
    """Before each statement, installs the decisions that it can reach. Installing all takes longer than most do."""

    def __init__(self, connection: "DuckDBPyConnection") -> None:
        self._connection, self._reached = connection, set[str]()

    def __getattr__(self, name: str) -> Any:
        return getattr(self._connection, name)

    def execute(self, sql: str, parameters: object = None) -> "DuckDBPyConnection":
        queries, waiting, needed = {query.name: query for query in definitions.queries()}, [sql], []
        while waiting:  # by every word, since one too many only costs time
            for name in (set(re.findall(r"\w+", waiting.pop().lower())) & queries.keys()) - self._reached:
                self._reached.add(name)
                waiting.append(queries[name].sql)
                needed += [name] if queries[name].topic in _DECIDING_TOPICS else []
        if needed:
            use(self._connection, needed)
        return self._connection.execute(sql, parameters)


def use(connection: "DuckDBPyConnection", names: list[str]) -> None:
    """Temporary views and macros come before the stored ones, and can be made in a read-only catalog."""
    chosen = [query.sql for query in definitions.queries() if query.name in names]
    connection.execute("".join(sql.replace("create ", "create or replace temp ", 1) for sql in chosen))

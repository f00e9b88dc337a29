"""Puts prices where `priced_calls` finds them: in the catalog, or in one connection."""

from pathlib import Path
from typing import TYPE_CHECKING

from ...errors import BadInput
from ...notices import Notice
from .. import definitions
from ..query import as_json
from .location import own_file
from .own import read_rules
from .rule import Rule

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

_NOT_LOOKED_UP = """
    select distinct coalesce(lower(provider), ''), lower(model)
    from (
        select provider, model from model_calls
        union select provider, model from _inherited_calls
        union select provider, model from purged_calls
        union select provider, model from _remembered_calls
        union select provider, model from _side_calls
    )
    where model is not null
    except select provider, model from _prices where origin = 'list'
"""


def start_afresh(connection: "DuckDBPyConnection") -> None:
    """A bad prices file must not stop a sync. Until it is mended, no call has a cost."""
    connection.execute("delete from _prices")
    try:
        _insert(connection, read_rules(path) if (path := own_file()) else [])
    except BadInput as error:
        _insert(connection, [Rule(origin="bad file", detail=str(error))])


def fault_of_own_file() -> Notice | None:
    """Why the user's prices file cannot be used, if it cannot."""
    try:
        if path := own_file():
            read_rules(path)
    except BadInput as error:
        return error.notice
    return None


def load_the_list() -> None:
    """That takes a while, so a caller with time to spare can do it before `add_list_prices` needs it."""
    from .listed import edition

    edition()


def add_list_prices(connection: "DuckDBPyConnection") -> None:
    if models := connection.execute(_NOT_LOOKED_UP).fetchall():
        from .listed import rules_for

        _insert(connection, [rule for provider, model in models for rule in rules_for(provider, model)])


def use_own_prices(connection: "DuckDBPyConnection", given: Path | None) -> None:
    """For this connection alone, in place of the file that the catalog holds. Raises if the file is bad."""
    rules = read_rules(path) if (path := own_file(given)) else []
    connection.execute("set variable dshdb_prices = ?", [as_json(rules)])


def _insert(connection: "DuckDBPyConnection", rules: list[Rule]) -> None:
    if rules:
        shape = [{column.name: column.type for column in definitions.tables()["_prices"].columns}]
        insert = "insert into _prices select unnest(from_json(?, ?), recursive := true)"
        connection.execute(insert, [as_json(rules), as_json(shape)])

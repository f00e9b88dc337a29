"""What services return. A row is a dictionary with the columns of the view or macro that it comes from."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, TypeVar

from msgspec import Struct

from ..catalog.query import Row as Row
from ..catalog.query import rows
from ..errors import BadInput
from ..notices import Notice, notice

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

T = TypeVar("T")


class Answer(Struct, kw_only=True):
    warnings: list[str] = []  # whatever the user should know about the answer, such as why it may be incomplete
    notices: list[Notice] = []  # the same, as codes


class Rows(Answer):
    columns: list[str]
    rows: list[Row]

    @property
    def total_bytes(self) -> int:
        return total_bytes(self.rows)


def total_bytes(found: list[Row]) -> int:
    return sum(row["bytes"] for row in found)


def columns_of(connection: "DuckDBPyConnection") -> list[str]:
    """The columns of the last query, which are known even if it gave no rows."""
    return [column[0] for column in connection.description]


def query(connection: "DuckDBPyConnection", sql: str, **parameters: object) -> Rows:
    found = rows(connection, sql, **parameters)
    return Rows(columns_of(connection), found)


def chosen(name: str, choices: Mapping[str, T]) -> T:
    if name not in choices:
        raise BadInput(notice("common.not_a_choice", name=name, choices=list(choices)))
    return choices[name]

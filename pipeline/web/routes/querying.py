"""SQL, what it can be run on, and queries to run again."""

import codecs
from datetime import datetime, timedelta
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct

from ...errors import Refused
from ...notices import notice
from ...render.terminal.formats import Table, render
from ...service.sql import isolated_sql, saved_queries
from ...service.sql import statements as sql_service
from ...service.sql.saved_queries import Recipe, Saved
from ..routing import Answered, Asked, File, Routes, shaped
from ..typed_input import Text, Zone, context_in
from ..user_state import UserState

routes = Routes()
_Sql = Annotated[str, Meta(max_length=100_000)]
_TIMESTAMPS = ("TIMESTAMP", "TIMESTAMP WITH TIME ZONE", "TIMESTAMP_S", "TIMESTAMP_MS", "TIMESTAMP_NS")
_TIMES: dict[str, type] = {"INTERVAL": timedelta, **dict.fromkeys(_TIMESTAMPS, datetime)}
_FOR_DOWNLOADS = isolated_sql.Limits(seconds=30, rows=1_000_000, result_bytes=64 << 20)


class Question(Asked):
    sql: _Sql
    parameters: Annotated[dict[Text, str | int | float | bool | None], Meta(max_length=100)] = {}
    tz: Zone | None = None


class Shown(Question):
    times_as_text: Annotated[bool, Meta(description="As the command line's table has them, and not ISO 8601.")] = False


def _with_times(row: msgspec.Raw, types: list[str]) -> list[Any]:
    """JSON has no timestamps or intervals, so they are read back by their columns' types. Other cells stay JSON."""

    def cell(json: msgspec.Raw, sql_type: str) -> object:
        return msgspec.json.decode(json, type=_TIMES[sql_type] | None) if sql_type in _TIMES else json

    return list(map(cell, msgspec.json.decode(row, type=list[msgspec.Raw]), types))


class SqlResult(Answered):
    columns: list[str]
    types: list[str]
    rows: list[list[Any]]
    is_truncated: bool


@routes.add("POST", "/sql", is_slow=True)
def sql(user: UserState, body: Shown) -> SqlResult:
    """Run one statement that only reads, with no access to files, extensions or settings.

    It is stopped after 10 seconds or at 1 GiB of memory, and its result is cut at 10,000 rows or 16 MiB.
    """
    found = isolated_sql.isolated_sql(context_in(user, body.tz), body.sql, body.parameters)
    rows: list[Any] = found.rows  # they are JSON already
    if body.times_as_text:
        rows = [
            [str(cell) if isinstance(cell, datetime | timedelta) else cell for cell in _with_times(row, found.types)]
            for row in rows
        ]
    return SqlResult(
        columns=found.columns, types=found.types, rows=rows, is_truncated=found.is_truncated, notices=found.notices
    )


@routes.add("POST", "/sql/csv", is_slow=True)
def sql_as_csv(user: UserState, body: Question) -> File:
    """The same as a download, with 30 seconds. More than a million rows or 64 MiB is refused, not cut."""
    found = isolated_sql.isolated_sql(context_in(user, body.tz), body.sql, body.parameters, limits=_FOR_DOWNLOADS)
    if found.is_truncated:
        raise Refused(notice("server.result_too_large"))
    rows = (
        [msgspec.json.decode(cell) if isinstance(cell, msgspec.Raw) else cell for cell in _with_times(row, found.types)]
        for row in found.rows
    )
    lines = render(Table(found.columns, rows), "csv")
    return File(codecs.BOM_UTF8 + b"".join(line.encode() for line in lines), "text/csv", "result.csv")


class Column(Struct):
    name: str
    type: str
    comment: str | None


class Relation(Struct):
    name: str
    kind: str
    signature: str
    comment: str | None
    columns: list[Column]


class Schema(Answered):
    items: list[Relation]


@routes.add("GET", "/schema")
def schema(user: UserState) -> Schema:
    """The tables, views and macros."""
    return Schema(items=shaped(sql_service.schema(user.context).rows, list[Relation]))


class Queries(Answered):
    cookbook: list[Recipe]
    saved: list[Saved]


@routes.add("GET", "/queries")
def queries(user: UserState) -> Queries:
    """The cookbook, and the user's saved queries."""
    return shaped(saved_queries.queries(user.context), Queries)


class Saving(Asked):
    name: Annotated[str, Meta(min_length=1, max_length=200)]
    sql: _Sql | None


@routes.add("POST", "/queries", changes=True)
def save_query(user: UserState, body: Saving) -> Queries:
    """Save a query under a name, replacing any of that name. A null `sql` removes it. Up to 500 are kept."""
    saved = saved_queries.save_query(user.context, body.name, body.sql)
    user.follower.note_edit()
    return shaped(saved, Queries)

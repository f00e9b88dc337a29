"""Running the user's own SQL, and describing what it can be run on."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, suppress
from typing import TYPE_CHECKING, Any

import msgspec

from ...catalog import shipped
from ...catalog.reach import names_reached
from ...catalog.text_need import names_text, needs_only_numbers
from ...errors import BadInput, NotFound, Refused
from ...notices import notice
from ...scan.scope import LOGS, TEXT, checking_that_fills, scope_that_fills
from ..context import Call, PathName, service
from ..given_prices import use_prices
from ..results import Answer, Rows, columns_of

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

Consumer = Callable[[list[str], Iterator[list[Any]]], None]


class SqlResult(Answer):
    columns: list[str]
    rows: list[list[Any]]  # a JSON value is a `msgspec.Raw`


@service
def sql(
    call: Call,
    text: str,
    parameters: Mapping[str, object] | None = None,
    *,
    write: bool = False,
    prices: PathName | None = None,
    consume: Consumer | None = None,
) -> SqlResult:
    """The result of the last statement. With `consume`, the rows go there as they come, and none are kept."""
    with ExitStack() as opened:
        needs_text = call.auto_sync and (write or names_text(text))
        connection = opened.enter_context(call.reading(TEXT if needs_text else LOGS))
        reached = names_reached(connection, text)
        scope, checking = scope_that_fills(reached), checking_that_fills(reached)
        if call.auto_sync and not call.catalog.has_text(connection) and not needs_only_numbers(connection, text):
            scope = scope.with_text()
        if call.auto_sync and (scope != LOGS or checking != "none"):
            opened.close()
            connection = opened.enter_context(call.reading(scope, warn=False, checking=checking))
        if write:
            opened.close()
            connection = opened.enter_context(call.catalog.writing())
            opened.enter_context(call.using(connection))
        else:
            shipped.prefer_users_functions(connection)  # the user's own macros count here
        if prices or "_prices" in reached:
            use_prices(connection, prices)
        _run(connection, text, parameters or {})
        if not connection.description:
            return SqlResult([], [])
        columns, found = distinct_names(columns_of(connection)), fetch_rows(connection)
        if consume:
            consume(columns, found)
        return SqlResult(columns, [] if consume else list(found))


def bound_parameters(statements: Sequence[Any], parameters: Mapping[str, object]) -> dict[str, object]:
    """By their names in lower case, provided that they are just those that the statements need."""
    values = {name.lstrip("$:").lower(): value for name, value in parameters.items()}
    wanted = {name.lower() for statement in statements for name in statement.named_parameters}
    if lacking := wanted - values.keys():
        raise BadInput(notice("sql.needs_value", name=min(lacking)))
    if unused := values.keys() - wanted:
        raise BadInput(notice("sql.unused_value", name=min(unused)))
    return values


def _run(connection: "DuckDBPyConnection", text: str, parameters: Mapping[str, object]) -> None:
    import duckdb

    if not (statements := connection.extract_statements(text)):
        raise BadInput(notice("sql.empty"))
    values = bound_parameters(statements, parameters)
    try:
        for statement in statements:
            connection.execute(statement, {name: values[name.lower()] for name in statement.named_parameters} or None)
    except duckdb.Error as error:
        if "read-only mode" in str(error):
            raise Refused(notice("sql.read_only")) from None
        raise


def distinct_names(names: list[str]) -> list[str]:
    """A JSON object would silently lose a repeated column, so the second `x` becomes `x_1`."""
    distinct: list[str] = []
    for name in names:
        candidate, number = name, 0
        while candidate in distinct:
            number += 1
            candidate = f"{name}_{number}"
        distinct.append(candidate)
    return distinct


def fetch_rows(connection: "DuckDBPyConnection") -> Iterator[list[Any]]:
    """JSON columns are passed on as JSON, not as strings of it."""
    types = [str(column[1]).upper().strip('"') for column in connection.description]
    json_columns = [at for at, name in enumerate(types) if name == "JSON"]
    while batch := connection.fetchmany(2048):
        for row in map(list, batch):
            for at in json_columns:
                with suppress(msgspec.DecodeError, TypeError, RecursionError):
                    row[at] = msgspec.Raw(msgspec.json.format(row[at].encode(), indent=-1)) if row[at] else None
            yield row


@service
def schema(call: Call, names: Sequence[str] = ()) -> Rows:
    """The tables, views and macros, or only those named."""
    from ...catalog.schema import describe

    with call.reading(LOGS, warn=False) as connection:
        shipped.prefer_users_functions(connection)
        objects = describe(connection)
    wanted = {name.lower() for name in names}
    if unknown := wanted - {item["name"].lower() for item in objects}:
        raise NotFound(notice("sql.no_such_name", name=min(unknown)))
    columns = ["name", "kind", "signature", "comment", "columns"]
    return Rows(columns, [item for item in objects if not wanted or item["name"].lower() in wanted])

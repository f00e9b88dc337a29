"""DuckDB's errors as dshdb's own, whichever process ran the query."""

import re
import sys

from ..errors import BadInput, Cancelled, DshdbError
from ..notices import Notice, notice

# Any client shows the sentence that one of our macros raises, and its ending gives the code.
_RAISED_BY_OUR_SQL = re.compile(r"(?P<detail>.*) \[catalog\.sql_(?P<name>orphans|argument|no_text)\]", re.DOTALL)
_CODES = {"ParserException": "sql.syntax", "CatalogException": "sql.unknown_name", "BinderException": "sql.unbound"}
_LONGEST_DETAIL = 4_000


def from_duckdb(error: Exception) -> DshdbError | None:
    duckdb = sys.modules.get("duckdb")
    if "Query interrupted" in str(error):  # Ctrl-C during a query arrives as a plain RuntimeError
        return Cancelled(notice("common.cancelled"))
    if not (duckdb and isinstance(error, duckdb.Error)):
        return None
    if isinstance(error, duckdb.InterruptException):
        return Cancelled(notice("common.cancelled"))
    if "corrupt" in str(error).lower() or isinstance(error, duckdb.SerializationException):
        return DshdbError(notice("catalog.may_be_corrupt", detail=error))
    is_the_querys_fault = isinstance(error, duckdb.ProgrammingError | duckdb.DataError)
    return (BadInput if is_the_querys_fault else DshdbError)(why_it_failed(error))


def why_it_failed(error: Exception) -> Notice:
    if raised := _RAISED_BY_OUR_SQL.fullmatch(str(error)):
        return notice(f"catalog.sql_{raised['name']}", detail=raised["detail"])
    return notice(_CODES.get(type(error).__name__, "sql.failed"), detail=str(error)[:_LONGEST_DETAIL])

"""Which rows belong to some workspaces, and a connection on which dshdb's own queries see no others."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from ..job import Job
from . import definitions, shipped
from .filter_names import ANY_STATUS, with_directories
from .filters import FILTERED_GROUPS, Filters, each
from .query import column, identifier, rows, strings

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

_OF_A_SESSION = "session_key in (select session_key from _allowed_sessions)"
_OF_A_WORKSPACE = """(
    lower(workspace) in (select lower(name) from _allowed_workspaces) or {key} in (select name from _allowed_workspaces)
)"""
_PURGED = _OF_A_WORKSPACE.format(key="workspace_key")
_REMEMBERED = _OF_A_WORKSPACE.format(key="_key_prefix(source) || workspace_id")
# A table that is not named here, and has no session_key, shows no row. So a new one cannot give anything away.
_CONDITIONS = {
    "sources": "source = 'local' or source in (select source from _allowed_sessions)",
    "problems": "kind = 'bad_journal'",
    "history": "key in (select session_key from _allowed_sessions)",
    "purged_calls": _PURGED,
    "_remembered_calls": _REMEMBERED,
    "attachments": f"attachment_id in (select attachment_id from {{real}}.attachment_refs where {_OF_A_SESSION})",
    "_prices": f"""origin <> 'list' or model in (
        select lower(model) from {{real}}.model_calls where {_OF_A_SESSION}
        union select lower(model) from {{real}}._inherited_calls where {_OF_A_SESSION}
        union select lower(model) from {{real}}.purged_calls where {_PURGED}
        union select lower(model) from {{real}}._remembered_calls where {_REMEMBERED}
    )""",
}
_GROUPS = f"select session_key from {FILTERED_GROUPS}"
_ALLOWED_SESSIONS = f"select session_key, source from sessions where root_key in (select unnest({strings('keys')}))"
# The calls of lost logs go by their workspace's key. A key counts only if every conversation that has it is allowed.
_ALLOWED_WORKSPACES = f"""
    select workspace_key as name from sessions where session_key = root_key
    group by workspace_key having bool_and(session_key in (select session_key from _allowed_sessions))
    union select unnest({strings("names")})
"""
_DATABASE = "select database_name from duckdb_columns() where table_name = '_folders' and database_name <> 'temp'"


def allowed_rows(connection: "DuckDBPyConnection", workspaces: Sequence[str], job: Job) -> dict[str, str]:
    """For each table, a query for the rows of the conversations in these workspaces. It holds on this connection."""
    names, keys = each(with_directories(connection, Filters(in_workspace=tuple(workspaces))).in_workspace), []
    for name in names:
        if not (found := column(connection, _GROUPS, **Filters(in_workspace=name, status=ANY_STATUS).parameters())):
            job.warn(f"No conversation is in the workspace '{name}', to which this is confined.")
        keys += found
    rows(connection, f"create temp table _allowed_sessions as {_ALLOWED_SESSIONS}", keys=keys)
    rows(connection, f"create temp table _allowed_workspaces as {_ALLOWED_WORKSPACES}", names=names)
    real, queries = f"{identifier(column(connection, _DATABASE)[0])}.main", {}
    for name, table in definitions.tables().items():
        is_by_session = any(field.name == "session_key" for field in table.columns)
        condition = _CONDITIONS.get(name, _OF_A_SESSION if is_by_session else "false").format(real=real)
        queries[name] = f"select * from {real}.{name} where {condition}"
    return queries


def confine(connection: "DuckDBPyConnection", workspaces: Sequence[str], job: Job) -> bool:
    """Tells whether any session is left. This does not hold against SQL from outside, which can name the real table."""
    for name, query in allowed_rows(connection, workspaces, job).items():
        connection.execute(f"create temp view {name} as {query}")
    shipped.use(connection, [query.name for query in definitions.queries()])
    return bool(column(connection, "select 1 from sessions limit 1"))

"""Which rows the user has opened to a model, and a connection on which dshdb's own queries see no others."""

from typing import TYPE_CHECKING

from msgspec import Struct

from ..dsh import layout
from ..job import Job
from ..notices import notice
from . import definitions, shipped
from .filter_names import ANY_STATUS, with_directories
from .filters import FILTERED_AS_LISTED, Filters, each
from .query import column, identifier, rows, strings
from .settings import LOCAL

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection


class Opened(Struct, frozen=True):
    """What a model may read. By default that is this home without its trash."""

    workspaces: tuple[str, ...] = ()  # none stands for all
    sources: tuple[str, ...] = ()  # other homes
    trash: bool = False
    tables: tuple[str, ...] = ()  # the user's own


_OF_A_SESSION = "session_key in (select session_key from _allowed_sessions)"
_OF_A_HIDDEN_SESSION = "session_key in (select session_key from _counted_sessions where not is_readable)"
_OF_A_COUNTED_SESSION = "session_key in (select session_key from _counted_sessions)"
_OF_A_SOURCE = "source in (select source from _allowed_sources)"
_OF_A_WORKSPACE = """(
    lower(workspace) in (select lower(name) from _allowed_workspaces) or {key} in (select name from _allowed_workspaces)
)"""
_GROUPS = f"select session_key from {FILTERED_AS_LISTED}"
_COUNTED_SESSIONS = f"""
    select session_key, source, $trash or state <> 'trashed' as is_readable from sessions
    where {_OF_A_SOURCE} and ($is_whole or root_key in (select unnest({strings("keys")})))
"""
# The calls of lost logs go by their workspace's key. A key counts only if every conversation that has it is allowed.
_ALLOWED_WORKSPACES = f"""
    select workspace_key as name from sessions where session_key = root_key
    group by workspace_key having bool_and({_OF_A_COUNTED_SESSION})
    union select unnest({strings("names")})
"""
# So that the bill stays right, the calls of a closed trash count as those of removed logs do: without any text.
_CALLS_IN_THE_TRASH = f"""
    select
        member.source, log.header_id as session_id, log.created_at, head.session_id as root_id,
        substr(head.workspace_key, length(_key_prefix(member.source)) + 1) as workspace_id, head.workspace,
        case when is_copy then log.parent_id end as inherited_from, case when is_copy then log.opening end as opening,
        time, turn, step, purpose, provider, model, columns('_tokens$')
    from (
        select *, false as is_copy from {{real}}.model_calls where {_OF_A_HIDDEN_SESSION}
        union all by name
        select *, true as is_copy from {{real}}._inherited_calls where {_OF_A_HIDDEN_SESSION}
    ) as made
    join {{real}}._files as log on log.is_log and log.session_key = made.session_key
    join {{real}}.sessions as member on member.session_key = made.session_key
    join {{real}}.sessions as head on head.session_key = member.root_key
    -- The trash may hold a session twice.
    qualify made.session_key = min(made.session_key) over (
        partition by member.source, log.header_id, log.created_at, time, turn, step, purpose
    )
"""
_DATABASE = "select database_name from duckdb_columns() where table_name = '_folders' and database_name <> 'temp'"


def allowed_rows(connection: "DuckDBPyConnection", opened: Opened, job: Job) -> dict[str, str]:
    """For each table, a query for the rows that were opened. It holds on this connection."""
    _note_what_is_allowed(connection, opened, job)
    real = f"{identifier(column(connection, _DATABASE)[0])}.main"
    conditions = _of_workspaces(real) if opened.workspaces else _of_whole_homes(real, opened)
    conditions["_prices"] = f"""origin <> 'list' or model in (
        select lower(model) from {real}.model_calls where {_OF_A_COUNTED_SESSION}
        union select lower(model) from {real}._inherited_calls where {_OF_A_COUNTED_SESSION}
        union select lower(model) from {real}.purged_calls where {conditions["purged_calls"]}
        union select lower(model) from {real}._remembered_calls where {conditions["_remembered_calls"]}
        union select lower(model) from {real}._side_calls where {conditions["_side_calls"]}
    )"""
    queries = {}
    for name, table in definitions.tables().items():
        # A table without a condition or a session_key shows no row. So a new one cannot give anything away.
        is_by_session = any(field.name == "session_key" for field in table.columns)
        condition = conditions.get(name, _OF_A_SESSION if is_by_session else "false")
        queries[name] = f"select * from {real}.{name} where {condition}"
    queries["_remembered_calls"] += f" union all by name ({_CALLS_IN_THE_TRASH.format(real=real)})"
    return queries


def _note_what_is_allowed(connection: "DuckDBPyConnection", opened: Opened, job: Job) -> None:
    sources = f"select source from sources where list_contains({strings('names')}, source)"
    rows(connection, f"create temp table _allowed_sources as {sources}", names=[LOCAL, *opened.sources])
    for name in sorted(set(opened.sources) - set(column(connection, "from _allowed_sources"))):
        job.warn(notice("source.opened_is_unknown", name=name))
    names, keys = each(with_directories(connection, Filters(in_workspace=opened.workspaces or None)).in_workspace), []
    for name in names:
        if not (found := column(connection, _GROUPS, **Filters(in_workspace=name, status=ANY_STATUS).parameters())):
            job.warn(notice("filter.opened_workspace_is_empty", name=name))
        keys += found
    choice = {"keys": keys, "trash": opened.trash, "is_whole": not opened.workspaces}
    rows(connection, f"create temp table _counted_sessions as {_COUNTED_SESSIONS}", **choice)
    connection.execute("create temp table _allowed_sessions as from _counted_sessions where is_readable")
    rows(connection, f"create temp table _allowed_workspaces as {_ALLOWED_WORKSPACES}", names=names)


def _of_workspaces(real: str) -> dict[str, str]:
    purged = f"{_OF_A_SOURCE} and {_OF_A_WORKSPACE.format(key='workspace_key')}"
    remembered = f"{_OF_A_SOURCE} and {_OF_A_WORKSPACE.format(key='_key_prefix(source) || workspace_id')}"
    return {
        "sources": _OF_A_SOURCE,
        "problems": f"{_OF_A_SOURCE} and kind = 'bad_journal'",
        "history": "key in (select session_key from _allowed_sessions)",
        "purged_calls": purged,
        "_remembered_calls": remembered,
        "_side_calls": f"""{_OF_A_SOURCE} and session_id in (
            select coalesce(logged_id, session_id) from {real}.sessions where {_OF_A_COUNTED_SESSION}
            union select session_id from {real}.purged_calls where {purged}
            union select session_id from {real}._remembered_calls where {remembered}
        )""",
        "attachments": f"""{_OF_A_SOURCE}
            and attachment_id in (select attachment_id from {real}.attachment_refs where {_OF_A_SESSION})""",
    }


def _of_whole_homes(real: str, opened: Opened) -> dict[str, str]:
    """What belongs to no session goes with its home."""
    of_a_home = ("sources", "purged_calls", "_remembered_calls", "set_aside", "_other_disk_use", "_aside_residue")
    conditions = dict.fromkeys((*of_a_home, "_unfollowed_links", "_wishes", "_side_calls"), _OF_A_SOURCE)
    is_outside_the_trash = "true" if opened.trash else f"not starts_with(coalesce(path, ''), '{layout.TRASH}/')"
    for name in ("problems", "scan_gaps", "_leftovers", "shelved_sessions"):
        conditions[name] = f"{_OF_A_SOURCE} and {is_outside_the_trash}"
    for name in ("digest_mentions", "spill_mentions", "_output_mentions", "_headers", "_files"):
        conditions[name] = f"{_OF_A_SOURCE} and ({_OF_A_SESSION} or (session_key is null and {is_outside_the_trash}))"
    conditions["history"] = _OF_A_SOURCE if opened.trash else "key in (select session_key from _allowed_sessions)"
    conditions["_vouched"] = f"location in (select location from {real}.scan_gaps where {conditions['scan_gaps']})"
    # What only hidden files mention would pass for an orphan.
    conditions["attachments"] = f"""{_OF_A_SOURCE} and attachment_id not in (
        select 'sha256:' || digest from {real}.digest_mentions
        group by digest having not bool_or(coalesce({conditions["digest_mentions"]}, false))
    )"""
    return conditions


def confine(connection: "DuckDBPyConnection", opened: Opened, job: Job) -> bool:
    """Tells whether the faults of what is left are worth a warning.

    This does not hold against SQL from outside, which can name the real table.
    """
    for name, query in allowed_rows(connection, opened, job).items():
        connection.execute(f"create temp view {name} as {query}")
    shipped.use(connection, [query.name for query in definitions.queries()])
    return not opened.workspaces or bool(column(connection, "select 1 from sessions limit 1"))

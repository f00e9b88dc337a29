"""Listing what can be restored."""

from ...catalog.query import require_source, rows
from ...scan.scope import LOGS
from ..context import Call, service
from ..results import Row, Rows, query

_TRASH = """
    select session_key, session_id, title, workspace, trashed_at, subagents, bytes, source
    from session_groups
    where state = 'trashed' and ($source is null or source = $source)
    order by trashed_at desc, session_key
"""
_BACKUPS = "from _backups(in_source := $source)"
_WAITING = "from pending_deletes() where drop_reason is null and ($source is null or source = $source)"
_SET_ASIDE = "from _set_aside_totals(of_source := $source)"


class Trash(Rows):
    set_aside: list[Row]  # what `trash empty` also destroys: the `count` and `bytes` of each `kind`
    waiting: list[Row]  # what is to come once the host closes it


@service
def trash(call: Call, *, backups: bool = False, source: str | None = None) -> Trash:
    """The trash, or else the backups, newest first."""
    with call.reading(LOGS, warn=False) as connection:
        require_source(connection, source)
        found = query(connection, _BACKUPS if backups else _TRASH, source=source)
        set_aside, waiting = ([] if backups else rows(connection, sql, source=source) for sql in (_SET_ASIDE, _WAITING))
        return Trash(found.columns, found.rows, set_aside, waiting)

"""Dropping the token counts that the catalog remembers of logs that other tools removed."""

from ...catalog.query import as_json, strings
from ...errors import NotFound
from ...notices import notice
from ...scan.scope import LOGS
from ..context import Call, service
from ..results import Rows, query

# A home that is no longer a source is named by its path.
_REMEMBERED = f"""
    select
        'removed:' || root_id as session_key, max(workspace) as workspace, count(*) as calls,
        sum(total_tokens)::bigint as total_tokens, max(time) as last_at, coalesce(source, home) as source
    from _remembered_calls
    where $everything or root_id in (select unnest({strings("ids")}))
    group by root_id, home, _remembered_calls.source
    order by last_at, root_id, source
"""


@service
def forget(call: Call, *keys: str, dry_run: bool = False) -> Rows:
    """Forget these conversations, or all, and return what was remembered of each. It cannot be undone."""
    ids = [key.strip().removeprefix("removed:") for key in keys]
    with call.reading(LOGS) as connection:
        found = query(connection, _REMEMBERED, everything=not keys, ids=as_json(ids))
    found_ids = [row["session_key"].removeprefix("removed:") for row in found.rows]
    if unknown := set(ids) - set(found_ids):
        raise NotFound(notice("catalog.not_remembered", key=repr(min(unknown))))
    if found_ids and not dry_run:
        call.catalog.forget_remembered(found_ids)
    return found

"""What a reader shows around a conversation's text: its state, its forks, and what each turn cost."""

from ...catalog.query import Names, column, rows
from ..context import Call, service
from ..results import Answer, Row

_SESSION = """
    select session_key, session_id, source, root_key, state, is_pinned, is_archived, is_writable,
        session_key in (select session_key from pending_deletes() where drop_reason is null) as is_delete_pending,
        faulty.session_key is not null as is_faulty, coalesce(faulty.can_be_repaired, false) as can_be_repaired
    from sessions join sources using (source) left join _faulty_groups() as faulty using (session_key)
    where session_key = $key
"""
_TAGS = "select tag from tags where session_key = $key order by lower(tag)"
_FORKS = "select session_key, title from sessions where parent_key = $key and kind = 'fork' order by created_at"
_TURNS = "select turn, currency, calls, total_tokens, cost from _session_costs($key) where not is_total"


class Surroundings(Answer):
    session: Row
    tags: list[str]
    forks: list[Row]
    turns: list[Row]  # one for each turn and currency; calls without a price have none


@service
def surroundings(call: Call, key: str) -> Surroundings:
    with call.reading(warn=False) as connection:
        key = Names(connection).resolve(key)
        (session,) = rows(connection, _SESSION, key=key)
        return Surroundings(
            session,
            column(connection, _TAGS, key=key),
            rows(connection, _FORKS, key=key),
            rows(connection, _TURNS, key=key),
        )

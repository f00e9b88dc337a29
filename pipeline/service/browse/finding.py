"""The window's list of conversations: the filters of `list`, words as they are typed, and what a figure is made of."""

from datetime import datetime
from typing import TYPE_CHECKING

from msgspec import Struct

from ...catalog.filters import each
from ...catalog.query import column, rows
from ...scan.scope import LOGS, TEXT
from ..context import Call, service
from ..results import Answer, Row, Rows
from .conversations import Calls as Calls
from .conversations import Filters, orphaned_subagents, page_of_conversations, understood
from .ranking import Question, Where, kinds_of
from .search import passing

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

_CALLERS = """
    select distinct root_key from counted_calls
    where ($model is null or model = $model)
        and ($since is null or time >= $since) and ($until is null or time < $until)
"""
_CHOICES = {
    "sources": "select source as value, home as label, is_writable from sources order by source <> 'local', source",
    "workspaces": """
        select workspace_key as value, coalesce(max(workspace), workspace_key) as label from sessions
        where root_key = session_key group by workspace_key order by lower(max(workspace)), value
    """,
    "tags": "select min(tag) as value, min(tag) as label from tags group by lower(tag) order by lower(tag)",
    "directories": "select cwd as value, cwd as label from _working_directories()",
}


class Words(Struct, frozen=True):
    text: str
    ranked: bool = False  # any of them will do
    with_work: bool = False  # tools and reasoning too
    said_since: datetime | None = None
    said_until: datetime | None = None


class Found(Rows):
    total: int  # on all pages together
    with_all_words: int  # of those, how many hold every word
    hidden_orphans: int


class Choices(Answer):
    sources: list[Row]
    workspaces: list[Row]
    tags: list[Row]
    directories: list[Row]


@service
def find(
    call: Call,
    filters: Filters,
    *,
    words: Words | None = None,
    calls: Calls | None = None,
    sort: str | None = None,
    limit: int | None = None,
    offset: int = 0,
    hide_orphans: bool = False,
    with_hits: bool = True,
) -> Found:
    """With words and no `sort`, the order is that of `search`. `hide_orphans` leaves out orphaned subagents."""
    among = None if calls is None else dict.fromkeys(_callers(call, calls), 0)
    has_words = words is not None and bool(words.text.strip())
    with call.reading(TEXT if has_words else LOGS) as connection:
        filters = understood(call, connection, filters)
        question = _question(call, connection, words, filters) if words and has_words else None
        ranked = {}
        if words and question and question.words:
            ranked = {row["session_key"]: row for row in question.ranking() if words.ranked or row["has_all_words"]}
            among = {key: 0 if sort else row["rank"] for key, row in ranked.items() if among is None or key in among}
        orphans = orphaned_subagents(connection) if hide_orphans else set()
        listed = passing(connection, filters) if orphans or ranked else set()
        listed = listed if among is None else listed & among.keys()
        if orphans:
            among = {key: among[key] if among else 0 for key in listed - orphans}
        page = page_of_conversations(
            call, connection, filters, None, sort or "newest", limit, offset, among, calls or Calls()
        )
        if question and ranked and with_hits:
            shown = question.with_hits([ranked[row["session_key"]] for row in page.rows])
            for row, found in zip(page.rows, shown, strict=True):
                row["title_parts"], row["has_all_words"] = found["title_parts"], found["has_all_words"]
                row["hits"] = [hit for hit in found["hits"] if hit["position"] is not None]
    with_all_words = sum(ranked[key]["has_all_words"] for key in listed - orphans) if ranked else page.total
    return Found(page.columns, page.rows, page.total, with_all_words, len(listed & orphans))


def _question(call: Call, connection: "DuckDBPyConnection", words: Words, filters: Filters) -> Question:
    kinds, said = kinds_of(words.with_work, words.with_work), map(call.in_zone, (words.said_since, words.said_until))
    return Question(connection, words.text, Where(kinds, "trashed" in each(filters.status), False, *said))


def _callers(call: Call, calls: Calls) -> list[str]:
    with call.reading(LOGS, warn=False) as connection:
        return column(
            connection, _CALLERS, model=calls.model, since=call.in_zone(calls.since), until=call.in_zone(calls.until)
        )


@service
def choices(call: Call) -> Choices:
    """What the filters can be set to."""
    with call.reading(LOGS, warn=False) as connection:
        return Choices(*(rows(connection, sql) for sql in _CHOICES.values()))

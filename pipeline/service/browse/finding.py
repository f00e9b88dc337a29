"""The window's list of conversations: the filters of `list`, words as they are typed, and what a figure is made of."""

import re
from datetime import datetime

from msgspec import Struct

from ...catalog.query import column, rows
from ...errors import BadInput
from ...notices import notice
from ..context import Call, service
from ..results import Answer, Row
from .conversations import ConversationPage, Filters, page_of_conversations
from .search import marked_parts, words_of
from .text_index import Place, TextIndex

MOST_WORDS = 16
_BEFORE_A_HIT, _SNIPPET = 40, 160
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
}


class Calls(Struct, frozen=True):
    """Only conversations that called this model, in this time."""

    model: str | None = None
    since: datetime | None = None
    until: datetime | None = None


class Words(Struct, frozen=True):
    text: str
    index: TextIndex
    generation: int  # of the catalog, as its follower counts
    with_work: bool = False  # tools and reasoning too


class Choices(Answer):
    sources: list[Row]
    workspaces: list[Row]
    tags: list[Row]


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
    with_hits: bool = True,
) -> ConversationPage:
    """With words and no `sort`, those with the most words in their title come first, and then the newest."""
    among = None if calls is None else dict.fromkeys(_callers(call, calls), 0)
    wanted = words_of(words.text) if words else []
    if len(wanted) > MOST_WORDS:
        raise BadInput(notice("search.too_many_words", most=MOST_WORDS))
    if not (words and wanted):
        return page_of_conversations(call, filters, None, sort or "newest", limit, offset, among)
    index, lowered = words.index, [word.lower() for word in wanted]
    with index.lock:
        index.refresh(call, words.generation, words.with_work)
        places = index.search(wanted, words.with_work)
        ranked = {
            key: 0 if sort else sum(word not in index.titles[key] for word in lowered)
            for key in places
            if among is None or key in among
        }
        page = page_of_conversations(call, filters, None, sort or "newest", limit, offset, ranked)
        for row in page.rows if with_hits else ():
            row["title_parts"] = marked_parts(row["title"] or "", wanted)
            row["hits"] = _hits(places[row["session_key"]], wanted)
    return page


def _callers(call: Call, calls: Calls) -> list[str]:
    with call.reading(warn=False) as connection:
        return column(
            connection, _CALLERS, model=calls.model, since=call.in_zone(calls.since), until=call.in_zone(calls.until)
        )


def _hits(places: list[Place], words: list[str]) -> list[Row]:
    """Each word once. One that an earlier snippet shows gets none of its own."""
    hits, shown = [], ""
    for place, word in zip(places, words, strict=True):
        if word.lower() in shown:
            continue
        holders = [text for text in place.entry.texts_at(place.offset) if word.lower() in text.text.lower()]
        best = max(holders, key=lambda text: sum(other.lower() in text.text.lower() for other in words), default=None)
        if best and best.position is not None:
            snippet = _snippet(best.text, word)
            shown += f"{snippet.lower()}\n"
            where = {"found_in": place.session_key, "position": best.position, "kind": best.kind}
            hits.append(where | {"snippet_parts": marked_parts(snippet, words)})
    return hits


def _snippet(text: str, word: str) -> str:
    found = re.search(re.escape(word), text, re.IGNORECASE)
    start = max(0, (found.start() if found else 0) - _BEFORE_A_HIT)
    end = start + _SNIPPET + len(word)
    return f"{'…' if start else ''}{' '.join(text[start:end].split())}{'…' if end < len(text) else ''}"


@service
def choices(call: Call) -> Choices:
    """What the filters can be set to."""
    with call.reading(warn=False) as connection:
        return Choices(*(rows(connection, _CHOICES[name]) for name in ("sources", "workspaces", "tags")))


@service
def tidy_index(call: Call, index: TextIndex, generation: int, *, prepare: bool = False) -> Answer:
    """Erase what has left the catalog. `prepare` also reads what a first search would have to."""
    with index.lock:
        index.drop_outdated(call, generation)
        if prepare:
            index.refresh(call, generation, with_work=False)
    return Answer()

"""Past conversations as a model gets them: in small pieces, with secrets masked before anything is cut."""

import re
from typing import TYPE_CHECKING

from msgspec.structs import replace

from ...catalog import schema as catalog_schema
from ...catalog import shipped
from ...catalog.filter_names import ANY_STATUS, explain_misses
from ...catalog.filters import Filters
from ...catalog.health import warn_of_faults
from ...catalog.query import Names, rows
from ...errors import BadInput, NotFound
from ...masking.giveaways import SecretSources
from ...masking.masker import MASK, Masker
from ...notices import notice
from ..context import Call, service
from ..results import Answer, Row
from .conversations import NO_FILTERS, understood
from .masked_search import search_masked
from .search import conversations_with, words_of

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

_MOST_WORDS, _MOST_HITS = 20, 3
_BEFORE_WORD, _AFTER_WORD = 100, 200
_BLOCKS_BEFORE_HIT = 2
_TITLE = "select title as text from sessions where session_key = $key"
_OUTLINE = (
    "select position, _is_dialogue(kind, is_human) as is_dialogue from blocks where session_key = $key order by 1"
)
_SUMMARY = """
    select
        session_key as key, title, workspace, state, created_at, last_activity, block_count,
        subagents[:10] as subagents, subagents_total
    from detail_summary($key)
"""
# A search finds nested calls too, so a tool block shows them all.
_BLOCKS = """
    with called as (
        select
            block_position as position,
            string_agg(concat_ws(chr(10), name, arguments, result), chr(10) order by seq, call_id) as calls_text
        from tool_calls
        where session_key = $key and block_position between $first and $last
        group by block_position
    )
    select
        position, kind, time, status,
        [coalesce(part.name, part.kind) for part in attachments[:10]] as attachments,
        coalesce(calls_text, text, '') as text
    from transcript($key, from_position := $first, before := $last + 1, dialogue := $dialogue)
    left join called using (position)
    order by position
"""


class Matches(Answer):
    conversations: list[Row]
    has_more: bool


class Passage(Answer):
    summary: Row
    blocks: list[Row]  # with their whole texts
    has_earlier: bool
    next_position: int | None


class Described(Answer):
    objects: list[Row]


class MaskedRows(Answer):
    rows: list[Row]


def without_secrets(text: str) -> str:
    """Unlike what is shared with other people, this keeps home directories: the model works in them."""
    return Masker(hides_homes=False).text(text)


@service
def search(call: Call, text: str, *, tools: bool, filters: Filters, skip: int, limit: int, redact: bool) -> Matches:
    """The conversations that hold all the words, best first, each with a few excerpts."""
    if not 0 < len(words := words_of(text)) <= _MOST_WORDS:
        raise BadInput(notice("search.word_count", most=_MOST_WORDS))
    with call.reading() as connection:
        filters = understood(call, connection, filters)
        searched = replace(filters, status=ANY_STATUS) if call.opened and call.opened.trash else filters
        sources, size = SecretSources(connection, call.job), skip + limit + 1

        def best(count: int) -> list[Row]:
            return conversations_with(connection, text, searched, tools, count).rows

        found = search_masked(connection, sources, words, tools, best, size) if redact else best(size)
        if filters != NO_FILTERS:
            explain_misses(connection, filters, call.job, is_empty=not found)
        matches = [_match(connection, row) for row in found[skip : skip + limit]]
        if redact:
            matches = _masked(sources.masker, matches, [hit for m in matches for hit in m["hits"]])
    for hit in (hit for match in matches for hit in match["hits"]):
        hit["offset"], hit["text"] = _excerpt(hit["text"], words)
    return Matches(matches, len(found) > skip + limit)


def _masked(masker: Masker, shown: list[Row], with_text: list[Row]) -> list[Row]:
    for row in with_text:
        masker.learn(row["text"])
    return [masker.value(row) for row in shown]


def _match(connection: "DuckDBPyConnection", row: Row) -> Row:
    """With the whole text of each hit. The snippet that the query made may begin or end inside a secret."""
    hits = []
    for hit in row["hits"][:_MOST_HITS]:
        key, position = hit["found_in"], hit["position"]
        if position is None:
            (found,) = rows(connection, _TITLE, key=key)
        else:
            found = rows(connection, _BLOCKS, key=key, first=position, last=position, dialogue=False)[0]
        hits.append({"key": key, "position": position, "kind": hit["kind"], "text": found["text"]})
    facts = {name: row[name] for name in ("title", "workspace", "last_active_at", "matches")}
    return {"key": row["session_key"], **facts, "hits": hits}


def _excerpt(text: str, words: list[str]) -> tuple[int, str]:
    """Where it starts, and the text around the place that shows the most words."""
    places = (re.search(re.escape(word), text, re.IGNORECASE) for word in words)
    spans = [(max(0, place.start() - _BEFORE_WORD), place.start() + _AFTER_WORD) for place in places if place]
    if not spans:  # the word was inside a secret
        return 0, MASK
    start, end = max(spans, key=lambda span: sum(word.lower() in text[slice(*span)].lower() for word in words))
    return start, "…" * (start > 0) + " ".join(text[start:end].split()) + "…" * (end < len(text))


@service
def read(call: Call, key: str, *, start: int, around: int | None, blocks: int, tools: bool, redact: bool) -> Passage:
    """From the position `start` on, which counts shown blocks from the end if negative, or from just before `around`.

    Without `tools`, only what was asked and answered, unless the very block that was asked for is of another kind.
    """
    with call.reading(warn=False) as connection:
        key = Names(connection).resolve(key)
        warn_of_faults(connection, call.job, key)
        is_dialogue = {row["position"]: row["is_dialogue"] for row in rows(connection, _OUTLINE, key=key)}
        if (wanted := start if around is None else around) > 0 and wanted not in is_dialogue:
            raise NotFound(
                notice("reading.past_the_end", conversation=key, position=str(wanted), count=len(is_dialogue))
            )
        tools = tools or (around is not None and not is_dialogue.get(around, True))
        shown = [position for position in is_dialogue if tools or is_dialogue[position]]
        first = sum(position < wanted for position in shown) if wanted >= 0 else max(0, len(shown) + wanted)
        if around is not None:
            first = max(0, first - min(_BLOCKS_BEFORE_HIT, (blocks - 1) // 2))
        page, later = shown[first : first + blocks], shown[first + blocks :]
        found = rows(connection, _BLOCKS, key=key, first=page[0], last=page[-1], dialogue=not tools) if page else []
        (summary,) = rows(connection, _SUMMARY, key=key)
        if redact:
            (sources := SecretSources(connection, call.job)).learn([key])
            summary, *found = _masked(sources.masker, [summary, *found], found)
    return Passage(summary, found, first > 0, later[0] if later else None)


@service
def masked_rows(call: Call, found: list[Row]) -> MaskedRows:
    """For rows that may have a title, but no other text of a conversation."""
    masker = Masker(hides_homes=False)
    if titles := [(row["session_key"], row["title"]) for row in found if row.get("title")]:
        with call.reading(warn=False) as connection:
            masked = SecretSources(connection, call.job).titles(titles)
        found = [
            row | {"title": masked[row["session_key"], row["title"]]} if row.get("title") else row for row in found
        ]
    return MaskedRows(masker.value(found))


@service
def schema(call: Call, name: str | None) -> Described:
    """All of dshdb's public tables, views and macros, or one of them. Of the user's own, only opened tables."""

    with call.reading(warn=False) as connection:
        shipped.prefer_users_functions(connection)
        ours = catalog_schema.shipped_objects()
        opened = {table.lower() for table in call.opened.tables} if call.opened else set()
        objects = [
            item
            for item in catalog_schema.describe(connection)
            if item["name"] in ours or (item["kind"] == "table" and item["name"].lower() in opened)
        ]
    if name and not (objects := [item for item in objects if item["name"].lower() == name.lower()]):
        raise NotFound(notice("sql.no_such_name", name=name))
    return Described(objects)

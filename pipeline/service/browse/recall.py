"""Past conversations as a model gets them: in small pieces, with secrets masked before anything is cut."""

from datetime import datetime
from itertools import pairwise
from typing import TYPE_CHECKING

from msgspec.structs import replace

from ...catalog import schema as catalog_schema
from ...catalog import shipped
from ...catalog.filter_names import ANY_STATUS, explain_misses
from ...catalog.filters import Filters
from ...catalog.health import warn_of_faults
from ...catalog.query import column, rows
from ...errors import NotFound
from ...masking.giveaways import SecretSources
from ...masking.masker import MASK, Masker
from ...notices import notice
from ..context import Call, service
from ..results import Answer, Row
from .conversations import NO_FILTERS, orphaned_subagents, page_of_conversations, understood
from .masked_search import HIDDEN, search_masked
from .ranking import Where, kinds_of
from .reading import resolve
from .search import asked_for, passing

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

_MOST_HITS, _MOST_HITS_WITHIN = 4, 20
_BEFORE_WORD = 100
_BLOCKS_BEFORE_HIT = 2
# The host logs a call before it makes it. So whoever asks has this very search open, under any name of the server.
_ASKING = """
    select root_key from sessions where session_key in (
        select session_key from tool_calls
        where status = 'unfinished' and is_provisional and ends_with(name, '__search') and (args ->> 'text') = $text
    )
"""
_ROOT = "select root_key from sessions where session_key = $key"
_OUTLINE = """
    select position, position in (from _dialogue_positions($key)) as is_dialogue
    from blocks where session_key = $key order by position
"""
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


class Recent(Answer):
    conversations: list[Row]
    total: int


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
def search(
    call: Call,
    text: str,
    *,
    tools: bool,
    filters: Filters,
    said: tuple[datetime | None, datetime | None],
    within: str | None,
    skip: int,
    limit: int,
    redact: bool,
) -> Matches:
    """The best conversations, each with a few hits. The one that asks comes last, since it holds the question."""
    with call.reading() as connection:
        filters = understood(call, connection, filters)
        has_trash = bool(call.opened and call.opened.trash)
        where = Where(kinds_of(tools, reasoning=False), has_trash, bool(within), *map(call.in_zone, said))
        question, sources = asked_for(connection, text, where), SecretSources(connection, call.job)
        keys = passing(connection, replace(filters, status=ANY_STATUS) if has_trash else filters)
        if within:
            keys &= set(column(connection, _ROOT, key=resolve(connection, within)))
        asking = column(connection, _ASKING, text=text)

        def rank() -> list[Row]:
            return question.ranking(_MOST_HITS_WITHIN if within else _MOST_HITS)

        def best_of(ranking: list[Row]) -> list[Row]:
            allowed = (row for row in ranking if row["session_key"] in keys)
            return sorted(allowed, key=lambda row: row["session_key"] in asking)[: skip + limit + 1]

        found = search_masked(connection, sources, where.kinds, rank, best_of) if redact else best_of(rank())
        if filters != NO_FILTERS:
            explain_misses(connection, filters, call.job, is_empty=not found)
        masker = sources.masker if redact else None
        shown = question.with_hits(found[skip : skip + limit], _BEFORE_WORD)
        matches = [_match(connection, row, masker, row["session_key"] in asking) for row in shown]
    return Matches(matches, len(found) > skip + limit)


def _masked(masker: Masker, shown: list[Row], with_text: list[Row]) -> list[Row]:
    for row in with_text:
        masker.learn(row["text"])
    return [masker.value(row) for row in shown]


def _match(connection: "DuckDBPyConnection", row: Row, masker: Masker | None, is_asking: bool) -> Row:
    """Its snippets were cut from texts that had been masked."""
    hits = [
        {"key": hit["found_in"], **{name: hit[name] for name in ("position", "kind", "time")}}
        | {"offset": _offset(connection, hit, masker), "text": hit["snippet"].replace(HIDDEN, MASK)}
        for hit in row["hits"]
    ]
    facts = {name: row[name] for name in ("title", "workspace", "last_active_at", "has_all_words", "matches")}
    match = {"key": row["session_key"], **facts, "is_this_conversation": is_asking or None, "hits": hits}
    if masker:
        match["title"] = row["title"] and masker.text(row["title"], may_be_cut=True)
        return dict(masker.value(match))
    return match


def _offset(connection: "DuckDBPyConnection", hit: Row, masker: Masker | None) -> int:
    """About where the snippet starts in the text that `read` gives, which still has its escapes and its Markdown."""
    position = hit["position"]
    if position is None or not (hit["snippet"].startswith("…") or hit["kind"] == "tool"):
        return 0
    text = rows(connection, _BLOCKS, key=hit["found_in"], first=position, last=position, dialogue=False)[0]["text"]
    text = masker.text(text) if masker else text
    parts = hit["snippet_parts"]
    marked = [(part["text"], after["text"]) for part, after in pairwise([*parts, {"text": ""}]) if part["is_hit"]]
    places = (text.find(sought) for term, after in marked for sought in (term + after[:20], term))
    return max(0, next((place for place in places if place >= 0), 0) - _BEFORE_WORD)


@service
def recent(call: Call, filters: Filters, *, skip: int, limit: int, redact: bool) -> Recent:
    """The conversations that were used last. Orphaned subagents are nobody's conversations."""
    with call.reading() as connection:
        filters = understood(call, connection, filters)
        filters = replace(filters, status=ANY_STATUS) if call.opened and call.opened.trash else filters
        among = dict.fromkeys(passing(connection, filters) - orphaned_subagents(connection), 0)
        page = page_of_conversations(call, connection, filters, None, "newest", limit, skip, among)
        facts = ("title", "workspace", "state", "created_at", "last_active_at", "subagents")
        found = [{"key": row["session_key"], **{name: row[name] for name in facts}} for row in page.rows]
        if redact:
            sources = SecretSources(connection, call.job)
            titles = sources.titles((row["key"], row["title"]) for row in found if row["title"])
            found = [sources.masker.value(row | {"title": titles.get((row["key"], row["title"]))}) for row in found]
    return Recent(found, page.total)


@service
def read(call: Call, key: str, *, start: int, around: int | None, blocks: int, tools: bool, redact: bool) -> Passage:
    """From the position `start` on, which counts shown blocks from the end if negative, or from just before `around`.

    Without `tools`, only what was asked and answered, unless the very block that was asked for is of another kind.
    """
    with call.reading(warn=False) as connection:
        key = resolve(connection, key)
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

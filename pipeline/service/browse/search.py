"""Finding text in conversations."""

import re
from collections.abc import Callable
from itertools import groupby
from typing import TYPE_CHECKING

from msgspec import Struct
from msgspec.structs import replace

from ...catalog.filter_names import ANY_STATUS, explain_misses
from ...catalog.filters import FILTERED_GROUPS, Filters, each
from ...catalog.query import rows, strings
from ...errors import BadInput
from ...notices import notice
from ..context import Call, service
from ..results import Row, Rows, query
from .conversations import NO_FILTERS, understood

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

_WHERE_TO_LOOK = f"kinds := {strings('kinds')}, trashed := $trashed, inherited := $inherited"
_TEXT = f"from search($text, regex := $regex, {_WHERE_TO_LOOK})"
_WORDS = f"from search_words({strings('words')}, {_WHERE_TO_LOOK})"
# A join would lose the order of the hits.
_FILTERED = f"where list_contains((select list(session_key) from {FILTERED_GROUPS}), session_key)"
_EXTENT = "select coalesce(sum(bytes), 0) as bytes, bool_or(state = 'trashed') as has_trash from sessions"
# Tools and reasoning are most of a home's text. In a larger home, trying them would take longer than the search did.
_MOST_BYTES_TO_TRY = 16 << 20
_SEPARATORS = re.compile(r"[\s，、\uff1b。]+")


class Hits(Rows):
    has_more: bool
    # If nothing was found: each of the switches listed here finds something, or may do so.
    would_find: tuple[str, ...] = ()
    may_find: tuple[str, ...] = ()
    needs_all: bool = False  # those in `would_find` do so only together


class _Search(Struct, frozen=True):
    text: str
    filters: Filters
    words: bool
    tools: bool
    reasoning: bool
    regex: bool
    trashed: bool
    inherited: bool

    def run(self, connection: "DuckDBPyConnection", size: int | None) -> Rows:
        kinds = ["title", "user", "assistant", *["tool"] * self.tools, *["reasoning"] * self.reasoning]
        sought = {"words": words_of(self.text)} if self.words else {"text": self.text, "regex": self.regex}
        sql, parameters = _WORDS if self.words else _TEXT, dict[str, object](sought)
        if self.filters != NO_FILTERS:
            sql, parameters = f"{sql} {_FILTERED}", parameters | self.group_filters().parameters()
        trashed = self.trashed or "trashed" in each(self.filters.status)
        parameters |= {"kinds": kinds, "trashed": trashed, "inherited": self.inherited, "size": size}
        return query(connection, f"{sql} limit $size", **parameters)

    def group_filters(self) -> Filters:
        """Filters without a status leave the trash out."""
        is_widened = self.trashed and self.filters.status is None
        return replace(self.filters, status=ANY_STATUS) if is_widened else self.filters


@service
def search(
    call: Call,
    text: str,
    *,
    words: bool = False,
    tools: bool = False,
    reasoning: bool = False,
    regex: bool = False,
    trashed: bool = False,
    inherited: bool = False,
    filters: Filters = NO_FILTERS,
    limit: int | None = None,
) -> Hits:
    """In prompts, answers and titles, ignoring case. Each switch adds another kind of text or of conversation.

    Each row is a hit. With `words`, it is a conversation that holds all the words, best first, with its `hits`.
    """
    if not (words_of(text) if words else text):
        raise BadInput(notice("search.no_text"))
    if words and regex:
        raise BadInput(notice("search.words_or_regex"))
    with call.reading() as connection:
        filters = understood(call, connection, filters)
        asked = _Search(text, filters, words, tools, reasoning, regex, trashed, inherited)
        found = asked.run(connection, None if limit is None else limit + 1)
        hits = Hits(found.columns, found.rows[:limit], has_more=limit is not None and len(found.rows) > limit)
        if filters != NO_FILTERS:
            explain_misses(connection, asked.group_filters(), call.job, is_empty=not found.rows)
        if not found.rows:
            _advise(connection, asked, hits)
    if words:
        _mark(hits, words_of(text))
    return hits


def conversations_with(connection: "DuckDBPyConnection", text: str, filters: Filters, tools: bool, size: int) -> Rows:
    """The best of those that hold every word of the text."""
    asked = _Search(text, filters, True, tools, reasoning=False, regex=False, trashed=False, inherited=False)
    return asked.run(connection, size)


def words_of(text: str) -> list[str]:
    return [word for word in _SEPARATORS.split(text) if word]


def _advise(connection: "DuckDBPyConnection", asked: _Search, hits: Hits) -> None:
    (extent,) = rows(connection, _EXTENT)
    is_of_use = {
        "words": not asked.regex and len(words_of(asked.text)) > 1,
        "tools": True,
        "reasoning": True,
        "trashed": extent["has_trash"] and asked.filters.status is None,
    }
    unused = [switch for switch, helps in is_of_use.items() if helps and not getattr(asked, switch)]

    def finds(*switches: str) -> bool:
        return bool(replace(asked, **dict.fromkeys(switches, True)).run(connection, 1).rows)

    if extent["bytes"] > _MOST_BYTES_TO_TRY:
        hits.may_find = tuple(unused)
    elif unused and finds(*unused):
        alone = [switch for switch in unused if finds(switch)]
        hits.would_find, hits.needs_all = tuple(alone or _fewest(unused, finds)), not alone


def _fewest(switches: list[str], finds: Callable[..., bool]) -> list[str]:
    needed = switches
    for switch in switches:
        if finds(*(others := [other for other in needed if other != switch])):
            needed = others
    return needed


def _mark(hits: Hits, words: list[str]) -> None:
    hits.columns.append("title_parts")
    for row in hits.rows:
        row["title_parts"] = marked_parts(row["title"] or "", words)
        for hit in row["hits"]:
            hit["snippet_parts"] = marked_parts(hit["snippet"], words)


def marked_parts(text: str, words: list[str]) -> list[Row]:
    """The text in pieces, each a hit or not. A marker could occur in it, and JavaScript counts offsets differently."""
    is_hit = [False] * len(text)
    for word in words:
        for match in re.finditer(re.escape(word), text, re.IGNORECASE):
            is_hit[match.start() : match.end()] = [True] * len(match[0])
    runs = groupby(zip(text, is_hit, strict=True), lambda pair: pair[1])
    return [{"text": "".join(character for character, _ in run), "is_hit": hit} for hit, run in runs]

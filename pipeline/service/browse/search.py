"""Finding text in conversations."""

from collections.abc import Callable
from datetime import datetime
from typing import TYPE_CHECKING

from msgspec import Struct
from msgspec.structs import asdict, replace

from ...catalog.filter_names import ANY_STATUS, explain_misses
from ...catalog.filters import SHOWN_GROUPS, Filters, each
from ...catalog.query import column, rows, strings
from ...errors import BadInput
from ...notices import notice
from ..context import Call, service
from ..results import Rows, query
from .conversations import NO_FILTERS, understood
from .ranking import COLUMNS, Question, Where, kinds_of

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

_TEXT = f"""
    from search(
        $text, regex := $regex, kinds := {strings("kinds")}, trashed := $trashed, inherited := $inherited,
        said_since := $said_since, said_until := $said_until
    )
"""
_PASSING = f"select session_key from {SHOWN_GROUPS}"
# A join would lose the order of the hits.
_FILTERED = f"where list_contains((select list(session_key) from ({_PASSING})), session_key)"
_EXTENT = "select coalesce(sum(bytes), 0) as bytes, bool_or(state = 'trashed') as has_trash from sessions"
# Tools and reasoning are most of a home's text. In a larger home, trying them would take longer than the search did.
_MOST_BYTES_TO_TRY = 16 << 20
_MOST_WORDS_TO_TRY = 16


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
    ranked: bool
    tools: bool
    reasoning: bool
    regex: bool
    trashed: bool
    inherited: bool
    said_since: datetime | None
    said_until: datetime | None

    def run(self, connection: "DuckDBPyConnection", size: int | None) -> Rows:
        trashed = self.trashed or "trashed" in each(self.filters.status)
        where = Where(kinds_of(self.tools, self.reasoning), trashed, self.inherited, self.said_since, self.said_until)
        if self.words or self.ranked:
            return self._conversations(connection, where, size)
        sql, parameters = _TEXT, asdict(where)
        if self._needs_filtering(connection):
            sql, parameters = f"{sql} {_FILTERED}", parameters | self.group_filters().parameters()
        return query(connection, f"{sql} limit $size", text=self.text, regex=self.regex, size=size, **parameters)

    def _conversations(self, connection: "DuckDBPyConnection", where: Where, size: int | None) -> Rows:
        question = asked_for(connection, self.text, where)
        found = [row for row in question.ranking() if row["has_all_words"] or not self.words]
        if self._needs_filtering(connection):
            keys = passing(connection, self.group_filters())
            found = [row for row in found if row["session_key"] in keys]
        numbered = [row | {"rank": rank} for rank, row in enumerate(found[:size], 1)]
        return Rows(list(COLUMNS), question.with_hits(numbered))

    def _needs_filtering(self, connection: "DuckDBPyConnection") -> bool:
        """A source may hold copies of the same conversations."""
        return self.filters != NO_FILTERS or len(column(connection, "select source from sources")) > 1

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
    ranked: bool = False,
    tools: bool = False,
    reasoning: bool = False,
    regex: bool = False,
    trashed: bool = False,
    inherited: bool = False,
    said_since: datetime | None = None,
    said_until: datetime | None = None,
    filters: Filters = NO_FILTERS,
    limit: int | None = None,
) -> Hits:
    """In prompts, answers and titles, ignoring case. Each switch adds another kind of text or of conversation.

    Each row is a hit. With `ranked`, it is a conversation that holds any of the words, best first, with its `hits`.
    With `words`, it must hold them all. `said_since` and `said_until` go by the time of each hit.
    """
    if not text:
        raise BadInput(notice("search.no_text"))
    if (words or ranked) and regex:
        raise BadInput(notice("search.words_or_regex"))
    with call.reading() as connection:
        filters = understood(call, connection, filters)
        said = call.in_zone(said_since), call.in_zone(said_until)
        asked = _Search(text, filters, words, ranked, tools, reasoning, regex, trashed, inherited, *said)
        found = asked.run(connection, None if limit is None else limit + 1)
        hits = Hits(found.columns, found.rows[:limit], has_more=limit is not None and len(found.rows) > limit)
        if filters != NO_FILTERS:
            explain_misses(connection, asked.group_filters(), call.job, is_empty=not found.rows)
        if not found.rows:
            _advise(connection, asked, hits)
    return hits


def asked_for(connection: "DuckDBPyConnection", text: str, where: Where) -> Question:
    if not (question := Question(connection, text, where)).words:
        raise BadInput(notice("search.no_text"))
    return question


def passing(connection: "DuckDBPyConnection", filters: Filters) -> set[str]:
    return set(column(connection, _PASSING, **filters.parameters()))


def _advise(connection: "DuckDBPyConnection", asked: _Search, hits: Hits) -> None:
    (extent,) = rows(connection, _EXTENT)
    (word_count,) = column(connection, "select len(_words_of($text))", text=asked.text)
    is_of_use = {
        "words": not (asked.regex or asked.ranked) and 1 < word_count <= _MOST_WORDS_TO_TRY,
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

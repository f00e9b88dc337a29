"""The one ranking of conversations, and its hits with their snippets. Every front end's search comes here."""

import unicodedata
from datetime import datetime
from itertools import groupby
from typing import TYPE_CHECKING

from msgspec import Struct
from msgspec.structs import asdict

from ...catalog.query import Row, column, rows, strings
from ...errors import BadInput
from ...masking.giveaways import of_sessions
from ...notices import notice

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

MOST_TERMS = 200
COLUMNS = (
    *("session_key", "title", "workspace", "last_active_at", "rank", "score", "has_all_words", "words_in_title"),
    *("words_close_together", "words_in_one_message", "matches", "terms", "hits", "title_parts"),
)
_TERMS = f"select term from _search_terms({strings('words')}) where is_scored order by term"
_RANKING = f"""
    from _ranking({strings("words")}, {strings("kinds")}, $trashed, $inherited, $said_since, $said_until, $most_hits)
    order by rank
"""
_PLACE = '{"found_in": "varchar", "position": "bigint", "seq": "bigint"}'
_HITS = f"""
    with wanted as (select unnest(from_json($places, '[{{place}}]')) as hit),
    chosen as materialized (
        select * from ({{texts}})
        semi join wanted on hit.found_in = session_key
            and hit.position is not distinct from position and hit.seq is not distinct from seq
    ),
    folded as materialized (select *, _folded_for(text, $sought) as folded_text from chosen),
    anchored as materialized (select *, _best_term(folded_text, {strings("terms")}) as term from folded)
    select
        session_key as found_in, position, seq, kind, time,
        _snippet(text, kind, term, instr(folded_text, term), $reach) as snippet
    from anchored
    where term is not null
"""


class Where(Struct, frozen=True):
    """Which texts a search looks at. These are the parameters of the search macros."""

    kinds: tuple[str, ...]
    trashed: bool = False
    inherited: bool = False
    said_since: datetime | None = None
    said_until: datetime | None = None


def kinds_of(tools: bool, reasoning: bool) -> tuple[str, ...]:
    return ("title", "user", "assistant", *["tool"] * tools, *["reasoning"] * reasoning)


class Question:
    """What was typed, as `words` that a conversation may hold all of, and as the `terms` that are scored and marked."""

    def __init__(self, connection: "DuckDBPyConnection", text: str, where: Where) -> None:
        self._connection, self.where = connection, where
        self.words: list[str] = column(connection, "select _words_of($text)", text=text)[0]
        self.terms: list[str] = column(connection, _TERMS, words=self.words)
        if len(self.terms) > MOST_TERMS:
            raise BadInput(notice("search.too_many_words", most=MOST_TERMS))
        # A whole word is marked as well as its stem.
        self.marks = sorted({*self.terms, *(word for word in self.words if word.startswith(tuple(self.terms)))})

    def ranking(self, most_hits: int = 3) -> list[Row]:
        """Every conversation that holds a term, best first. Filters come afterwards, so they never change the order."""
        return rows(self._connection, _RANKING, words=self.words, most_hits=most_hits, **asdict(self.where))

    def with_hits(self, ranked: list[Row], reach: int = 40) -> list[Row]:
        """Reads the texts of these conversations only. `reach` is how much a snippet shows before its term."""
        places = [place for row in ranked for place in row["places"]]
        texts = of_sessions(f"from _searched_texts({strings('kinds')}, true, true)", {p["found_in"] for p in places})
        parameters = {"kinds": self.where.kinds, "terms": self.terms, "sought": "".join(self.words), "reach": reach}
        sql = _HITS.format(texts=texts, place=_PLACE)
        found = rows(self._connection, sql, places=places, **parameters) if places else []
        hits = {(hit["found_in"], hit["position"], hit.pop("seq")): hit for hit in found}
        for hit in found:
            hit["snippet_parts"] = self.marked(hit["snippet"])
        return [self._shown(row, hits) for row in ranked]

    def _shown(self, row: Row, hits: dict[tuple[str, int | None, int | None], Row]) -> Row:
        places = ((place["found_in"], place["position"], place["seq"]) for place in row["places"])
        own = [hits[place] for place in places if place in hits]
        together = (sum(word in folded(hit["snippet"]) for word in set(self.words)) for hit in own)
        whole = row | {
            "hits": own,
            "title_parts": self.marked(row["title"] or ""),
            "words_close_together": max([row["words_in_title"], *together]),
        }
        return {name: whole[name] for name in COLUMNS}

    def marked(self, text: str) -> list[Row]:
        return marked_parts(text, self.marks)


def folded(text: str) -> str:
    """For marking what the macro `_folded` found. Each character keeps its place."""
    plain = (unicodedata.normalize("NFKC", character).casefold() for character in text)
    return "".join(new if len(new) == 1 else old.lower()[0] for old, new in zip(text, plain, strict=True))


def marked_parts(text: str, terms: list[str]) -> list[Row]:
    """The text in pieces, each a hit or not. A marker could occur in it, and JavaScript counts offsets differently."""
    text = unicodedata.normalize("NFC", text)
    plain, is_hit = folded(text), [False] * len(text)
    for term in map(folded, terms):
        start = plain.find(term)
        while start >= 0:
            is_hit[start : start + len(term)] = [True] * len(term)
            start = plain.find(term, start + 1)
    runs = groupby(zip(text, is_hit, strict=True), lambda pair: pair[1])
    return [{"text": "".join(character for character, _ in run), "is_hit": hit} for hit, run in runs]

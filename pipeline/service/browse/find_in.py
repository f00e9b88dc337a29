"""Finding a text within one conversation."""

from ...catalog.query import rows
from ..context import Call, service
from ..results import Answer
from .reading import resolve

_TERMS = "select term, is_word from _search_terms(_words_of($text)) order by term"


class Found(Answer):
    positions: list[int]  # of the blocks, in order
    terms: list[str]  # what to mark in them, in lower case


@service
def find_in(call: Call, key: str, text: str, *, dialogue: bool = False, hit: int | None = None) -> Found:
    """The blocks that hold every word of the text, tool calls and reasoning too unless `dialogue` is set.

    A ranked search also finds blocks with only some terms. If `hit` is one of those, all that hold as many are found.
    """
    with call.reading(warn=False) as connection:
        key = resolve(connection, key)
        terms = rows(connection, _TERMS, text=text)
        found = rows(connection, "from _found_in($key, $text, $dialogue)", key=key, text=text, dialogue=dialogue)
    if partial := next((row for row in found if row["position"] == hit and not row["has_every_word"]), None):
        positions = [row["position"] for row in found if row["terms_held"] >= partial["terms_held"]]
        return Found(positions, [row["term"] for row in terms])
    positions = [row["position"] for row in found if row["has_every_word"]]
    return Found(positions, [row["term"] for row in terms if row["is_word"]])

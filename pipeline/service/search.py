"""Finding text in conversations."""

from ..catalog.query import strings
from ..errors import BadInput
from .context import Call, service
from .results import Rows, query

_HITS = f"""
    from search($text, regex := $regex, kinds := {strings("kinds")}, trashed := $trashed, inherited := $inherited)
    limit $size + 1
"""


class Hits(Rows):
    has_more: bool


@service
def search(
    call: Call,
    text: str,
    *,
    tools: bool = False,
    reasoning: bool = False,
    regex: bool = False,
    trashed: bool = False,
    inherited: bool = False,
    limit: int | None = None,
) -> Hits:
    """In prompts, answers and titles, ignoring case. Each switch adds another kind of text or of conversation."""
    if not text:
        raise BadInput("give some text to search for.")
    kinds = ["title", "user", "assistant", *(["tool"] if tools else []), *(["reasoning"] if reasoning else [])]
    with call.reading() as connection:
        found = query(
            connection, _HITS, text=text, kinds=kinds, regex=regex, trashed=trashed, inherited=inherited, size=limit
        )
    return Hits(found.columns, found.rows[:limit], has_more=limit is not None and len(found.rows) > limit)

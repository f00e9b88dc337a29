"""Shows a masker the texts that give a secret away, so that it knows the secret in a title or an excerpt too."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from ..catalog.query import column, quoted
from .masking import Masker

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

_MOST_CHARACTERS = 4_000_000  # a second or two
_OPENINGS = """
    select distinct left(arg_min(text, position), 1000) from ({blocks})
    where kind = 'user' and text <> '' group by session_key
"""
# As literals, the keys let DuckDB skip the other sessions' text without unpacking it.
_TEXTS = """
    with texts as (
        select text, kind <> 'user' as is_later from blocks where session_key in ({keys}) and text <> ''
        union
        select unnest([arguments, result]), true from tool_calls where session_key in ({keys})
    )
    select text from texts where text <> ''
    qualify sum(length(text)) over (order by is_later, length(text) rows unbounded preceding) <= $most
"""


def learn_openings(connection: "DuckDBPyConnection", masker: Masker, blocks: str = "from blocks") -> None:
    """The host makes a title from the start of the first prompt, and may cut it in the middle of a secret."""
    for text in column(connection, _OPENINGS.format(blocks=blocks)):
        masker.learn(text)


def learn_sessions(connection: "DuckDBPyConnection", masker: Masker, keys: Sequence[str]) -> None:
    """If there is too much, prompts come first, and then the shortest texts."""
    if keys:
        for text in column(connection, _TEXTS.format(keys=", ".join(map(quoted, keys))), most=_MOST_CHARACTERS):
            masker.learn(text)

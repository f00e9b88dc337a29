"""A search that finds only what is left after masking. Else its hits would spell out a secret, letter by letter."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from ...catalog import definitions
from ...catalog.query import Row, rows, strings
from ...masking.giveaways import SecretSources, of_sessions, streamed
from ...masking.masker import MASK

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

_WITH_MASKS = """
    create temp table _masked_texts (session_key varchar, text varchar, masked varchar);
    create or replace temp macro _searched_texts(kinds, trashed, inherited) as table
    select * exclude (masked) replace (coalesce(masked, text) as text)
    from _unmasked_texts(kinds, trashed, inherited)
    left join _masked_texts using (session_key, text)
"""
_ADD = f"""
    insert into _masked_texts select unnest({strings("keys")}), unnest({strings("texts")}), unnest({strings("masked")})
"""


def search_masked(
    connection: "DuckDBPyConnection",
    sources: SecretSources,
    words: list[str],
    tools: bool,
    search: Callable[[int], list[Row]],
    size: int,
) -> list[Row]:
    """The best `size` conversations, on a confined connection. `search` gives a number of the best.

    Masking only takes hits away. So it is enough to mask the best, and to search again if they lost any.
    """
    checked, wanted, has_masks = set[str](), size, False
    while True:
        found = search(wanted)
        if all(row["session_key"] in checked for row in found[:size]):
            return found[:size]
        new = {row["session_key"] for row in found} - checked
        checked |= new
        sources.learn(new)
        if not (changed := _texts_that_lose_a_hit(connection, sources, new, words, tools)):
            return found[:size]
        if not has_masks:
            (shipped,) = (query.sql for query in definitions.queries() if query.name == "_searched_texts")
            connection.execute(shipped.replace("create macro _searched_texts", "create temp macro _unmasked_texts"))
            connection.execute(_WITH_MASKS)
        keys, texts = zip(*changed, strict=True)
        rows(connection, _ADD, keys=keys, texts=texts, masked=list(changed.values()))
        has_masks, wanted = True, wanted * 2


def _texts_that_lose_a_hit(
    connection: "DuckDBPyConnection", sources: SecretSources, keys: set[str], words: list[str], tools: bool
) -> dict[tuple[str, str], str]:
    kinds = ["title", "user", "assistant", *["tool"] * tools]
    texts = of_sessions(f"from _searched_texts({kinds}, true, true)", sources.conversations_of(keys))
    changed = {}
    for key, kind, text in streamed(connection, f"select session_key, kind, text {texts} and text is not null"):
        if (masked := sources.masker.text(text, may_be_cut=kind == "title")) != text:
            before, after = text.lower(), masked.replace(MASK, " ").lower()
            if any(before.count(word) != after.count(word) for word in map(str.lower, words)):
                changed[key, text] = masked.replace(MASK, " ")
    return changed

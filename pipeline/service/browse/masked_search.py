"""A search that finds only what is left after masking. Else its hits would spell out a secret, letter by letter."""

from collections import Counter
from collections.abc import Callable
from typing import TYPE_CHECKING

from ...catalog import definitions
from ...catalog.query import Row, rows, strings
from ...masking.giveaways import SecretSources, of_sessions, streamed
from ...masking.masker import MASK

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

HIDDEN = "\ufffc"  # stands for a mask while searching, so that the mask's own letters are not found
# A text keeps its `size`, so a conversation's score does not tell whether it has been masked yet.
_WITH_MASKS = """
    create temp table _masked_texts (of_session varchar, logged varchar, masked varchar);
    create or replace temp macro _logged_texts(kinds, trashed, inherited) as table
    select texts.* replace (
        coalesce(in_text.masked, text) as text, coalesce(in_arguments.masked, arguments) as arguments
    )
    from _unmasked_texts(kinds, trashed, inherited) as texts
    left join _masked_texts as in_text on in_text.of_session = session_key and in_text.logged = text
    left join _masked_texts as in_arguments on in_arguments.of_session = session_key and in_arguments.logged = arguments
"""
_ADD = f"""
    insert into _masked_texts select unnest({strings("keys")}), unnest({strings("texts")}), unnest({strings("masked")})
"""
_FEW_HOLDERS = 3  # each is read whole, so with more a long question would read much of a large home


def search_masked(
    connection: "DuckDBPyConnection",
    sources: SecretSources,
    kinds: tuple[str, ...],
    rank: Callable[[], list[Row]],
    best_of: Callable[[list[Row]], list[Row]],
) -> list[Row]:
    """What `best_of` takes from the ranking, on a confined connection, whose searched texts stay masked afterwards.

    Masking only takes hits away. So it is enough to mask the best, and to rank again if that changed any text.
    """
    checked, has_masks = set[str](), False
    while True:
        found = best_of(ranking := rank())
        if not (new := ({row["session_key"] for row in found} | _holders_of_rare_terms(ranking)) - checked):
            return found
        checked |= new
        sources.learn(new)
        if not (changed := _masked_texts(connection, sources, new, kinds)):
            return found
        if not has_masks:
            (shipped,) = (query.sql for query in definitions.queries() if query.name == "_logged_texts")
            connection.execute(shipped.replace("create macro _logged_texts", "create temp macro _unmasked_texts"))
            connection.execute(_WITH_MASKS)
        keys, texts = zip(*changed, strict=True)
        rows(connection, _ADD, keys=keys, texts=texts, masked=list(changed.values()))
        has_masks = True


def _holders_of_rare_terms(ranking: list[Row]) -> set[str]:
    """One more holder makes a rare term weigh less, so even a secret that is not shown could change the order."""
    holders = Counter(term for row in ranking for term in row["terms"])
    return {row["session_key"] for row in ranking if any(holders[term] <= _FEW_HOLDERS for term in row["terms"])}


def _masked_texts(
    connection: "DuckDBPyConnection", sources: SecretSources, keys: set[str], kinds: tuple[str, ...]
) -> dict[tuple[str, str], str]:
    """They are masked as they were logged, which is how `read` masks them."""
    texts = of_sessions(f"from _logged_texts({list(kinds)}, true, true)", sources.conversations_of(keys))
    changed = {}
    for key, kind, *parts in streamed(connection, f"select session_key, kind, text, arguments {texts}"):
        for text in filter(None, parts):
            if (masked := sources.masker.text(text, may_be_cut=kind == "title")) != text:
                changed[key, text] = masked.replace(MASK, HIDDEN)
    return changed

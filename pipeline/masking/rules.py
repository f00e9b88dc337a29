"""Finds keys, tokens and passwords in a text, by every rule.

It takes time in step with the text: a pattern either looks a bounded way ahead, or never gives back what it took.
"""

import re
from collections.abc import Iterator

from ahocorasick_rs import AhoCorasick

from . import by_name, by_place, by_vendor
from .by_shape import random_tokens
from .findings import Found, in_lower_case
from .private_keys import private_keys

_ESCAPE = re.compile(r'\\(?:\\*+(?:[nrt"]|u001b\[[\d;]{0,40}m|u[0-9a-fA-F]{4})|\\*+)')
_COLOUR = re.compile(r"\x1b\[[\d;]{0,40}m")
_PRIVATE_KEY = "private key"
# One pass for these words tells which few rules are worth running on a text.
_HINTS = AhoCorasick(sorted({*by_vendor.HINTS, *by_place.HINTS, *by_name.WORDS, _PRIVATE_KEY}))


def find_secrets(text: str) -> list[Found]:
    """In the text's order. Some may overlap, but what a name or a vendor explains is not also found by its shape."""
    plain = _without_escapes(without_surrogates(text))
    explained = list(_explained(plain))
    by_shape = list(random_tokens(plain))
    if explained and by_shape:
        is_explained = bytearray(len(text))
        for found in explained:
            is_explained[found.start : found.end] = b"\1" * (found.end - found.start)
        by_shape = [found for found in by_shape if 0 in is_explained[found.start : found.end]]
    return sorted(explained + by_shape)


def _explained(text: str) -> Iterator[Found]:
    lower = in_lower_case(text)
    if not (hints := set(_HINTS.find_matches_as_strings(lower, overlapping=True))):
        return
    yield from by_vendor.tokens(text, hints)
    yield from by_place.credentials(text, lower, hints)
    if _PRIVATE_KEY in hints:
        yield from private_keys(text)
    if not hints.isdisjoint(by_name.WORDS):
        yield from by_name.named_values(text, lower)


def without_surrogates(text: str) -> str:
    """Half of a character becomes a question mark, since the search for many words takes only valid text."""
    return text if text.isascii() else text.encode(errors="replace").decode()


def _without_escapes(text: str) -> str:
    """Tool arguments are JSON, where the `n` of a line break would seem to begin the next word. Lengths are kept."""

    def blank(match: re.Match[str]) -> str:
        if match[0].endswith("\\"):
            return match[0]
        return {"n": "\n", '"': '"'}.get(match[0][-1], "\0").rjust(len(match[0]), "\0")

    return _COLOUR.sub(blank, _ESCAPE.sub(blank, text))

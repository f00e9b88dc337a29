"""Finds the secrets that one text gave away in any other text, in a time that does not grow with their number."""

import json
import re
from bisect import bisect_left
from collections.abc import Iterator
from urllib.parse import quote, unquote

from ahocorasick_rs import AhoCorasick, Implementation, MatchKind

from .rules import without_surrogates

_SHORTEST = 6
_NOT_IN_WORDS = re.compile(r"[\d!@#$%^&*]")


def is_distinctive(secret: str) -> bool:
    """A password like `postgres` or `8080` is also an ordinary word, and cannot be masked wherever it stands."""
    if len(secret) < _SHORTEST:
        return False
    return len(secret) >= 16 or (bool(_NOT_IN_WORDS.search(secret)) and not secret.isdigit())


class KnownSecrets:
    def __init__(self) -> None:
        self._all: set[tuple[str, bool]] = set()
        self._as_in_titles: list[str] = []
        self._is_sorted = True
        self._waiting: list[str] = []
        self._finders: list[tuple[list[str], AhoCorasick]] = []

    def add(self, secret: str, is_sought: bool) -> None:
        """One that is not sought is still known by its beginning."""
        if (secret := without_surrogates(secret), is_sought) in self._all:
            return
        self._all.add((secret, is_sought))
        self._as_in_titles.append(" ".join(secret.split()))
        self._is_sorted = False
        if is_sought and is_distinctive(secret):
            spellings = {secret, json.dumps(secret)[1:-1], quote(secret, safe=""), unquote(secret)}
            self._waiting += {*spellings, secret.replace("\\\\", "\\")}

    def find(self, text: str) -> Iterator[tuple[int, int]]:
        if self._waiting:
            self._build()
        for _, finder in self._finders:
            yield from ((start, end) for _, start, end in finder.find_matches_as_indexes(without_surrogates(text)))

    def _build(self) -> None:
        """A finder cannot grow. Only those of like size are merged, so each secret is built in only a few times."""
        secrets, self._waiting = self._waiting, []
        while self._finders and len(self._finders[-1][0]) <= 2 * len(secrets):
            secrets += self._finders.pop()[0]
        finder = AhoCorasick(secrets, MatchKind.LeftmostLongest, False, Implementation.ContiguousNFA)
        self._finders.append((secrets, finder))

    def has_one_beginning(self, start: str) -> bool:
        if not self._is_sorted:
            self._as_in_titles.sort()
            self._is_sorted = True
        at = bisect_left(self._as_in_titles, start)
        return at < len(self._as_in_titles) and self._as_in_titles[at].startswith(start)

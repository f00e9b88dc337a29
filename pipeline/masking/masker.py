"""Masking keys, tokens, passwords and home directories in what is about to be shared."""

import os
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from msgspec import Struct
from xxhash import xxh3_128_intdigest

from ..notices import Notice, notice

if TYPE_CHECKING:
    from .findings import Found

MASK = "[REDACTED]"
_LONGEST_TITLE = 200
# What a reader needs to ask for more. An id may look as random as a key does.
_IDS = ("key", "session_key", "session_id", "parent_key", "parent_id", "root_key", "workspace_key", "call_id")


class Masked(Struct):
    """How many places were masked."""

    secrets: int = 0
    home_paths: int = 0

    @property
    def notice(self) -> Notice:
        return notice("reading.masked", secrets=self.secrets, homes=self.home_paths)


class Masker:
    """Masks the texts of one conversation, and counts. `directories` may show homes that lie in no usual place."""

    def __init__(self, directories: Iterable[str | None] = (), hides_homes: bool = True) -> None:
        # Loaded here, since compiling the rules would slow down every command that masks nothing.
        from .home_spellings import Homes, home_shown_by
        from .repeats import KnownSecrets
        from .rules import find_secrets

        shown = (home_shown_by(directory) for directory in directories if directory)
        self.masked = Masked()
        self._homes = Homes([os.path.expanduser("~"), *filter(None, shown)]) if hides_homes else None
        self._find_secrets, self._known = find_secrets, KnownSecrets()
        self._found: dict[int, list[Found]] = {}  # by the text's digest, so that no text is kept

    def learn(self, text: str) -> list["Found"]:
        """A secret that one text gives away is then masked wherever else it stands."""
        digest = xxh3_128_intdigest(text.encode(errors="surrogatepass"))
        if digest not in self._found:
            self._found[digest] = self._find_secrets(text)
            for found in self._found[digest]:
                # What only looks random may be shown to be a digest elsewhere, and stays there.
                self._known.add(text[found.start : found.end], is_sought=found.evidence != "shape")
        return self._found[digest]

    def repeats_in(self, text: str) -> list[str]:
        """The secrets that other texts gave away, and that stand in this one."""
        return [text[start:end] for start, end in self._known.find(text)]

    def text(self, text: str, limit: int | None = None, may_be_cut: bool = False, by_shape: bool = True) -> str:
        """`limit` clips the text, but only after the search, so that no half of a secret is left.

        `may_be_cut` is for a text that was clipped before, like a title, and may end in the start of a known secret.
        """
        found = [each for each in self.learn(text) if by_shape or each.evidence != "shape"]
        places = [(each.start, each.end, MASK) for each in found]
        places += [(start, end, MASK) for start, end in self._known.find(text)]
        if self._homes:
            places += [(start, end, "~") for start, end in self._homes.find(text)]
        if may_be_cut:
            places += self._cut_off(text)
        pieces, at = [], 0
        limit = len(text) if limit is None else limit
        for start, end, mask in sorted(places, key=lambda place: (place[0], -place[1])):
            if at <= start < limit:
                pieces += [text[at:start], mask]
                self.masked.secrets += mask == MASK
                self.masked.home_paths += mask != MASK
            if start < limit:
                at = max(at, end)
        return "".join(pieces) + text[at:limit]

    def _cut_off(self, text: str) -> list[tuple[int, int, str]]:
        end = len(text.rstrip(".… "))
        homes = self._homes.paths if self._homes else []
        for start in range(max(0, end - _LONGEST_TITLE), end - 3):
            tail = text[start:end]
            if start and text[start - 1].isascii() and text[start - 1].isalnum():
                continue
            if self._known.has_one_beginning(tail):
                return [(start, end, MASK)]
            path = tail.lower().replace("\\", "/")
            if any(home.startswith(path) and "/" not in home[len(path) - 1 :] for home in homes):
                return [(start, end, "~")]
        return []

    def value(self, value: Any, name: str = "") -> Any:
        """A copy of a row, a list or a single value, with every text in it masked."""
        if isinstance(value, dict):
            return {name: self.value(item, name) for name, item in value.items()}
        if isinstance(value, Notice):
            return Notice(value.code, self.value(value.params))
        if isinstance(value, list):
            return [self.value(item, name) for item in value]
        if isinstance(value, str):
            return self.text(value, may_be_cut=name == "title", by_shape=name not in _IDS)
        return value

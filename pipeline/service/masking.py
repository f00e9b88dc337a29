"""Masking keys, tokens, passwords and home directories in what is about to be shared."""

import os
from collections.abc import Iterable
from typing import Any

from msgspec import Struct

from ..units import plural
from .context import Call, service
from .results import Answer

MASK = "[REDACTED]"
_SHORTEST_KNOWN = 6


class Masked(Struct):
    """How many places were masked."""

    secrets: int = 0
    home_paths: int = 0

    @property
    def notice(self) -> str:
        return (
            f"Masked {plural(self.secrets, 'secret')} and {plural(self.home_paths, 'mention')} of a home directory. "
            "Masking can miss some, and pictures are not masked."
        )


class Redacted(Answer):
    text: str
    masked: Masked


class Masker:
    """Masks the texts of one conversation, and counts. It hides the user's home and those that `directories` lie in."""

    def __init__(self, directories: Iterable[str | None] = (), hides_homes: bool = True) -> None:
        # Loaded here, since compiling the rules would slow down every command that masks nothing.
        from .home_spellings import Homes, home_shown_by
        from .secret_rules import find_secrets

        shown = (home_shown_by(directory) for directory in directories if directory)
        self.masked = Masked()
        self._homes = Homes([os.path.expanduser("~"), *filter(None, shown)] if hides_homes else [])
        self._find_secrets = find_secrets
        self._spans: dict[str, list[tuple[int, int]]] = {}
        self._secrets: set[str] = set()
        self._sought: set[str] = set()

    def learn(self, text: str) -> None:
        """A password that one text gives away by its name is then masked wherever else it stands."""
        if text in self._spans:
            return
        self._spans[text] = []
        for start, end, is_by_context in self._find_secrets(text):
            self._spans[text].append((start, end))
            self._secrets.add(secret := text[start:end])
            # A password like `postgres` or `8080` is also an ordinary word.
            is_distinctive = len(secret) >= 16 or (any(map(str.isdigit, secret)) and not secret.isdigit())
            if is_by_context and is_distinctive and len(secret) >= _SHORTEST_KNOWN:
                self._sought.add(secret)

    def text(self, text: str, limit: int | None = None, may_be_cut: bool = False) -> str:
        """`limit` clips the text, but only after the search, so that no half of a secret is left.

        `may_be_cut` is for a text that was clipped before, like a title, and may end in the start of a known secret.
        """
        self.learn(text)
        places = [(start, end, MASK) for start, end in self._spans[text]]
        places += [(start, end, "~") for start, end in self._homes.find(text)]
        for secret in filter(text.__contains__, self._sought):
            start = -1
            while (start := text.find(secret, start + 1)) >= 0:
                places.append((start, start + len(secret), MASK))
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
        secrets = {" ".join(secret.split()) for secret in self._secrets}  # as a title has its spaces
        for start in range(end - 3):
            tail = text[start:end]
            if start and text[start - 1].isascii() and text[start - 1].isalnum():
                continue
            if any(secret.startswith(tail) for secret in secrets):
                return [(start, end, MASK)]
            path = tail.lower().replace("\\", "/")
            if any(home.startswith(path) and "/" not in home[len(path) - 1 :] for home in self._homes.paths):
                return [(start, end, "~")]
        return []

    def value(self, value: Any) -> Any:
        """A copy of a row, a list or a single value, with every text in it masked."""
        if isinstance(value, dict):
            return {
                name: self.text(item, may_be_cut=True)
                if name == "title" and isinstance(item, str)
                else self.value(item)
                for name, item in value.items()
            }
        if isinstance(value, list):
            return [self.value(item) for item in value]
        return self.text(value) if isinstance(value, str) else value


@service
def redact(call: Call, text: str, *, cwd: str | None = None) -> Redacted:
    """Any text, masked as a conversation is. `cwd` is a directory that shows one more home to hide."""
    masker = Masker([cwd])
    return Redacted(masker.text(text), masker.masked)

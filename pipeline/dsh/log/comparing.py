"""Compares two logs of one session line by line, whatever their frames and their headers' directories."""

from collections.abc import Iterable, Iterator
from itertools import chain, zip_longest
from typing import BinaryIO, Literal

import msgspec
from msgspec import Struct

from .frames import LogStream
from .limits import NO_LIMITS
from .lines import LineJoiner

Lead = Literal["neither", "first", "second", "both", "unknown"]


class _Event(Struct):
    type: str


class _Lines:
    def __init__(self, log: BinaryIO, is_zstd: bool) -> None:
        self._stream, self._joiner = LogStream(log, is_zstd, NO_LIMITS), LineJoiner()

    def of_events(self) -> Iterator[bytes]:
        lines = (line for text in self._stream.text() for line in self._joiner.feed(text).split(b"\n") if line)
        next(lines, None)
        return lines

    @property
    def is_damaged(self) -> bool:
        return bool(self._stream.damage) or self._joiner.dropped_long_line


def _type_of(line: bytes) -> str | None:
    try:
        return msgspec.json.decode(line, type=_Event).type
    except (ValueError, RecursionError):
        return None


def _is_work(line: bytes) -> bool:
    """A host marks the log whenever it opens the session, even if nobody then says anything."""
    return _type_of(line) != "session/end-seed"


def _went_on(rest: Iterable[bytes | None]) -> bool:
    return sum(_is_work(line) for line in rest if line) > 0  # not `any`, since damage shows only at the end


def which_went_on(first: BinaryIO, second: BinaryIO, is_zstd: bool) -> Lead:
    """Which log holds work that the other lacks. Damage could hide some, and makes the answer unknown."""
    readers = _Lines(first, is_zstd), _Lines(second, is_zstd)
    left, right = (reader.of_events() for reader in readers)
    parting: tuple[bytes | None, ...] = ()
    share_a_message = False
    for pair in zip_longest(left, right):
        if pair[0] != pair[1]:
            parting = pair
            break
        share_a_message = share_a_message or _type_of(pair[0]) == "user/message"
    is_first, is_second = _went_on(chain(parting[:1], left)), _went_on(chain(parting[1:], right))
    if any(reader.is_damaged for reader in readers):
        return "unknown"
    if is_first and is_second:
        return "both" if share_a_message else "unknown"  # two conversations that merely have one id
    if is_first:
        return "first"
    return "second" if is_second else "neither"

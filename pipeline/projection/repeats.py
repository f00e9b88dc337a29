"""Finds the events that a retried write, or a sync tool, put into a log a second time."""

import msgspec
import xxhash

from ..dsh.log.decode import AnyEvent
from ..dsh.log.events import StreamEvent


def _first_seq(event: AnyEvent) -> int | None:
    """A packed run of chunks carries the seq of its first member."""
    return event.seq0 if isinstance(event, StreamEvent) and event.seq0 is not None else event.seq


class RepeatFinder:
    """A repeat starts where the numbering goes back, and lasts as long as each event equals an earlier one.

    Two hosts that wrote to one log reuse numbers too, but for other work, which must still count.
    """

    def __init__(self) -> None:
        self._seen: set[int] = set()
        self._previous_seq = -1
        self._is_repeating = False

    def is_repeat(self, event: AnyEvent) -> bool:
        digest, seq = xxhash.xxh3_128_intdigest(msgspec.json.encode(event)), _first_seq(event)
        went_back = seq is not None and seq <= self._previous_seq
        self._is_repeating = (self._is_repeating or went_back) and digest in self._seen
        self._seen.add(digest)
        if seq is not None:
            self._previous_seq = seq
        return self._is_repeating

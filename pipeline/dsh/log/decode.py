"""Lines of a log to events."""

import functools
import operator
import types
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from typing import Any

import msgspec

from ...notices import Notice, notice
from . import notes
from .events import STRUCTURED, Envelope, Event, Note
from .lines import LineJoiner
from .mend import decode_mended, decoder_for
from .streams import without_stream_middles
from .text import repair, valid_unicode

AnyEvent = Event | Envelope
UNDECODABLE = (msgspec.DecodeError, RecursionError)
_MAX_LEARNED_TYPES = 300
_SPARE_CALLS = 20


class _Vocabulary:
    """A tagged union decodes in one pass but rejects unknown tags, so it learns each new type once."""

    def __init__(self) -> None:
        self.types: dict[str, type[Event]] = {str(kind.__struct_config__.tag): kind for kind in (*STRUCTURED, Note)}
        self.learn(notes.PAYLOADS)

    def learn(self, names: Iterable[str]) -> None:
        for name in names:
            self.types[name] = types.new_class("Note", (Note,), {"tag": name})
        union: Any = functools.reduce(operator.or_, self.types.values())
        self._decode: Callable[[bytes], list[AnyEvent]] = decoder_for(union).decode_lines

    def decode(self, lines: bytes, spare_calls: int = _SPARE_CALLS) -> list[AnyEvent]:
        """Nesting uses up Python's stack. Decoding from further down leaves room for all later work on the events."""
        return self.decode(lines, spare_calls - 1) if spare_calls else self._decode(lines)


_vocabulary = _Vocabulary()


def decode_events(lines: bytes, report: Callable[[Notice], None]) -> list[AnyEvent]:
    """Every event that can be made out. `report` hears of each line that is not sound."""
    with suppress(UnicodeError, *UNDECODABLE):
        shortened = without_stream_middles(lines)
        shortened.decode()  # Raw fields let invalid UTF-8 through
        return _vocabulary.decode(shortened)
    try:
        lines.decode()
    except UnicodeError:
        report(notice("log.not_utf8"))
        lines = valid_unicode(lines)
    return [event for line in lines.split(b"\n") for event in _decode_line(line, report)]


def _decode_line(line: bytes, report: Callable[[Notice], None]) -> list[AnyEvent]:
    with suppress(*UNDECODABLE):
        return _vocabulary.decode(line)
    line = repair(line)
    with suppress(*UNDECODABLE):
        return _vocabulary.decode(line)
    try:
        envelope = decode_mended(line, Envelope)
    except UNDECODABLE as error:
        report(notice("log.not_an_event", detail=error))
        return []
    kind = _vocabulary.types.get(envelope.type)
    if kind in STRUCTURED:
        with suppress(*UNDECODABLE):
            return [decode_mended(line, kind)]
        report(notice("log.odd_event", type=envelope.type, seq=str(envelope.seq)))
    elif kind is None and len(_vocabulary.types) < _MAX_LEARNED_TYPES:
        _vocabulary.learn([envelope.type])
    return [envelope]


def find_cut(texts: Iterator[bytes]) -> int | None:
    """The seq of the last marker that ends a fork's copied history. A fork of a fork has several."""
    cut, joiner = None, LineJoiner()
    for lines in map(joiner.feed, texts):
        if b"end-seed" not in lines:
            continue
        for event in decode_events(lines, lambda _: None):
            if event.type == notes.SEED_END and isinstance(event, Note | Envelope):
                with suppress(*UNDECODABLE):
                    if msgspec.json.decode(event.data, type=notes.SeedEnded).inherited:
                        cut = event.seq
    return cut


def find_unmarked_cut(texts: Iterator[bytes], created_at: int) -> int | None:
    """Some plugins copy a parent's history into a side chat without saying so in the header.

    Such a log opens with events that are older than the session, followed by the marker of an ordinary resume.
    Returns that marker's seq, 0 for any other log, and None if the log is still too short to tell.
    """
    for lines in map(LineJoiner().feed, texts):
        for event in decode_events(lines, lambda _: None):
            if event.time is not None and event.time >= created_at:
                return (event.seq or 0) if event.type == notes.SEED_END else 0
    return None

"""Reads a log once, from its frames to its events, and runs every check on the way."""

import codecs
import json
from contextlib import suppress
from typing import Any, BinaryIO

import msgspec
import zstandard

from ....notices import notice
from ..frames import LogStream
from ..header import NEWEST_FORMAT, Header, read_header
from ..limits import MIB, NO_LIMITS, Limits
from ..lines import MAX_LINE, LineJoiner
from ..streams import without_stream_middles
from ..text import repair, valid_unicode
from .faults import NEWER_HOST, Event, Fault, Faults
from .order import Order
from .shapes import Record, count, flag, misfits, name, text
from .single_events import check_event, in_later_form, messages_in
from .vocabulary import PACKED_TYPES, SURFACE_TYPES

_DECODER = msgspec.json.Decoder(dict[str, Any], float_hook=float)
_UNDECODABLE = (ValueError, RecursionError, msgspec.DecodeError)
# What a rule raises when an event lacks a member that it reads, or has one of another type.
_MALFORMED = (KeyError, TypeError, AttributeError, ValueError, IndexError)


def _header_shape(version: int) -> Record:
    return Record(
        type=name,
        version=count,
        id=name,
        createdAt=count,
        delegationDepth=count,
        cwd_=text,
        parentSession_=text,
        origin_=name,
        agentPreset_=text,
        **({"isSeeded": flag} if version >= 2 else {"seedLength_": count}),
    )


def check_log(file: BinaryIO, is_zstd: bool, limits: Limits = NO_LIMITS) -> list[Fault]:
    """One fault for each kind that the log has, and none for a sound log."""
    header = read_header(file, is_zstd)
    if header is None:
        return [Fault("bad_header", notice("log.no_header"))]
    if header.version > NEWEST_FORMAT:
        return [Fault(NEWER_HOST, notice("log.too_new", version=str(header.version), newest=NEWEST_FORMAT))]
    faults = Faults()
    if is_zstd and _header_shares_its_frame(file):
        faults.add("shared_header_frame", notice("log.shared_header_frame"))
    stream, joiner, events = LogStream(file, is_zstd, limits), LineJoiner(), _Events(header, faults)
    for piece in stream.text():
        if stream.damage or joiner.dropped_long_line:
            events.expect_gaps()
        if lines := joiner.feed(piece):
            events.read(lines)
    if stream.damage:
        faults.add("bad_frame", stream.damage)
    elif stream.is_torn and _ends_in_zeros(file, stream.position.offset):
        faults.add("zero_tail", notice("fault.zero_tail"))
    elif stream.is_torn:
        faults.add("ends_early", notice("fault.ends_early"))
    elif joiner.has_fragment:
        faults.add("bad_line", notice("log.ends_inside_line"))
    if joiner.dropped_long_line:
        faults.add("bad_line", notice("log.long_line", mib=MAX_LINE // MIB))
    events.finish()
    if NEWER_HOST in faults.by_kind:  # that host may well know the other events too
        faults.by_kind.pop("unknown_event", None)
    return list(faults.by_kind.values())


def _header_shares_its_frame(file: BinaryIO) -> bool:
    """As after decompressing a log and compressing it again with `zstd`."""
    file.seek(0)
    with suppress(zstandard.ZstdError), zstandard.ZstdDecompressor().stream_reader(file, 4096, closefd=False) as reader:
        return b"\n" in reader.read(1 << 16)[:-1]  # one read never passes the end of a frame
    return False


def _ends_in_zeros(file: BinaryIO, sound_until: int) -> bool:
    """A frame that was merely cut can end in a zero or two by chance."""
    file.seek(max(sound_until, file.seek(0, 2) - 8))
    return not any(file.read(8))


class _Events:
    def __init__(self, header: Header, faults: Faults) -> None:
        self._header, self._version, self._faults = header, header.version, faults
        self._order = Order(header.version, faults)
        self._awaits_header, self._has_gaps, self._has_cut = True, False, False
        self._next_seq = 0

    def expect_gaps(self) -> None:
        """Events were lost, which has been reported. What follows from that is not."""
        self._has_gaps = self._order.is_lost = True

    def read(self, lines: bytes) -> None:
        if self._awaits_header:
            first, _, lines = lines.partition(b"\n")
            self._check_header(first)
        try:
            events = _DECODER.decode_lines(without_stream_middles(lines))
        except _UNDECODABLE:
            events = []
        if len(events) == lines.count(b"\n"):
            self._check(events)
        else:
            for line in lines.split(b"\n")[:-1]:
                self._read_odd_line(line)

    def finish(self) -> None:
        self._order.finish()
        lacks_its_seed = self._header.seed_length > self._next_seq or (self._header.marks_its_cut and not self._has_cut)
        if lacks_its_seed and not self._has_gaps:
            self._faults.add("bad_header", notice("log.unmarked_fork"))

    def _check_header(self, line: bytes) -> None:
        self._awaits_header = False
        if line.startswith(codecs.BOM_UTF8):
            self._faults.add("bad_header", notice("fault.bad_header", member="BOM"))
        header = _DECODER.decode(repair(line.removeprefix(codecs.BOM_UTF8)))
        for place, _ in sorted(misfits(header, _header_shape(self._version))):
            self._faults.add("bad_header", notice("fault.bad_header", member=str(place[0])[:80]))

    def _read_odd_line(self, line: bytes) -> None:
        try:
            event = _DECODER.decode(repair(line))
        except _UNDECODABLE as error:
            if not self._has_gaps:
                self._faults.add("bad_line", notice("log.not_an_event", detail=error))
            self.expect_gaps()
            return
        self._check([event])
        if valid_unicode(line) != line and _sends_half_a_character(line):
            self._faults.add_in(event, "lone_surrogate")

    def _check(self, events: list[Event]) -> None:
        is_early_format = self._version < 2
        for event in events:
            if type(kind := event.get("type")) is not str:
                self._faults.add("bad_line", notice("fault.no_type"))
                self.expect_gaps()
                continue
            try:
                if is_early_format and kind in PACKED_TYPES:
                    self._count(event["seq0"], len(event["data"].get("texts") or event["data"]["args"]))
                    continue
                self._count(event["seq"], 1)
                if is_early_format and kind == "assistant/chunk":
                    continue
                event = in_later_form(event) if is_early_format else event
                check_event(event, self._version, self._faults)
                self._order.follow(event)
                self._has_cut |= kind == "session/end-seed" and event["data"].get("inherited") is True
            except _MALFORMED:
                self._order.is_lost = True
                if "bad_event" not in self._faults.by_kind:
                    self._faults.add_in(event, "bad_event", member="data")

    def _count(self, seq: int, events: int) -> None:
        if seq != self._next_seq and (seq < self._next_seq or not self._has_gaps):
            self._faults.add("misnumbered", notice("log.misnumbered", seq=str(seq), expected=str(self._next_seq)), seq)
            self._order.is_lost = True
        self._next_seq = seq + events


def _sends_half_a_character(line: bytes) -> bool:
    """Only messages go to the provider. In a stream, a character may well be split between two deltas."""
    try:
        event = json.loads(line.decode(errors="replace"))
        if event["type"] in SURFACE_TYPES or event["type"] == "agent/inbox/spliced":
            json.dumps([message["content"] for message in messages_in(event)], ensure_ascii=False).encode()
    except UnicodeEncodeError:
        return True
    except (RecursionError, *_MALFORMED):
        pass
    return False

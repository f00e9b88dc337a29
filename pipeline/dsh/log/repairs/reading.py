"""Every row that can still be read from a damaged log, in the order of the file."""

import codecs
from collections.abc import Iterator
from typing import BinaryIO

import msgspec

from ..frames import LogStream
from ..limits import MIB, NO_LIMITS
from ..lines import LineJoiner
from ..text import valid_unicode
from .report import Report, refusal
from .rows import Json, Row

# The reader hands out the text of a longer frame before it has seen the frame's checksum.
_LONGEST_CHECKED_FRAME = MIB // 2


class Source:
    def __init__(self, file: BinaryIO, is_zstd: bool) -> None:
        self._file, self.is_zstd = file, is_zstd

    def header(self) -> Json:
        header = _decoded(next(self._lines(Report()), b"").removeprefix(codecs.BOM_UTF8), Report())
        if header is None or header["type"] != "session":
            raise refusal("header")
        return header

    def rows(self, report: Report) -> Iterator[tuple[Row, bytes]]:
        """Each with its line. What is left out or mended on the way goes into the report."""
        lines = self._lines(report)
        next(lines, None)
        for line in lines:
            event = _decoded(line, report)
            if event is None:
                report.changes["drop_lines"] += 1
                report.losses["lines"] += 1
            elif type(seq := event.get("seq", event.get("seq0"))) is int:
                yield Row(event, seq), line
            else:
                raise refusal("unnumbered")

    def _lines(self, report: Report) -> Iterator[bytes]:
        stream, joiner = LogStream(self._file, self.is_zstd, NO_LIMITS), LineJoiner()
        before = stream.position
        for text in stream.text():
            now = stream.position
            has_skipped = stream.damage is not None and now.frames == before.frames
            if has_skipped and now.offset - before.offset > _LONGEST_CHECKED_FRAME:
                raise refusal("large_frame")
            before = now
            yield from filter(bytes.strip, joiner.feed(text).split(b"\n"))
        if last := joiner.feed(b"\n").strip():
            yield last
        if joiner.dropped_long_line:
            raise refusal("long_line")
        if stream.damage:
            report.changes["skip_damage"] = report.losses["damaged_part"] = 1
        elif stream.is_torn and next(stream.tail(), None) is None and self._is_zero(stream.position.offset):
            report.changes["cut_zeros"] = 1
        elif stream.is_torn:
            report.changes["cut_end"] = report.losses["end"] = 1

    def _is_zero(self, offset: int) -> bool:
        self._file.seek(offset)
        return not self._file.read(4).strip(b"\0")


def _decoded(line: bytes, report: Report) -> Json | None:
    try:
        event = msgspec.json.decode(line)
    except (msgspec.DecodeError, UnicodeError):
        try:
            event = msgspec.json.decode(valid_unicode(line))
        except msgspec.ValidationError:  # the line is sound, but holds a number that Python cannot write again
            raise refusal("odd_event") from None
        except msgspec.DecodeError:
            return None
        report.changes["characters"] += 1
    return event if isinstance(event, dict) and isinstance(event.get("type"), str) else None

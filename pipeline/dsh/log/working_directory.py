"""Where a session works: in the directory that its header names, unless a later event names another."""

import codecs
import io
import json
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from typing import Any, BinaryIO

import zstandard

from .frames import LogStream
from .limits import MIB, NO_LIMITS
from .lines import LineJoiner
from .reframe import with_header

_TYPES = ("working-directory/change", "workspace-root/change")  # later hosts write the second, and ignore the first


@dataclass
class Whereabouts:
    changes: list[dict[str, Any]]  # the last event of each type
    last_event: dict[str, Any] | None  # None unless the log is whole, so that an event can follow

    def directories(self) -> set[str]:
        return {change["data"]["cwd"] for change in self.changes}

    def further_changes(self, moved: Callable[[str], str]) -> bytes:
        """The lines that follow each directory to where it is now. They keep the time, so the session stays as old."""
        lines: list[bytes] = []
        for change in self.changes:
            if (cwd := moved(change["data"]["cwd"])) != change["data"]["cwd"]:
                assert self.last_event
                place = {"seq": self.last_event["seq"] + 1 + len(lines), "time": self.last_event["time"]}
                lines.append(_line(change | place | {"data": change["data"] | {"cwd": cwd}}))
        return b"".join(lines)


def _line(fields: dict[str, Any]) -> bytes:
    return (json.dumps(fields, ensure_ascii=False, separators=(",", ":")) + "\n").encode(errors="backslashreplace")


def _parsed(line: bytes) -> Any:
    with suppress(ValueError, RecursionError):
        return json.loads(line)
    return None


def read_whereabouts(log: BinaryIO, is_zstd: bool) -> Whereabouts:
    stream, joiner, last = LogStream(log, is_zstd, NO_LIMITS), LineJoiner(), b""
    changes: dict[str, Any] = {}
    marks = [kind.encode() for kind in _TYPES]
    for text in stream.text():
        lines = joiner.feed(text)
        last = lines.rstrip().rpartition(b"\n")[2] or last
        for line in lines.split(b"\n") if any(mark in lines for mark in marks) else ():
            match _parsed(line) if any(mark in line for mark in marks) else None:
                case {"type": str(kind), "data": {"cwd": str()}} as event if kind in _TYPES:
                    changes[kind] = event
    is_whole = not (stream.damage or stream.is_torn or joiner.has_fragment or joiner.dropped_long_line)
    match _parsed(last):
        case {"seq": int(), "time": int()} as event if is_whole:
            return Whereabouts(list(changes.values()), event)
    return Whereabouts(list(changes.values()), None)


def with_cwd(log: BinaryIO, is_zstd: bool, cwd: str | None, more_lines: bytes = b"") -> Iterator[bytes]:
    """The log with another directory in its header. Only the first frame changes, and `more_lines` get their own."""
    header = b""
    for text in LogStream(log, is_zstd, NO_LIMITS, first_run=1024).text():
        header += text
        if b"\n" in text:
            break
    header = header.partition(b"\n")[0] + b"\n"
    starts = LogStream(log, True, NO_LIMITS).frame_starts()
    end = next(islice(starts, 1, None), -1) if is_zstd else len(header)
    log.seek(0)
    fields = json.loads(header.removeprefix(codecs.BOM_UTF8))
    yield with_header(io.BytesIO(log.read(end)), is_zstd, _line(fields | {"cwd": cwd} if cwd else fields))
    yield from iter(lambda: log.read(MIB), b"")
    if more_lines:
        encode = zstandard.ZstdCompressor(write_checksum=True, write_content_size=False).compress
        yield encode(more_lines) if is_zstd else more_lines

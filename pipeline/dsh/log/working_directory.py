"""Where a session works now, if it has left the directory that its header names."""

from contextlib import suppress
from typing import BinaryIO

import msgspec
from msgspec import Struct

from .frames import LogStream
from .limits import NO_LIMITS
from .lines import LineJoiner

_TYPE = "working-directory/change"


class _Directory(Struct):
    cwd: str


class _Change(Struct):
    type: str
    data: _Directory


def last_logged_cwd(log: BinaryIO, is_zstd: bool) -> str | None:
    joiner, mark, cwd = LineJoiner(), _TYPE.encode(), None
    for text in LogStream(log, is_zstd, NO_LIMITS).text():
        for line in joiner.feed(text).split(b"\n"):
            if mark in line:
                with suppress(ValueError, RecursionError):  # a message can mention the event too
                    if (event := msgspec.json.decode(line, type=_Change)).type == _TYPE:
                        cwd = event.data.cwd
    return cwd

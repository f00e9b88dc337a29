"""The model calls of side chats, for which the host logs nothing. The plugin appends them to a file of JSON lines.

A call is written as it starts, and again under the same id once its tokens are known. No record holds any text.
Within a version, fields only grow.
"""

import codecs
from pathlib import Path

import msgspec
from msgspec import Struct

from ..dsh import disk
from ..dsh.log.events import Usage
from ..dsh.log.header import Millis
from .places import SIDE_CALLS

VERSION = 1


class _Versioned(Struct):
    version: int


class SideCall(Struct, rename="camel"):
    id: str
    time: Millis
    session_id: str
    created_at: Millis | None = None  # of the session, if the host could read it; an id can be used again
    provider: str | None = None
    model: str | None = None
    usage: Usage | None = None


class SideCallsFile(Struct):
    calls: list[SideCall] = []
    damaged_lines: list[int] = []
    newer_lines: list[int] = []


def read_side_calls(home: Path) -> SideCallsFile:
    """A line that cannot be read costs only itself. Raises `disk.Unknown` if the file cannot be read at all."""
    found = SideCallsFile()
    content = disk.content_of(home / SIDE_CALLS) or b""
    for number, line in enumerate(content.removeprefix(codecs.BOM_UTF8).splitlines(), start=1):
        if not line.strip():
            continue
        try:
            if msgspec.json.decode(line, type=_Versioned).version > VERSION:
                found.newer_lines.append(number)
            else:
                found.calls.append(msgspec.json.decode(line, type=SideCall))
        except (msgspec.DecodeError, UnicodeError, RecursionError):
            found.damaged_lines.append(number)
    return found

"""A log's first line."""

import codecs
from pathlib import Path
from typing import Annotated, BinaryIO, Literal

import msgspec
from msgspec import Meta, Struct

from ...notices import Notice, notice
from .. import disk, layout
from .frames import LogStream
from .limits import MIB, NO_LIMITS
from .text import decode_json

NEWEST_FORMAT = 4
FIRST_LOCKING_FORMAT = 3

Count = Annotated[int, Meta(ge=0, le=2**53)]
Millis = Annotated[int, Meta(ge=0, le=253_402_214_400_000)]  # to the year 9999


class Header(Struct, frozen=True, rename="camel"):
    type: Literal["session"]
    version: Count
    id: Annotated[str, Meta(min_length=1)]
    created_at: Millis | None = None
    cwd: str | None = None
    parent_session: str | None = None
    origin: str | None = None
    agent_preset: str | None = None
    delegation_depth: Count = 0
    seed_length: Count = 0
    is_seeded: bool = False

    @property
    def is_subagent(self) -> bool:
        return self.origin == "subagent"

    @property
    def marks_its_cut(self) -> bool:
        """From format 2 on, an event marks where a fork's copied history ends."""
        return self.version >= 2 and self.is_seeded

    @property
    def may_hide_a_seed(self) -> bool:
        return self.parent_session is not None and not (self.is_seeded or self.seed_length)

    def conflict_with(self, log_name: str, session_id: str) -> Notice | None:
        if self.version != layout.log_version(log_name):
            return notice("log.other_format", version=str(self.version))
        if self.id != session_id:
            return notice("log.other_id", id=repr(self.id))
        return None


def read_header(file: BinaryIO, is_zstd: bool) -> Header | None:
    """None unless the log starts with one whole, valid header line."""
    start = b""
    for text in LogStream(file, is_zstd, NO_LIMITS, first_run=1024).text():
        start += text
        if b"\n" in start or len(start) > MIB:
            break
    return parse_header(start)


def parse_header(start: bytes) -> Header | None:
    line, newline, _ = start.removeprefix(codecs.BOM_UTF8).partition(b"\n")
    try:
        return decode_json(line, Header) if newline else None
    except (msgspec.DecodeError, RecursionError):
        return None


def folder_header(folder: Path) -> Header | None:
    """The header of the newest log in a session directory. None if there is no log, or it has no header."""
    name = layout.newest_log(disk.names_in(folder))
    if name is None:
        return None
    try:
        with disk.open_to_read(folder / name) as file:
            return read_header(file, layout.is_zstd(name))
    except OSError as error:
        raise disk.Unknown(folder / name, disk.unreadable(error)) from None


def unsupported(log_name: str, header: Header | None) -> Notice | None:
    """Why a log is too new to read, if it is."""
    version = max(layout.log_version(log_name) or 0, header.version if header else 0)
    if version > NEWEST_FORMAT:
        return notice("log.too_new", version=str(version), newest=NEWEST_FORMAT)
    return None

"""Searches one file for what can keep something alive: digests, spill directories and session headers."""

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import PurePosixPath

import msgspec

from ..dsh import disk, layout, paths
from ..dsh.log.header import parse_header, unsupported
from ..dsh.log.limits import NO_LIMITS, Limits
from ..dsh.log.text import decode_json
from ..notices import notice
from .mentions import Mentions
from .streams import PastBound, Unsearchable, peek
from .unpack import unpack

MAX_FINDS = 1_000_000
_HEADER_BYTES = 16 << 10
_HEADER_MARK = re.compile(rb'"type"\s{0,8}:\s{0,8}"session"')
_ID = re.compile(rb'"id"\s*:\s*("(?:[^"\\]|\\.){1,2000}")')


class Finds:
    """What one file holds, with everything that is packed inside it."""

    def __init__(self) -> None:
        self.mentions = Mentions()
        self.session_ids: set[str] = set()
        self._files = self._headers = 0
        self._starts_with_header = self._is_named_as_log = False

    @property
    def is_one_log(self) -> bool:
        """Then whatever part of it could not be searched belongs to a session that is known."""
        return self._files == 1 and (self._starts_with_header or self._is_named_as_log)

    def search(self, path: str, limits: Limits = NO_LIMITS) -> None:
        """Raises Unsearchable, OverLimit or OSError if it did not reach the end. What it found so far stays."""
        try:
            with disk.open_to_read(path) as file:
                unpack(file, paths.for_people(path).replace("\\", "/"), self, limits)
        finally:
            self.mentions.finish()

    def start_file(self, name: str) -> None:
        path = PurePosixPath(paths.printable(name))
        self._files += 1
        self._is_named_as_log = layout.log_version(path.name) is not None
        if self._is_named_as_log or path.name.startswith((layout.ARCHIVE, "session.v", "session.jsonl")):
            self.session_ids.add(layout.unescape_id(path.parent.name))  # its header may be past reading
        if problem := unsupported(path.name, None):
            raise Unsearchable(problem)

    def add_text(self, chunks: Iterator[bytes]) -> None:
        start, chunks = peek(map(_without_nuls, chunks), _HEADER_BYTES)
        header = parse_header(start)
        self._starts_with_header |= header is not None
        unsearched = b""
        for chunk in chunks:
            self.mentions.feed(chunk)
            unsearched = self._find_headers(unsearched + chunk)
            if len(self.mentions.digests) + len(self.mentions.spills) + self._headers > MAX_FINDS:
                raise PastBound(notice("scan.too_many_finds", limit=MAX_FINDS))
        self.mentions.finish()
        if problem := unsupported("", header):
            raise Unsearchable(problem)

    def _find_headers(self, text: bytes) -> bytes:
        """Returns the end of the text, in which a header may have been cut short."""
        for mark in _HEADER_MARK.finditer(text):
            self._headers += 1
            earliest = max(0, mark.start() - _HEADER_BYTES)
            start = max(earliest, text.rfind(b"{", earliest, mark.start()))
            if self._headers <= MAX_FINDS and (found := _ID.search(text, start, mark.end() + 4096)):
                with suppress(msgspec.DecodeError):
                    self.session_ids.add(decode_json(found[1], str))
        last_object = text.rfind(b"{", -_HEADER_BYTES)
        return text[last_object:] if last_object >= 0 else b""


def _without_nuls(chunk: bytes) -> bytes:
    """A digest in UTF-16, which PowerShell writes, then looks like any other."""
    return chunk.translate(None, b"\0") if b"\0" in chunk else chunk

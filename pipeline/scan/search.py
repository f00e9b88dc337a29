"""Opens each kind of file that can keep an attachment alive, as a stream of searchable bytes."""

import io
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from msgspec import UNSET

from ..dsh import layout
from ..dsh.frames import MAGIC, LogStream
from ..dsh.header import read_header, unsupported
from ..dsh.limits import NO_LIMITS, Limits
from ..dsh.package import BadPackage, read_archive


class Unsearchable(Exception):
    """Part of a file could not be searched, so it may hide references."""


def searchable_text(path: Path, limits: Limits) -> Iterator[bytes]:
    """Yields all that decodes, then raises Unsearchable or OverLimit if that was not everything."""
    if path.name != layout.ARCHIVE:
        with open(path, "rb") as file:
            yield from _file_text(file, path.name, limits)
        return
    try:
        session = read_archive(path)
        if session.logical is not UNSET:
            yield bytes(session.logical.events) + b"\n"
        for packed in session.files:
            name = packed.path.rpartition("/")[2]
            if layout.is_packed(name):
                raise Unsearchable(f"it holds {packed.path}, which cannot be searched")
            yield from _file_text(io.BytesIO(packed.data()), name, limits)
            yield b"\n"
    except BadPackage as error:
        raise Unsearchable(str(error)) from None


def _file_text(file: BinaryIO, name: str, limits: Limits) -> Iterator[bytes]:
    version = layout.log_version(name)
    is_zstd = file.read(len(MAGIC)) == MAGIC
    if version is None:  # a leftover or a sidecar: as far as it decodes
        yield from LogStream(file, is_zstd, NO_LIMITS).text()
        return
    header = read_header(file, layout.is_zstd(name))
    if problem := unsupported(name, header):
        raise Unsearchable(problem)
    stream = LogStream(file, layout.is_zstd(name), limits)
    yield from stream.text()
    if stream.damage:
        raise Unsearchable(stream.damage)
    if header is None and not layout.is_zstd(name) and stream.position.offset + stream.is_torn:
        raise Unsearchable("it does not start with a session header, so its encoding is unknown")

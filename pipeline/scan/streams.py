"""Adapters between a stream of chunks and the file objects that the standard library's unpackers want."""

import io
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import chain
from typing import IO, BinaryIO, cast

from ..dsh.log.limits import MIB
from ..notices import NoticeError, notice

MAX_INDEX_BYTES = 16 * MIB


class Unsearchable(NoticeError):
    """Part of a file could not be searched, so it may hide references."""


class PastBound(Unsearchable):
    """A file passed one of the bounds on the work that a search may take."""


def chunks_of(file: IO[bytes] | io.BufferedIOBase) -> Iterator[bytes]:
    return iter(lambda: file.read(MIB), b"")


def peek(chunks: Iterator[bytes], size: int) -> tuple[bytes, Iterator[bytes]]:
    """The first bytes, and a stream that still starts with them."""
    taken = b""
    for chunk in chunks:
        taken += chunk
        if len(taken) >= size:
            break
    return taken[:size], chain([taken], chunks)


@contextmanager
def seekable_copy(chunks: Iterable[bytes]) -> Iterator[BinaryIO]:
    """A large stream goes to a temporary file that has no name, so that a kill leaves nothing behind."""
    with tempfile.SpooledTemporaryFile(max_size=8 * MIB) as file:
        for chunk in chunks:
            file.write(chunk)
        file.seek(0)
        yield cast(BinaryIO, file)


def _check_read(size: int) -> None:
    """Zip and tar read an archive's index in one piece, as large as the archive claims it to be."""
    if size > MAX_INDEX_BYTES:
        raise PastBound(notice("scan.large_index", mib=MAX_INDEX_BYTES // MIB))


class SmallReads(io.BufferedIOBase):
    """A file that refuses any one read too large for memory."""

    def __init__(self, file: BinaryIO) -> None:
        self._file, self._size = file, file.seek(0, io.SEEK_END)

    def read(self, size: int | None = -1) -> bytes:
        left = max(0, self._size - self._file.tell())
        size = left if size is None or size < 0 else min(size, left)
        _check_read(size)
        return self._file.read(size)

    def seek(self, offset: int, whence: int = 0) -> int:
        target = offset + (0, self._file.tell(), self._size)[whence]
        if whence != io.SEEK_END and not 0 <= target <= self._size:
            raise Unsearchable(notice("scan.bad_index"))
        return self._file.seek(max(0, target))

    def seekable(self) -> bool:
        return True


class ForwardReader(io.BufferedIOBase):
    """A stream of chunks as a file that can only be read, or skipped, forwards."""

    def __init__(self, chunks: Iterator[bytes]) -> None:
        self._chunks, self._current, self._position = chunks, io.BytesIO(), 0

    def read(self, size: int | None = -1) -> bytes:
        assert size is not None
        _check_read(size)
        data = self._current.read(size)
        while len(data) < size and (chunk := next(self._chunks, None)) is not None:
            self._current = io.BytesIO(chunk)
            data += self._current.read(size - len(data))
        self._position += len(data)
        return data

    def seek(self, offset: int, whence: int = 0) -> int:
        target = offset + self._position if whence == io.SEEK_CUR else offset
        if target < self._position:
            raise Unsearchable(notice("scan.overlapping_members"))
        while self._position < target and self.read(min(target - self._position, MIB)):
            pass
        return self._position

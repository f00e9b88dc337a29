"""Writes a log's text as zstd frames of the shape the host writes: checksummed, with no declared size."""

import io
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import BinaryIO

import zstandard

from ...notices import NoticeError, notice
from .frames import MAGIC, LogStream
from .limits import MIB, NO_LIMITS, Limits

FRAME_TEXT = 8 * MIB
_LEVEL = 15
_WINDOW_LOG = 23
_DENSE_START = MAGIC + bytes([0x04, (_WINDOW_LOG - 10) << 3])  # the host's own frames have a smaller window


def _frame(text: bytes) -> bytes:
    settings = zstandard.ZstdCompressionParameters.from_level(
        _LEVEL, window_log=_WINDOW_LOG, write_checksum=1, write_content_size=0
    )
    encoder = zstandard.ZstdCompressor(compression_params=settings).compressobj()
    return encoder.compress(text) + encoder.flush()


def _batches(texts: Iterable[bytes]) -> Iterator[bytes]:
    """The header line, then as many whole lines as fit. A longer line gets a frame of its own."""
    pending, is_header = bytearray(), True
    for text in chain(texts, [None]):
        pending += text or b""
        while pending and (is_header or text is None or len(pending) > FRAME_TEXT):
            end = (0 if is_header else pending.rfind(b"\n", 0, FRAME_TEXT) + 1) or pending.find(b"\n") + 1
            if not end and text is not None:
                break
            yield bytes(pending[: end or None])
            del pending[: end or None]
            is_header = False


def dense_frames(texts: Iterable[bytes]) -> Iterator[bytes]:
    return map(_frame, _batches(texts))


def is_dense(file: BinaryIO) -> bool:
    """Whether `dense_frames` wrote all of this log, so that doing it again would gain nothing."""
    stream = LogStream(file, True, NO_LIMITS)
    for start in stream.frame_starts():
        file.seek(start)
        if file.read(len(_DENSE_START)) != _DENSE_START:
            return False
    return True


class SplitHeader(NoticeError, ValueError):
    """The header cannot be replaced without touching later frames."""


def with_header(file: BinaryIO, is_zstd: bool, header_line: bytes) -> bytes:
    """A whole log with its first line replaced. All later frames keep their bytes."""
    end = next(islice(LogStream(file, True, NO_LIMITS).frame_starts(), 1, None), None) if is_zstd else None
    file.seek(0)
    data = file.read()
    if not is_zstd:
        return header_line + data.partition(b"\n")[2]
    first = b"".join(LogStream(io.BytesIO(data[:end]), True, Limits(None, 4 * FRAME_TEXT, None)).text())
    _, newline, sharing = first.partition(b"\n")
    if not newline:
        raise SplitHeader(notice("log.split_header"))
    encode = zstandard.ZstdCompressor(write_checksum=True, write_content_size=False).compress
    return b"".join([*map(encode, filter(None, (header_line, sharing))), data[end:] if end else b""])

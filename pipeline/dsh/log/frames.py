"""Streams a log's text out of its zstd frames, or out of a plain file, in bounded memory."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import chain, pairwise
from typing import BinaryIO

import xxhash
import zstandard
from msgspec import Struct

from ...notices import Notice, NoticeError, notice
from .limits import MIB, PASS_COMPRESSED, PASS_FRAMES, PASS_TEXT, Limits, OverLimit

MAGIC = b"\x28\xb5\x2f\xfd"
_SKIPPABLE_MAGICS = range(0x184D2A50, 0x184D2A60)
# Finding that a frame is bad can take a walk to the end of the file, so only this many are followed that far.
_MAX_FAILURES = 16
_BLOCK_MAX = 128 << 10
_WINDOW = 512 << 10
_CHUNK = 128 << 10
_RUN, _RUN_TEXT = 64 << 10, 1 << 20  # frames decoded at a time: few enough to stay in the processor's cache
_USUAL_RATIO = 20  # of text to compressed bytes; real logs stay well below it


def _header_size(descriptor: int) -> int:
    single_segment = descriptor >> 5 & 1
    content_size = (single_segment, 2, 4, 8)[descriptor >> 6]
    return 5 + (not single_segment) + (0, 1, 2, 4)[descriptor & 3] + content_size


_HEADER_SIZES = [_header_size(descriptor) for descriptor in range(256)]


def _block_size(header: int) -> int:
    return 1 if header & 6 == 2 else header >> 3  # a run-length block stores one byte


def _small_frame_ends(window: bytes) -> list[int]:
    """Where each frame ends, for as long as they lie whole in the window."""
    ends, at = [], 0
    with suppress(IndexError):
        while window.startswith(MAGIC, at):
            descriptor, header = window[at + 4], 0
            at += _HEADER_SIZES[descriptor]
            while not header & 1:
                header = window[at] | window[at + 1] << 8 | window[at + 2] << 16
                at += 3 + _block_size(header)
            at += descriptor & 4
            if at <= len(window):
                ends.append(at)
    return ends


class Position(Struct, frozen=True):
    """How far a log was read. The digest covers those bytes, because repair can rewrite them."""

    offset: int
    frames: int
    text_bytes: int
    digest: str

    def is_a_pass_after(self, start: "Position") -> bool:
        return (
            self.offset - start.offset >= PASS_COMPRESSED
            or self.text_bytes - start.text_bytes >= PASS_TEXT
            or self.frames - start.frames >= PASS_FRAMES
        )


class UnreadableLog(NoticeError, OSError):
    """Like a fault of the disk, this may pass by itself."""


class _BadFrame(NoticeError):
    pass


class _Unfinished(Exception):
    pass


class LogStream:
    """One reading of a log: `complete()` text that an append cannot change, then the torn `tail()`."""

    def __init__(
        self, file: BinaryIO, is_zstd: bool, limits: Limits, first_run: int = _RUN, *, allow_skippable: bool = False
    ) -> None:
        """Other programs, such as pzstd, write skippable frames. The host does not, so in a log they are damage."""
        self._file, self._is_zstd, self._limits = file, is_zstd, limits
        self._run, self._allow_skippable = first_run, allow_skippable
        self._failures = 0
        self._size = file.seek(0, 2)
        self._content_end = self._trimmed_end(lambda piece: len(piece.rstrip(b"\0")))
        self._zstd = zstandard.ZstdDecompressor()
        self._hash = xxhash.xxh3_128()
        self._offset = self._frames = self._text_bytes = 0
        self._text_limit = limits.text_in(self._size)
        self._suspicious_at = None if self._text_limit is None else max(MIB, _USUAL_RATIO * self._size)
        self.damage: Notice | None = None
        if is_zstd and limits.compressed is not None and self._size > limits.compressed:
            raise OverLimit(notice("log.over_compressed", limit=limits.compressed))
        if not is_zstd:
            self._check_limits(self._size)

    @property
    def is_torn(self) -> bool:
        return self._offset < self._size

    @property
    def position(self) -> Position:
        return Position(self._offset, self._frames, self._text_bytes, self._hash.hexdigest())

    def resume(self, position: Position) -> bool:
        """Skip what an earlier sync read, provided those bytes are still the same."""
        if position.offset > self._size:
            return False
        seen = xxhash.xxh3_128()
        for window in self._windows(0, position.offset):
            seen.update(window)
        if seen.hexdigest() != position.digest:
            return False
        self._hash, self._offset = seen, position.offset
        self._frames, self._text_bytes = position.frames, position.text_bytes
        if self._suspicious_at is not None:
            self._suspicious_at += position.text_bytes
        self._check_limits(self._text_bytes)
        return True

    def complete(self) -> Iterator[bytes]:
        return self._counted(self._whole_frames() if self._is_zstd else self._whole_lines())

    def tail(self) -> Iterator[bytes]:
        """What decodes from a torn end. It may stop inside a line."""
        if not self._is_zstd:
            yield from self._windows(self._offset, self._content_end)
        elif self._offset < self._content_end:
            self._frames += 1
            self._check_limits(self._text_bytes)
            try:
                yield from self._counted(self._decode(self._offset, self._content_end))
            except _Unfinished:
                pass
            except _BadFrame as error:
                self._note_damage(error)

    def text(self) -> Iterator[bytes]:
        yield from self.complete()
        yield from self.tail()

    def frame_starts(self) -> Iterator[int]:
        """Where each frame begins, up to the first that is not whole."""
        start = 0
        with suppress(_BadFrame, _Unfinished):
            while start < self._size:
                yield start
                start = max(self._block_ends(start, self._size))

    def _counted(self, chunks: Iterator[bytes]) -> Iterator[bytes]:
        for chunk in chunks:
            self._text_bytes += len(chunk)
            self._check_limits(self._text_bytes)
            if self._suspicious_at is not None and self._text_bytes > self._suspicious_at:
                self._suspicious_at = None
                self._refuse_a_bomb()
            yield chunk

    def _refuse_a_bomb(self) -> None:
        """Measuring the text is far quicker than decoding its events, which would be in vain past a cap."""
        ahead = LogStream(self._file, self._is_zstd, self._limits, allow_skippable=self._allow_skippable)
        ahead._suspicious_at = None
        for _ in ahead.text():
            pass

    def _check_limits(self, text_bytes: int) -> None:
        if self._text_limit is not None and text_bytes > self._text_limit:
            raise OverLimit(notice("log.over_text", limit=self._text_limit))
        if self._limits.frames is not None and self._frames > self._limits.frames:
            raise OverLimit(notice("log.over_frames", limit=self._limits.frames))

    def _read(self, start: int, end: int) -> bytes:
        self._file.seek(start)
        data = self._file.read(end - start)
        if len(data) < end - start:
            raise UnreadableLog(notice("log.shrank"))
        return data

    def _windows(self, start: int, end: int) -> Iterator[bytes]:
        return (self._read(at, min(at + _CHUNK, end)) for at in range(start, end, _CHUNK))

    def _trimmed_end(self, kept: Callable[[bytes], int]) -> int:
        """Walk back from the end of the file until `kept` wants some bytes of a piece."""
        for end in range(self._size, 0, -4096):
            start = max(0, end - 4096)
            if length := kept(self._read(start, end)):
                return start + length
        return 0

    def _whole_lines(self) -> Iterator[bytes]:
        for window in self._windows(self._offset, self._trimmed_end(lambda piece: piece.rfind(b"\n") + 1)):
            self._hash.update(window)
            self._offset += len(window)
            yield window

    def _whole_frames(self) -> Iterator[bytes]:
        while (start := self._offset) < self._content_end:
            if self._allow_skippable and self._step_over_skippable():
                continue
            yield from self._small_frames()
            if self._offset > start:
                continue
            try:
                yield from self._large_frame()
            except (_BadFrame, _Unfinished) as error:
                self._failures += 1
                following = self._next_sound_frame(start + 1)
                if following is None and isinstance(error, _Unfinished):
                    return
                self._note_damage(error)
                self._offset = following or self._size
                yield b"\n"  # so that a cut line does not spoil the next frame's first
                if self._failures >= _MAX_FAILURES:
                    yield from self._salvage()

    def _step_over_skippable(self) -> bool:
        head = self._read(self._offset, min(self._offset + 8, self._size))
        end = self._offset + 8 + int.from_bytes(head[4:], "little")
        # One that claims more bytes than are left could hide real frames, so it stays damage.
        if int.from_bytes(head[:4], "little") not in _SKIPPABLE_MAGICS or end > self._size:
            return False
        for window in self._windows(self._offset, end):
            self._hash.update(window)
        self._offset = end
        return True

    def _salvage(self) -> Iterator[bytes]:
        """The rest of a badly damaged file in one pass: no frame is followed past the next magic number."""
        for start, limit in pairwise(chain(self._magic_offsets(self._offset), [self._size])):
            if self._is_sound(start, limit):
                if start > self._offset:
                    yield b"\n"
                yield from self._decode(start, limit)
                self._offset, self._frames = max(self._block_ends(start, limit)), self._frames + 1
                self._check_limits(self._text_bytes)
        self._offset = self._size

    def _small_frames(self) -> Iterator[bytes]:
        """The usual case: a run of whole frames, decoded in one library call."""
        for size in (self._run, _WINDOW):
            window = self._read(self._offset, min(self._offset + size, self._size))
            if ends := _small_frame_ends(window):
                break
        self._run = _RUN
        while ends:
            run = memoryview(window)[: ends[-1]]
            with suppress(zstandard.ZstdError):
                text = self._zstd.stream_reader(run, read_size=_RUN, read_across_frames=True).read(_RUN_TEXT)
                if len(text) < _RUN_TEXT:
                    self._hash.update(run)
                    self._offset, self._frames = self._offset + len(run), self._frames + len(ends)
                    yield text
                    return
            del ends[len(ends) // 2 :]  # one of them is bad, or they hold too much text

    def _large_frame(self) -> Iterator[bytes]:
        start = self._offset
        end = max(self._block_ends(start, self._size))
        if end > self._content_end or end - start <= _WINDOW:
            self._verify(start, end)
        yield from self._decode(start, end, self._hash)
        self._offset, self._frames = end, self._frames + 1
        self._check_limits(self._text_bytes)

    def _verify(self, start: int, end: int) -> None:
        """Check a frame before any of its text is used. Too slow for the huge ones that migration writes."""
        if self._is_sound(start, self._size):
            return
        # A crash can leave zeros where a frame's last bytes should be, but a checksum can end in zero too.
        if end > self._content_end and (end < self._size or self._size - self._content_end >= 4):
            raise _Unfinished
        raise _BadFrame(notice("log.bad_checksum"))

    def _block_ends(self, start: int, limit: int) -> Iterator[int]:
        """Walk one frame by its structure. The magic number can also occur inside a block."""
        head = self._read(start, min(start + 5, self._content_end + 1, limit))
        if not MAGIC.startswith(head[: min(4, self._content_end - start)]):
            raise _BadFrame(notice("log.not_a_frame"))
        if len(head) < 5:
            raise _Unfinished
        at = start + _HEADER_SIZES[head[4]]
        while at + 3 <= limit and at < self._content_end:
            header = int.from_bytes(self._read(at, at + 3), "little")
            if header & 6 == 6 or header >> 3 > _BLOCK_MAX:
                raise _BadFrame(notice("log.bad_block"))
            at += 3 + _block_size(header) + (head[4] & 4 if header & 1 else 0)
            yield min(at, limit)
            if header & 1 and at <= limit:
                return
        raise _Unfinished

    def _decode(self, start: int, limit: int, consumed: xxhash.xxh3_128 | None = None) -> Iterator[bytes]:
        """One block at a time: a few bytes can hold far more text than memory does."""
        decoder = self._zstd.decompressobj()
        for end in self._block_ends(start, limit):
            block = self._read(start, end)
            start = end
            if consumed:
                consumed.update(block)
            try:
                yield decoder.decompress(block)
            except zstandard.ZstdError as error:
                raise _BadFrame(notice("log.zstd_error", detail=str(error).rpartition(": ")[2])) from None

    def _is_sound(self, start: int, limit: int) -> bool:
        with suppress(_BadFrame, _Unfinished):
            text_bytes = self._text_bytes
            for text in self._decode(start, limit):
                text_bytes += len(text)
                self._check_limits(text_bytes)
            return True
        return False

    def _magic_offsets(self, start: int) -> Iterator[int]:
        for base in range(start, self._content_end, _WINDOW):
            window = self._read(base, min(base + _WINDOW + len(MAGIC) - 1, self._content_end))
            at = -1
            while (at := window.find(MAGIC, at + 1)) >= 0:
                yield base + at

    def _next_sound_frame(self, start: int) -> int | None:
        """Frames are independent, so those after a bad one still count.

        After too many failures this returns the next candidate unchecked, for `_salvage` to start from.
        """
        for candidate in self._magic_offsets(start):
            if self._failures >= _MAX_FAILURES or self._is_sound(candidate, self._size):
                return candidate
            self._failures += 1
        return None

    def _note_damage(self, error: Exception) -> None:
        if self.damage is None:
            why = error.notice if isinstance(error, _BadFrame) else notice("log.endless_frame")
            self.damage = notice("log.bad_frame", offset=self._offset, why=why)

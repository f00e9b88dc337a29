"""Takes a file apart by its content, layer by layer, and hands every piece of text to a sink."""

import bz2
import gzip
import lzma
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import AbstractContextManager, nullcontext
from itertools import dropwhile
from pathlib import PurePosixPath
from typing import BinaryIO, Protocol, Self

import msgspec

from ..dsh import layout
from ..dsh.log.frames import MAGIC, LogStream
from ..dsh.log.limits import MIB, NO_LIMITS, Limits, OverLimit
from ..dsh.log.text import decode_json
from ..dsh.plugins import package
from ..notices import Notice, notice
from .packing import HEAD_BYTES, packing_of
from .streams import ForwardReader, PastBound, SmallReads, Unsearchable, chunks_of, peek, seekable_copy

MAX_LAYERS = 10
MAX_BYTES = 16 << 30
MAX_RATIO = 100
ALWAYS_ALLOWED_BYTES = 256 * MIB
_MEMBER_COST = 2048  # opening a member takes about as long as unpacking this many bytes
_DAMAGE = (
    *(EOFError, zlib.error, lzma.LZMAError, gzip.BadGzipFile, tarfile.TarError, zipfile.BadZipFile),
    *(NotImplementedError, ValueError, OverflowError, RecursionError, msgspec.DecodeError, package.BadPackage),
)


class Sink(Protocol):
    def start_file(self, name: str) -> None:
        """The file itself, or a member of an archive in it. `name` has forward slashes."""

    def add_text(self, chunks: Iterator[bytes]) -> None:
        """One whole piece of unpacked content."""


class _StrictMember(tarfile.TarInfo):
    """`tarfile` takes a damaged header for the end of the archive, and would leave the rest unread."""

    @classmethod
    def fromtarfile(cls, archive: tarfile.TarFile) -> Self:
        try:
            return super().fromtarfile(archive)
        except (tarfile.InvalidHeaderError, tarfile.TruncatedHeaderError) as error:  # type: ignore[attr-defined]
            raise Unsearchable(notice("scan.bad_tar", detail=error)) from None


def unpack(file: BinaryIO, name: str, sink: Sink, limits: Limits = NO_LIMITS) -> None:
    """Raises Unsearchable if the sink did not get everything, or OverLimit if only the user's `limits` stopped it."""
    size = file.seek(0, 2)
    file.seek(0)
    if size > MAX_BYTES:
        raise PastBound(notice("scan.too_large", gib=MAX_BYTES >> 30))
    if limits.compressed is not None and size > limits.compressed:
        raise OverLimit(notice("log.over_bytes", limit=limits.compressed))
    allowed = min(MAX_BYTES, max(ALWAYS_ALLOWED_BYTES, MAX_RATIO * size))
    _Unpacker(sink, allowed, limits.text).file(chunks_of(file), name, 0, file)


class _Unpacker:
    def __init__(self, sink: Sink, allowed: int, text_limit: int | None) -> None:
        self._sink, self._allowed, self._text_limit = sink, allowed, text_limit
        self._unpacked = 0

    def file(self, chunks: Iterator[bytes], name: str, depth: int, whole: BinaryIO | None = None) -> None:
        """`whole` is the same content as a file, where there is one."""
        self._sink.start_file(name)
        base = name.rpartition("/")[2]
        try:
            self._layer(chunks, base, depth, whole)
        except PastBound:
            raise
        except (Unsearchable, *_DAMAGE) as error:
            # A file in the making was never whole, and a desktop's note about an archive only shares its name.
            if depth == 0 and (layout.is_temporary(base) or layout.is_desktop_litter(base)):
                return
            if isinstance(error, Unsearchable):
                why = notice("scan.in_member", name=name[:200], why=error) if depth else error.notice
                raise Unsearchable(why) from None
            raise Unsearchable(notice("scan.cannot_unpack", detail=str(error) or type(error).__name__)) from None

    def _count(self, size: int) -> None:
        self._unpacked += size
        if self._unpacked > self._allowed:
            raise PastBound(notice("scan.unpacks_too_large", mib=self._allowed // MIB))
        if self._text_limit is not None and self._unpacked > self._text_limit:
            raise OverLimit(notice("log.over_text", limit=self._text_limit))

    def _counted(self, chunks: Iterator[bytes]) -> Iterator[bytes]:
        for chunk in chunks:
            self._count(len(chunk))
            yield chunk

    def _layer(self, chunks: Iterator[bytes], name: str, depth: int, whole: BinaryIO | None = None) -> None:
        if depth > MAX_LAYERS:
            raise PastBound(notice("scan.too_many_layers", layers=MAX_LAYERS))
        head, chunks = peek(chunks, HEAD_BYTES)
        match packing_of(head, name):
            case "plain":
                self._plain(chunks, depth, whole)
            case "zstd":
                with _as_file(chunks, whole) as file:
                    if damage := self._frames(file, depth):
                        raise Unsearchable(damage)
            case "gzip":
                self._inner(chunks_of(gzip.GzipFile(fileobj=ForwardReader(chunks))), depth)
            case "xz":
                self._inner(chunks_of(lzma.open(ForwardReader(chunks))), depth)  # type: ignore[call-overload]  # noqa: SIM115
            case "bzip2":
                self._inner(_bzip2_chunks(chunks), depth)
            case "tar":
                self._tar(chunks, depth)
            case "zip":
                with _as_file(chunks, whole) as file:
                    self._zip(file, depth)
            case "package":
                self._package(chunks, depth)
            case "unknown":
                self._plain(chunks, depth, whole)
                raise Unsearchable(notice("scan.unknown_packing"))

    def _inner(self, chunks: Iterator[bytes], depth: int) -> None:
        self._layer(self._counted(chunks), "", depth + 1)

    def _plain(self, chunks: Iterator[bytes], depth: int, whole: BinaryIO | None) -> None:
        """Some other container, such as a database, may hold a log's frames among its own bytes."""
        with seekable_copy([]) as from_first_frame:
            self._sink.add_text(_keeping_frames(chunks, from_first_frame, is_copy_needed=whole is None))
            if from_first_frame.tell():
                self._frames(whole or from_first_frame, depth)  # the bytes between the frames are no fault here

    def _frames(self, file: BinaryIO, depth: int) -> Notice | None:
        """Returns the first damage, having searched every frame that is sound."""
        stream = LogStream(file, True, NO_LIMITS, allow_skippable=True)
        self._inner(_without_outer_breaks(stream.text()), depth)
        return stream.damage

    def _member(self, chunks: Iterator[bytes], name: str, depth: int) -> None:
        self._count(_MEMBER_COST)
        path = PurePosixPath(name.replace("\\", "/"))
        if not layout.is_secret(path.name) and layout.DEPENDENCIES not in path.parts:
            self.file(self._counted(chunks), str(path), depth + 1)

    def _tar(self, chunks: Iterator[bytes], depth: int) -> None:
        reader = ForwardReader(chunks)
        with tarfile.TarFile(fileobj=reader, tarinfo=_StrictMember, ignore_zeros=True) as archive:
            while member := archive.next():
                archive.members.clear()  # type: ignore[attr-defined]  # it would remember every one
                self._count(_MEMBER_COST)
                if not (member.islnk() or member.issym()) and (content := archive.extractfile(member)):
                    self._member(chunks_of(content), member.name, depth)

    def _zip(self, file: BinaryIO, depth: int) -> None:
        with zipfile.ZipFile(SmallReads(file)) as archive:
            for member in archive.infolist():
                if member.flag_bits & 1:
                    raise Unsearchable(notice("scan.encrypted"))
                # Python unpacks the other methods with no bound on memory.
                if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                    raise Unsearchable(notice("scan.zip_method"))
                with archive.open(member) as content:
                    self._member(chunks_of(content), member.filename, depth)

    def _package(self, chunks: Iterator[bytes], depth: int) -> None:
        """dsh-chat-prune's package holds each file as base64."""
        document = bytearray()
        for chunk in chunks:
            document += chunk
            if len(document) > package.MAX_EXPANDED:
                raise PastBound(notice("scan.large_package", mib=package.MAX_EXPANDED // MIB))
        self._sink.add_text(bytes(document[at : at + MIB]) for at in range(0, len(document), MIB))
        for session in decode_json(document, package.Package).all_sessions():
            for packed in session.files:
                self._member(iter([packed.data()]), f"{layout.escape_id(session.id)}/{packed.path}", depth)


def _without_outer_breaks(texts: Iterator[bytes]) -> Iterator[bytes]:
    """A newline stands for each bad stretch. Before or after all the frames, it would spoil a packed content."""
    held: list[bytes] = []
    for text in dropwhile(lambda text: text == b"\n", texts):
        held.append(text)
        if text != b"\n":
            yield from held
            held.clear()


def _as_file(chunks: Iterator[bytes], whole: BinaryIO | None) -> AbstractContextManager[BinaryIO]:
    return nullcontext(whole) if whole else seekable_copy(chunks)


def _keeping_frames(chunks: Iterator[bytes], copy: BinaryIO, is_copy_needed: bool) -> Iterator[bytes]:
    """Passes the chunks on, and starts to write them to `copy` at the first sign of a zstd frame."""
    end = b""
    for chunk in chunks:
        if copy.tell():
            if is_copy_needed:
                copy.write(chunk)
        elif MAGIC in end + chunk:
            copy.write(end + chunk)
        end = (end + chunk[-3:])[-3:]
        yield chunk


def _bzip2_chunks(chunks: Iterator[bytes]) -> Iterator[bytes]:
    try:
        yield from chunks_of(bz2.open(ForwardReader(chunks)))  # noqa: SIM115
    except OSError as error:
        if error.errno is None:  # this is how bz2 reports damage
            raise Unsearchable(notice("scan.cannot_unpack", detail=error)) from None
        raise

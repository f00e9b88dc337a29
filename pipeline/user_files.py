"""Reads the files that people name (lists of keys, SQL, prices, policies, plans, users), and writes their outputs."""

import errno
import os
import re
import shutil
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import BinaryIO

import webencodings

from .dsh import disk, paths
from .errors import BadInput
from .notices import Notice, notice

MIB = 1 << 20
TYPED_LIMIT = 16 * MIB  # for what a person types
LIST_LIMIT = 256 * MIB  # for what a program lists: keys, and plans

_OPEN_STREAM = re.compile(r"/dev/std(out|err)|/(dev|proc/[^/]+)/fd/\d+")

Source = str | os.PathLike[str] | BinaryIO


def read_text(source: Source, what: Notice, limit: int = TYPED_LIMIT) -> str:
    """The text of a file or of an open stream. `what` names it in errors, such as "the prices file prices.toml"."""
    return decode(read_bytes(source, what, limit), what)


def read_bytes(source: Source, what: Notice, limit: int = TYPED_LIMIT) -> bytes:
    if isinstance(source, str | os.PathLike):
        with open(source, "rb") as file:
            return read_bytes(file, what, limit)
    pieces, size = [], 0
    while piece := source.read(MIB):
        pieces.append(piece)
        size += len(piece)
        if size > limit:
            raise BadInput(notice("file.too_large", what=what, mib=limit // MIB))
    return b"".join(pieces)


def decode(content: bytes, what: Notice) -> str:
    """UTF-8, or UTF-16 with a byte order mark, as Windows PowerShell's `>` writes it. Line endings are kept."""
    not_text = BadInput(notice("file.not_text", what=what))
    try:
        text: str = webencodings.decode(content, "utf-8", errors="strict")[0]
    except UnicodeError:
        raise not_text from None
    if "\0" in text:
        raise not_text
    return text


def is_device(path: str | os.PathLike[str]) -> bool:
    """A terminal, a pipe or the like, which is written to and never replaced."""
    with suppress(OSError):
        mode = os.stat(path).st_mode
        return not (stat.S_ISREG(mode) or stat.S_ISDIR(mode))
    return False


def is_open_stream(path: str | os.PathLike[str]) -> bool:
    """Such as /dev/stdout. An output is added to whatever the shell has opened there."""
    return bool(_OPEN_STREAM.fullmatch(os.path.abspath(path)))


@contextmanager
def replacing(path: str | os.PathLike[str], is_private: bool = False) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` once it is whole, so that a failed write leaves the earlier one."""
    if is_device(path) or is_open_stream(path):
        with open(path, "wb" if is_device(path) else "ab") as stream:  # the shell may have opened a file with >>
            yield stream
        return
    target = os.path.realpath(paths.for_disk(path))  # a link stays a link
    if os.path.exists(target) and not os.access(target, os.W_OK):
        raise PermissionError(errno.EACCES, os.strerror(errno.EACCES), os.fspath(path))
    folder, name = os.path.split(target)
    start = os.fsencode(name)[:200].decode(errors="ignore")  # a name has at most 255 bytes
    partial, mode = os.path.join(folder, f"{start}.{os.urandom(4).hex()}.partial"), 0o600 if is_private else 0o666
    try:
        with open(partial, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            if not is_private:
                with suppress(OSError):  # there is no earlier file, or its disk has no modes
                    shutil.copymode(target, partial)
            yield file
            file.flush()
            os.fsync(file.fileno())
        disk.despite_scanners(lambda: os.replace(partial, target))
    except OSError as error:
        if error.errno and error.filename in (None, partial):
            raise OSError(error.errno, error.strerror, os.fspath(path)) from error
        raise
    finally:
        with suppress(OSError):
            os.unlink(partial)

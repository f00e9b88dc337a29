"""Every write to a home goes through these few calls. None follows a link when removing."""

import errno
import os
import stat
import sys
import uuid
from collections.abc import Iterable
from contextlib import suppress
from os import rename as try_rename
from pathlib import Path

from ...dsh import disk

_BINARY = getattr(os, "O_BINARY", 0)


def sync_file(descriptor: int) -> None:
    os.fsync(descriptor)
    if sys.platform == "darwin":  # there, fsync leaves the data in the drive's own cache
        import fcntl

        with suppress(OSError):  # not every filesystem offers this
            fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)


def sync_directory(path: Path) -> None:
    if sys.platform != "win32":  # it cannot open a directory, and NTFS journals renames itself
        descriptor = os.open(path, os.O_RDONLY)
        try:
            sync_file(descriptor)
        finally:
            os.close(descriptor)


def make_directories(path: Path) -> None:
    if not path.is_dir():
        make_directories(path.parent)
        with suppress(FileExistsError):
            os.mkdir(path, disk.PRIVATE_DIRECTORY)
            inherit_owner(path)
        sync_directory(path.parent)


def _write_all(descriptor: int, data: bytes) -> None:
    view = memoryview(data)
    while view:
        view = view[os.write(descriptor, view) :]


def write_new(path: Path, chunks: Iterable[bytes], mtime_ns: int | None = None, mode: int = 0o600) -> None:
    make_directories(path.parent)
    descriptor = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL | _BINARY, mode)
    try:
        inherit_owner(path)
        for chunk in chunks:
            _write_all(descriptor, chunk)
        if mtime_ns is not None:
            os.utime(descriptor if os.utime in os.supports_fd else path, ns=(mtime_ns, mtime_ns))
        sync_file(descriptor)
    finally:
        os.close(descriptor)


def inherit_owner(path: Path) -> None:
    """Run by root, as from a system crontab, dshdb must not lock the user's host out of its own files."""
    if sys.platform != "win32" and os.geteuid() == 0 and (parent := path.parent.stat()).st_uid != 0:
        os.chown(path, parent.st_uid, parent.st_gid, follow_symlinks=False)


def rename(source: Path, target: Path) -> None:
    if os.path.lexists(target):
        raise FileExistsError(errno.EEXIST, os.strerror(errno.EEXIST), os.fspath(target))
    make_directories(target.parent)
    disk.despite_scanners(lambda: os.rename(source, target))


def can_rename(source_folder: Path, target_folder: Path) -> bool:
    """Whether both are on one filesystem. A folder that is yet to be made is judged by the one above it."""
    source, target = (
        next(p for p in (folder, *folder.parents) if p.exists()) for folder in (source_folder, target_folder)
    )
    if source.stat().st_dev != target.stat().st_dev:
        return False
    try:  # Two mounts of one disk look alike, but Linux refuses a rename between them before it looks for the file.
        try_rename(source / f".{uuid.uuid4()}", target / f".{uuid.uuid4()}")
    except OSError as error:
        return error.errno != errno.EXDEV
    return True


def replace(source: Path, target: Path) -> None:
    disk.despite_scanners(lambda: os.replace(source, target))
    sync_directory(target.parent)


def replace_content(path: Path, content: bytes) -> None:
    """Atomically, as the host does it."""
    path = path.resolve()
    partial = path.with_name(f".{uuid.uuid4()}.tmp")
    try:
        write_new(partial, [content])
        replace(partial, path)
    finally:
        remove(partial)


def link(source: Path, target: Path) -> None:
    make_directories(target.parent)
    os.link(source, target)
    sync_directory(target.parent)


def copy_link(source: Path, target: Path) -> None:
    make_directories(target.parent)
    os.symlink(os.readlink(source), target)


def remove(path: Path) -> None:
    """A file, link or tree, if it is there."""
    try:
        status = os.lstat(path)
    except (FileNotFoundError, NotADirectoryError):
        return
    if not stat.S_ISDIR(status.st_mode):
        if sys.platform == "win32" and not status.st_mode & stat.S_IWRITE and not disk.is_link(path):
            os.chmod(path, stat.S_IWRITE)
        disk.despite_scanners(lambda: os.unlink(path))
        return
    if not disk.is_link(path):
        if status.st_mode & 0o700 != 0o700:
            os.chmod(path, 0o700)
        for name in os.listdir(path):
            remove(path / name)
    disk.despite_scanners(lambda: os.rmdir(path))


def remove_empty(path: Path) -> None:
    os.rmdir(path)


class Appender:
    """A file that grows by whole records."""

    def __init__(self, path: Path, size: int) -> None:
        is_new = not path.exists()
        self._descriptor = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_APPEND | _BINARY, 0o600)
        self._size = size
        if is_new:
            inherit_owner(path)
        sync_directory(path.parent)

    def append(self, record: bytes, durable: bool) -> None:
        if os.fstat(self._descriptor).st_size != self._size:  # half a record, or one whose sync failed
            os.ftruncate(self._descriptor, self._size)
        try:
            _write_all(self._descriptor, record)
            if durable:
                sync_file(self._descriptor)
        except OSError:
            with suppress(OSError):
                os.ftruncate(self._descriptor, self._size)
            raise
        self._size += len(record)

    def sync(self) -> None:
        sync_file(self._descriptor)

    def close(self) -> None:
        os.close(self._descriptor)

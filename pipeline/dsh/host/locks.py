"""The host's own write lock on a session: flock on POSIX, a named semaphore on Windows."""

import hashlib
import ntpath
import os
import sys
from collections.abc import Callable, Iterable
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

from ...notices import NoticeError, notice
from .. import layout, paths
from .spellings import spellings

_WAIT_TIMEOUT = 258


class LockFailed(NoticeError, OSError):
    """The system would not say whether the lock is free."""


class Held(Exception):
    """Another process has the session open for writing."""


def semaphore_name(lock_path: str) -> str:
    spelling = ntpath.normpath(paths.for_people(lock_path)).lower()
    return "Local\\dsh-session-lock-" + hashlib.sha256(spelling.encode()).hexdigest()


class SemaphoreLock:
    """The host names its semaphore after the path as it spells it, so each spelling has one. All are taken, or none."""

    def __init__(self, folder: Path, kernel32: Any, other_spellings: Iterable[Path] = ()) -> None:
        # Two spellings can give one name. Taking that twice would look as if a host held it.
        names = {semaphore_name(str(path / layout.LOCK)) for path in (folder, *other_spellings)}
        with ExitStack() as taken:
            for name in sorted(names):
                handle = kernel32.CreateSemaphoreW(None, 1, 1, name)
                if not handle:
                    raise LockFailed(notice("host.lock_not_opened", folder=folder))
                taken.callback(kernel32.CloseHandle, handle)
                if answer := kernel32.WaitForSingleObject(handle, 0):
                    raise Held if answer == _WAIT_TIMEOUT else LockFailed(notice("host.lock_not_taken", folder=folder))
                taken.callback(kernel32.ReleaseSemaphore, handle, 1, None)
            self._taken = taken.pop_all()

    def release(self) -> None:
        self._taken.close()


if sys.platform == "win32":
    import ctypes
    from ctypes import wintypes

    _kernel32 = ctypes.WinDLL("kernel32")
    _kernel32.CreateSemaphoreW.argtypes = (wintypes.LPVOID, wintypes.LONG, wintypes.LONG, wintypes.LPCWSTR)
    _kernel32.CreateSemaphoreW.restype = wintypes.HANDLE
    _kernel32.WaitForSingleObject.argtypes = (wintypes.HANDLE, wintypes.DWORD)
    _kernel32.ReleaseSemaphore.argtypes = (wintypes.HANDLE, wintypes.LONG, wintypes.LPVOID)
    _kernel32.CloseHandle.argtypes = (wintypes.HANDLE,)

    class SessionLock(SemaphoreLock):
        """Taken under every known spelling of the folder, which need not exist."""

        def __init__(self, folder: Path) -> None:
            super().__init__(folder, _kernel32, spellings(folder))

    def lock_probe(root: Path) -> Callable[[str], bool]:
        """A function that tells whether a folder below `root` is locked, or raises OSError."""
        roots = spellings(root)  # only once, as a root can hold thousands of sessions

        def is_locked(relative: str) -> bool:
            try:
                SemaphoreLock(root / relative, _kernel32, (other / relative for other in roots)).release()
            except Held:
                return True
            return False

        return is_locked

else:
    import fcntl
    import threading

    _READ = os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK
    _changing_user = threading.Lock()  # all threads share one effective user

    def _flock(descriptor: int, mode: int) -> bool:
        try:
            fcntl.flock(descriptor, mode | fcntl.LOCK_NB)
        except BlockingIOError:
            return False
        return True

    def _create_lock_file(folder: Path, directory: int) -> int:
        """Root creates it as the directory's owner, whose host could not open a file of root's.

        Changing the owner afterwards would not do, as a kill could come in between.
        """
        owner = os.fstat(directory)
        with _changing_user, ExitStack() as undo:
            try:
                if os.geteuid() == 0 and owner.st_uid != 0:
                    undo.callback(os.setegid, os.getegid())
                    os.setegid(owner.st_gid)
                    undo.callback(os.seteuid, 0)
                    os.seteuid(owner.st_uid)
                return os.open(layout.LOCK, _READ | os.O_CREAT, 0o600, dir_fd=directory)
            except OSError as error:
                error.filename = str(folder / layout.LOCK)  # the bare name would not say which session it is
                raise

    class SessionLock:
        """Follows its directory through a rename. A lock file that it had to create goes away again."""

        def __init__(self, folder: Path) -> None:
            path = folder / layout.LOCK
            for _ in range(3):
                with ExitStack() as opened:
                    self._created_in = None
                    try:
                        descriptor = os.open(path, _READ)
                    except FileNotFoundError:
                        self._created_in = os.open(folder, os.O_RDONLY)
                        opened.callback(os.close, self._created_in)
                        descriptor = _create_lock_file(folder, self._created_in)
                    opened.callback(os.close, descriptor)
                    if not _flock(descriptor, fcntl.LOCK_EX):
                        raise Held
                    with suppress(FileNotFoundError):
                        if os.path.samestat(os.fstat(descriptor), os.stat(path)):
                            self._opened = opened.pop_all()
                            return
            raise Held

        def release(self) -> None:
            if self._created_in is not None:
                # Safe while still held: a host that opened this file notices that it is gone, and opens anew.
                with suppress(OSError):
                    os.unlink(layout.LOCK, dir_fd=self._created_in)
            self._opened.close()

    def lock_probe(root: Path) -> Callable[[str], bool]:
        """A function that tells whether a folder below `root` is locked, or raises OSError."""

        def is_locked(relative: str) -> bool:
            try:
                descriptor = os.open(os.path.join(root, relative, layout.LOCK), _READ)
            except (FileNotFoundError, NotADirectoryError):
                return False
            try:
                return not _flock(descriptor, fcntl.LOCK_SH)
            finally:
                os.close(descriptor)

        return is_locked


def is_held(folder: Path) -> bool:
    try:
        return lock_probe(folder.parent)(folder.name)
    except OSError:
        return True  # a lock that cannot be examined is not known to be free

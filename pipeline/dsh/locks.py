"""The host's own write lock on a session: flock on POSIX, a named semaphore on Windows."""

import hashlib
import ntpath
import os
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

from . import layout

_WAIT_TIMEOUT = 258


class Held(Exception):
    """Another process has the session open for writing."""


def semaphore_name(lock_path: str) -> str:
    return "Local\\dsh-session-lock-" + hashlib.sha256(ntpath.normpath(lock_path).lower().encode()).hexdigest()


class SemaphoreLock:
    def __init__(self, folder: Path, kernel32: Any) -> None:
        self._kernel32 = kernel32
        self._handle = kernel32.CreateSemaphoreW(None, 1, 1, semaphore_name(str(folder / layout.LOCK)))
        if not self._handle:
            raise OSError(f"cannot open the write lock of {folder}")
        if answer := kernel32.WaitForSingleObject(self._handle, 0):
            kernel32.CloseHandle(self._handle)
            raise Held if answer == _WAIT_TIMEOUT else OSError(f"cannot take the write lock of {folder}")

    def release(self) -> None:
        self._kernel32.ReleaseSemaphore(self._handle, 1, None)
        self._kernel32.CloseHandle(self._handle)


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
        def __init__(self, folder: Path) -> None:
            super().__init__(folder, _kernel32)

    def is_held(folder: Path) -> bool:
        try:
            SessionLock(folder).release()
        except Held:
            return True
        return False

else:
    import fcntl

    def _flock(descriptor: int, mode: int) -> bool:
        try:
            fcntl.flock(descriptor, mode | fcntl.LOCK_NB)
        except BlockingIOError:
            return False
        return True

    class SessionLock:
        """Follows its directory through a rename. A lock file that it had to create goes away again."""

        def __init__(self, folder: Path) -> None:
            path = folder / layout.LOCK
            for _ in range(3):
                self._created_in = None
                existed = os.path.lexists(path)
                self._descriptor = os.open(path, os.O_RDONLY | os.O_CREAT | os.O_NOFOLLOW | os.O_NONBLOCK, 0o600)
                try:
                    if not _flock(self._descriptor, fcntl.LOCK_EX):
                        raise Held
                    with suppress(FileNotFoundError):
                        if os.path.samestat(os.fstat(self._descriptor), os.stat(path)):
                            self._created_in = None if existed else os.open(folder, os.O_RDONLY)
                            return
                except BaseException:
                    os.close(self._descriptor)
                    raise
                os.close(self._descriptor)
            raise Held

        def release(self) -> None:
            if self._created_in is not None:
                # Safe while still held: a host that opened this file notices that it is gone, and opens anew.
                with suppress(OSError):
                    os.unlink(layout.LOCK, dir_fd=self._created_in)
                os.close(self._created_in)
            os.close(self._descriptor)

    def is_held(folder: Path) -> bool:
        try:
            descriptor = os.open(folder / layout.LOCK, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK)
        except OSError:
            return False
        try:
            return not _flock(descriptor, fcntl.LOCK_SH)
        finally:
            os.close(descriptor)

"""Makes the standard streams behave on Windows as they do elsewhere."""

import errno
import io
import os
import stat
import sys
from typing import Any, TextIO


class _Pipe(io.FileIO):
    """Windows reports a closed pipe as EINVAL. That is translated only here, as it also means a bad file name."""

    def write(self, data: Any, /) -> int:
        try:
            return super().write(data)
        except OSError as error:
            if error.errno == errno.EINVAL:
                raise BrokenPipeError(errno.EPIPE, os.strerror(errno.EPIPE)) from None
            raise


def prepared(stream: TextIO) -> TextIO:
    """An output stream that writes UTF-8, and raises BrokenPipeError when its reader has gone."""
    if not isinstance(stream, io.TextIOWrapper):
        return stream
    if sys.platform == "win32" and stat.S_ISFIFO(os.fstat(stream.fileno()).st_mode):
        pipe = io.BufferedWriter(_Pipe(stream.fileno(), "w", closefd=False))
        return io.TextIOWrapper(pipe, encoding="utf-8", errors="backslashreplace", line_buffering=True)
    stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    return stream


def is_terminal(stream: TextIO | None) -> bool:
    if stream is None or not stream.isatty():
        return False
    is_console = True
    if sys.platform == "win32":  # where NUL claims to be a terminal too
        import ctypes
        import msvcrt
        from ctypes import wintypes

        handle, mode = wintypes.HANDLE(msvcrt.get_osfhandle(stream.fileno())), wintypes.DWORD()
        is_console = bool(ctypes.WinDLL("kernel32").GetConsoleMode(handle, ctypes.byref(mode)))
    return is_console

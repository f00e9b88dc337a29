"""Faults of the disk: a path that cannot be examined, and a hook before each write. They work for root too."""

import builtins
import errno
import io
import os
from contextlib import contextmanager, suppress
from itertools import count

import pytest
from dshdb.dsh import disk, paths
from dshdb.executor.disk import fs

STEPS = {"mkdir", "open", "write", "fsync", "ftruncate", "utime", "rename", "replace", "link", "unlink", "rmdir"}


@contextmanager
def failing(path, code=errno.EACCES, calls=("open", "listdir")):
    def guarded(real):
        def call(name=".", *arguments, **options):
            if not isinstance(name, int) and os.path.normpath(paths.for_people(os.fsdecode(name))) == str(path):
                raise OSError(code, os.strerror(code), name)
            return real(name, *arguments, **options)

        return call

    _touch(path)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(disk, "_SCANNER_PAUSES", ())  # this fault does not pass, so waiting would only slow the test
        for call in calls:
            for module in (builtins, io, os) if call == "open" else (os,):
                patch.setattr(module, call, guarded(getattr(module, call)))
        yield
    _touch(path)


def too_long(path):
    return failing(path, errno.ENOENT, ("open", "listdir", "stat", "lstat"))


def _touch(path):
    """A real change of permissions moves the file's status-change time, which dshdb goes by."""
    if os.path.exists(path):
        status = os.stat(path)
        os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns + 1000))


class WatchedOs:
    """The `os` module as the executor sees it, with a hook before each call that writes."""

    def __init__(self, hook):
        self._hook = hook

    def __getattr__(self, name):
        real = getattr(os, name)

        def step(*arguments, **options):
            if name != "open" or arguments[1] & os.O_CREAT:
                self._hook(name, arguments)
            return real(*arguments, **options)

        return step if name in STEPS else real


@contextmanager
def watching(hook):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(fs, "os", WatchedOs(hook))
        yield


class Killed(BaseException):
    pass


@contextmanager
def killed_at(step):
    """From that write on, nothing more reaches the home, just as after a kill."""
    steps = count()

    def die(*_):
        if next(steps) >= step:
            raise Killed

    with watching(die), suppress(Killed):
        yield

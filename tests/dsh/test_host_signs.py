"""Recognising a host, and taking its lock on Windows."""

import hashlib
from pathlib import PureWindowsPath

import pytest
from dshdb.dsh.host.hosts import is_host_command
from dshdb.dsh.host.locks import Held, SemaphoreLock


@pytest.mark.parametrize(
    ("command", "is_host"),
    [
        ("dsh web", True),
        ("node /usr/lib/node_modules/@deepseek-ai/dsh/lib/bin.js web", True),
        ("node --no-warnings /usr/local/bin/dsh", True),
        (r"C:\Apps\dsh-desktop.exe", True),
        ("/opt/runtime/deepseek-harness-sdk-runtime-linux-x64 --profile web", True),
        ("dshdb delete dsh", False),
        ("python -m dshdb", False),
        ("vim dsh", False),
        ("node server.js", False),
        ("", False),
    ],
)
def test_command_lines(command, is_host):
    assert is_host_command(command.split()) == is_host


class Kernel32:
    """Named semaphores, as far as the lock uses them."""

    def __init__(self):
        self.counts, self.handles = {}, []

    def CreateSemaphoreW(self, _, initial, maximum, name):
        assert (initial, maximum) == (1, 1)
        self.counts.setdefault(name, initial)
        self.handles.append(name)
        return name

    def WaitForSingleObject(self, handle, timeout):
        assert timeout == 0
        count, self.counts[handle] = self.counts[handle], 0
        return 0 if count else 258

    def ReleaseSemaphore(self, handle, count, _):
        self.counts[handle] += count

    def CloseHandle(self, handle):
        self.handles.remove(handle)


def test_the_windows_lock_is_the_hosts_semaphore():
    kernel32, folder = Kernel32(), r"C:\Users\Me\.dsh\sessions\--C-app--\s"
    lock = SemaphoreLock(PureWindowsPath(folder), kernel32)
    digest = hashlib.sha256(rf"{folder}\session.lock".lower().encode()).hexdigest()
    assert kernel32.handles == [rf"Local\dsh-session-lock-{digest}"]
    with pytest.raises(Held):
        SemaphoreLock(PureWindowsPath(folder.upper()), kernel32)
    lock.release()
    SemaphoreLock(PureWindowsPath(folder), kernel32).release()
    assert kernel32.handles == []

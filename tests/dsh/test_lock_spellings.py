"""On Windows the host's lock is named after a path, so dshdb takes it under every spelling that it knows."""

import ctypes
import hashlib
import os
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path, PureWindowsPath

import pytest
from dshdb.dsh.host.hosts import running_host
from dshdb.dsh.host.locks import Held, SemaphoreLock, SessionLock, is_held
from dshdb.dsh.host.spellings import spellings

from ..builder import Log
from .test_host_signs import Kernel32

on_windows = pytest.mark.skipif(sys.platform != "win32", reason="needs the named semaphores of Windows")
SESSION = "sessions/--srv-app--/s"


def hosts_name(folder):
    return "Local\\dsh-session-lock-" + hashlib.sha256(f"{folder}\\session.lock".lower().encode()).hexdigest()


@pytest.mark.parametrize(("given", "plain"), [(r"\\?\C:\h\s", r"C:\h\s"), (r"\\?\UNC\nas\share\s", r"\\nas\share\s")])
def test_the_long_path_prefix_is_no_part_of_the_name(given, plain):
    kernel32 = Kernel32()
    SemaphoreLock(PureWindowsPath(given), kernel32, [PureWindowsPath(plain), PureWindowsPath(plain.upper())])
    assert kernel32.handles == [hosts_name(plain)]


@pytest.mark.parametrize("held", "CDE")
def test_one_held_spelling_refuses_the_lock_and_leaves_the_others_free(held):
    kernel32 = Kernel32()
    folder, *others = (PureWindowsPath(f"{drive}:/s") for drive in "CDE")
    host = SemaphoreLock(PureWindowsPath(f"{held}:/s"), kernel32)
    with pytest.raises(Held):
        SemaphoreLock(folder, kernel32, others)
    host.release()
    SemaphoreLock(folder, kernel32, others).release()
    assert (kernel32.handles, list(kernel32.counts.values())) == ([], [1, 1, 1])


@pytest.fixture
def alias(home, tmp_path):
    """Another path to the home. On Windows that is its short name, since Wine has no junctions and no `subst`."""
    if sys.platform != "win32":
        (tmp_path / "link").symlink_to(home.path)
        return tmp_path / "link"
    short = ctypes.create_unicode_buffer(1024)
    assert ctypes.WinDLL("kernel32").GetShortPathNameW(str(home.path), short, len(short))
    if Path(short.value) == home.path:
        pytest.skip("needs a disk with short (8.3) names")
    return Path(short.value)


@contextmanager
def process_naming(home):
    command = [sys.executable, "-c", "print(flush=True); input()"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(command, env=os.environ | {"DSH_HOME": str(home)}, **pipes) as process:
        process.stdout.readline()
        yield


def test_a_folder_that_does_not_exist_yet_has_its_resolved_spelling_too(home, alias):
    assert spellings(alias / SESSION) >= {alias / SESSION, home / SESSION}


def test_the_spelling_of_another_process_is_found_if_it_leads_here(home, alias, tmp_path):
    assert spellings(home / SESSION) == {home / SESSION}
    with process_naming(alias), process_naming(tmp_path / "elsewhere"):
        assert spellings(home / SESSION) == {alias / SESSION, home / SESSION}


@contextmanager
def semaphore_of(folder):
    """Held as the host holds it, under this one spelling."""
    kernel32 = ctypes.WinDLL("kernel32")
    handle = kernel32.CreateSemaphoreW(None, 0, 1, hosts_name(folder))
    assert handle
    try:
        yield
    finally:
        kernel32.CloseHandle(handle)


@on_windows
def test_a_session_that_a_host_holds_by_another_spelling_is_not_deleted(dsh, home, alias):
    home.add(Log("s"))
    with process_naming(alias), semaphore_of(alias / SESSION):
        assert str(running_host(home.path)) == "s is open"
        assert "in use" in dsh.blocked("delete", "s")
    assert dsh.change("delete", "s") == {"s": "done"}


@on_windows
@pytest.mark.parametrize("name", ["s", "ends-in-a-dot.", "x" * 245], ids=["short", "dot", "long"])
def test_a_prefixed_folder_that_does_not_exist_yet_can_be_locked(home, alias, name):
    relative = f"sessions/--srv-app--/{name}"
    prefixed = Path(f"\\\\?\\{alias / relative}")
    with semaphore_of(home / relative), pytest.raises(Held):
        SessionLock(prefixed)
    lock = SessionLock(prefixed)
    assert is_held(home / relative)
    lock.release()
    assert not is_held(home / relative)

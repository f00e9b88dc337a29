"""A run as root leaves no lock file that the home's owner cannot open."""

import os
import signal
import subprocess
import sys

import pytest
from dshdb.dsh import layout
from dshdb.dsh.host.locks import SessionLock

pytestmark = pytest.mark.skipif(sys.platform == "win32" or os.geteuid() != 0, reason="needs POSIX's root user")

USER, GROUP = 54321, 54322
DIES_ON_CREATING = """
import os, pathlib, signal, sys
from dshdb.dsh.host.locks import SessionLock

def open_and_die(path, flags, *more, real_open=os.open, **options):
    descriptor = real_open(path, flags, *more, **options)
    if flags & os.O_CREAT:
        os.kill(os.getpid(), signal.SIGKILL)
    return descriptor

os.open = open_and_die
SessionLock(pathlib.Path(sys.argv[1]))
"""


@pytest.fixture
def folder(tmp_path):
    (folder := tmp_path / "s").mkdir(0o700)
    os.chown(folder, USER, GROUP)
    return folder


def test_a_kill_just_after_creating_it_leaves_a_file_of_the_owners(folder):
    assert subprocess.run([sys.executable, "-c", DIES_ON_CREATING, folder]).returncode == -signal.SIGKILL
    status = (folder / layout.LOCK).stat()
    assert (status.st_uid, status.st_gid, status.st_mode & 0o777) == (USER, GROUP, 0o600)


def test_root_is_itself_again_and_the_file_goes_with_the_lock(folder):
    group = os.getegid()
    lock = SessionLock(folder)
    assert (os.geteuid(), os.getegid()) == (0, group)
    lock.release()
    assert list(folder.iterdir()) == []


def test_root_is_itself_again_after_a_failure_that_names_the_file(folder):
    group = os.getegid()
    folder.chmod(0o500)
    with pytest.raises(PermissionError) as failure:
        SessionLock(folder)
    assert (os.geteuid(), os.getegid(), failure.value.filename) == (0, group, str(folder / layout.LOCK))

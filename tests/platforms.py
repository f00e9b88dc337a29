"""Marks for tests that need something which not every system has. Each names what it needs."""

import os
import shutil
import sys
import tempfile
from pathlib import Path

import pytest
from dshdb.dsh import paths


def _has_links():
    with tempfile.TemporaryDirectory() as folder:
        try:
            Path(folder, "link").symlink_to(folder, target_is_directory=True)
        except OSError:
            return False
        return Path(folder, "link").is_symlink()


needs_links = pytest.mark.skipif(not _has_links(), reason="needs symbolic links, which Wine lacks")
needs_second_disk = pytest.mark.skipif(
    sys.platform == "win32" or not os.path.isdir("/dev/shm"),
    reason="needs a link to a second filesystem, which Wine lacks",
)
needs_byte_names = pytest.mark.skipif(sys.platform != "linux", reason="needs file names that are not valid Unicode")
needs_change_times = pytest.mark.skipif(
    sys.platform == "win32", reason="needs a file's status-change time, which `stat` lacks on Windows"
)
needs_bash = pytest.mark.skipif(not shutil.which("bash"), reason="needs bash")


def is_private(path):
    """Windows has no modes. A file there takes the rights of its directory."""
    return path.is_file() if sys.platform == "win32" else path.stat().st_mode & 0o777 == 0o600


def mend_realpath_under_wine():
    """Unlike Windows, Wine 8 fails to resolve a long path. It has no links, so such a path resolves to itself."""
    final_path = os.path._getfinalpathname

    def resolve(path):
        try:
            return final_path(path)
        except OSError as error:
            if error.winerror != 234:  # "More data available"
                raise
            return paths.for_disk(path)

    os.path._getfinalpathname = resolve

"""Marks for tests that need something which not every system has. Each names what it needs."""

import os
import sys
import tempfile
from pathlib import Path

import pytest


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

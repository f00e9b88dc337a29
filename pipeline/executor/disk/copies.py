"""Verified copies of session directories, for backups and for restoring from them."""

import os
import stat
from collections.abc import Iterator
from pathlib import Path

from ...dsh import disk
from ...dsh.folder import Folder, file_hash
from ...dsh.log.limits import MIB
from ...notices import notice
from ..plans import BadWrite, Blocked
from . import fs


def file_chunks(path: Path) -> Iterator[bytes]:
    with disk.open_to_read(path) as file:
        yield from iter(lambda: file.read(MIB), b"")


def copy_verified(folder: Folder, target: Path) -> None:
    for name, status in folder.files.items():
        original, copy = Path(folder.path, name), target / name
        if disk.is_link(original):
            fs.copy_link(original, copy)
        elif not stat.S_ISREG(status.st_mode):
            raise Blocked(notice("change.not_copyable", path=original))
        else:
            fs.write_new(copy, file_chunks(original), status.st_mtime_ns, stat.S_IMODE(status.st_mode) | 0o400)
            if file_hash(copy) != file_hash(original):
                raise BadWrite(notice("change.bad_copy", path=original))
    sync_tree(target)


def sync_tree(path: Path) -> None:
    for directory, _, _ in os.walk(path):
        fs.sync_directory(Path(directory))

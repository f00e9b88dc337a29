"""One session directory: its files, size, age and revision."""

import hashlib
import os
from pathlib import Path

from msgspec import Struct

from . import disk, layout, paths
from .storages import read_optional


def change_token(status: os.stat_result) -> str:
    return f"{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}:{status.st_ino}"


def file_hash(path: Path) -> str:
    with disk.open_to_read(path) as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


class _Sidecar(Struct):
    mtime: float


class Folder:
    """Lock files count for nothing here: taking a lock is not a change."""

    def __init__(self, path: str | Path) -> None:
        self.path = paths.for_disk(path)
        found = disk.files_below(self.path)
        self.files = {name: status for name, status in found if name != layout.LOCK or status.st_size}
        self.log = layout.newest_log(self.files) or (layout.ARCHIVE if layout.ARCHIVE in self.files else None)

    def size(self) -> int:
        return sum(status.st_size for status in self.files.values())

    def superseded_size(self) -> int:
        older = (name for name in self.files if name != self.log and layout.log_version(name) is not None)
        return sum(self.files[name].st_size for name in older)

    def _counted(self) -> list[tuple[str, os.stat_result]]:
        return [item for item in self.files.items() if item[0] != layout.LOCK and not layout.is_desktop_litter(item[0])]

    def revision(self) -> str:
        tokens = "\n".join(f"{name}:{change_token(status)}" for name, status in self._counted())
        return hashlib.sha256(os.fsencode(tokens)).hexdigest()

    def modified_ms(self) -> int | None:
        """None when unknown. Compressing a session does not make it new."""
        is_packed = self.log == layout.ARCHIVE
        sidecar = read_optional(Path(self.path, layout.ARCHIVE_SIDECAR), _Sidecar) if is_packed else None
        times = [sidecar.mtime] if sidecar else [status.st_mtime_ns // 1_000_000 for _, status in self._counted()]
        newest = max(times, default=0)
        return int(newest) if 0 < newest < 2.5e14 else None

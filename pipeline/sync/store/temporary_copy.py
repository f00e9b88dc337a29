"""A copy of the catalog, to work on while the file itself is held by another program or lies on a full disk."""

import os
import shutil
import tempfile
import weakref
from pathlib import Path

from ...errors import Busy
from ...notices import Notice, notice
from . import database, side_files, spare_settings


class TemporaryCopy:
    """Its directory is removed once nothing refers to this object any more."""

    def __init__(self, catalog: Path, parent: Path, why: Notice) -> None:
        folder = private_folder(catalog, parent)
        weakref.finalize(self, shutil.rmtree, folder, ignore_errors=True)
        self.file, self.why = folder / catalog.name, why
        database.copy_files(catalog, self.file)
        if catalog.exists() and not self.file.exists() and spare_settings.read(catalog) is None:
            # Without the sources and limits, a new catalog would give other answers than the real one.
            raise Busy(notice("catalog.cannot_copy", path=catalog, why=why))


def private_folder(catalog: Path, parent: Path) -> Path:
    """If it lies beside the catalog and this process is killed, the next sync removes it."""
    return Path(tempfile.mkdtemp(prefix=work_folder_prefix(catalog), dir=parent))


def work_folder_prefix(catalog: Path) -> str:
    """A purge finds a folder by this name, beside the catalog or on one of the spare disks."""
    return f"{catalog.name}.copy-{os.getpid()}-"


def spare_disks() -> list[Path]:
    """Where a copy can go while the catalog's own disk is full. The last is tried first."""
    return [Path("/dev/shm"), Path(os.environ.get("TMPDIR") or os.environ.get("TEMP") or "/tmp")]


def remove_abandoned_copies(catalog: Path) -> None:
    for copy in side_files.WORK_FOLDER.found_beside(catalog):
        import psutil  # there seldom is one, so most commands are spared the import

        pid = copy.name.rpartition(".copy-")[2].partition("-")[0]
        if pid.isdigit() and not psutil.pid_exists(int(pid)):
            shutil.rmtree(copy, ignore_errors=True)

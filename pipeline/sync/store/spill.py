"""The directory beside the catalog in which DuckDB puts what a query cannot keep in memory.

DuckDB would make it readable by all, but uses one that it finds. So it is made first, and each connection keeps an
empty file in it, so that the last one to end removes it.
"""

import os
import sys
import weakref
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from duckdb import DuckDBPyConnection

from ...dsh.disk import PRIVATE_DIRECTORY
from .side_files import SPILL

_IN_USE = "dshdb_in_use_"
_ATTEMPTS = 3


def keep_private(catalog: Path, connection: DuckDBPyConnection) -> None:
    folder = SPILL.beside(catalog).absolute()
    mark = folder / f"{_IN_USE}{os.urandom(8).hex()}"
    if _is_private(folder.parent):
        return
    for _ in range(_ATTEMPTS):  # another connection may end, and remove the directory, in between
        with suppress(OSError):  # where dshdb cannot write, DuckDB cannot spill either
            folder.mkdir(mode=PRIVATE_DIRECTORY, exist_ok=True)
            folder.chmod(PRIVATE_DIRECTORY)
            mark.touch(0o600)
            weakref.finalize(connection, _remove, folder, [mark])
            return


def _is_private(folder: Path) -> bool:
    """On Windows, a new directory gets the rights of the one around it, as the catalog did."""
    return sys.platform == "win32" or not folder.stat().st_mode & 0o077


def remove_leftovers(catalog: Path) -> None:
    """With the file attached for writing. No query is running then, so whatever is there was left by a killed one."""
    folder = SPILL.beside(catalog)
    for spilled in folder.glob("duckdb_temp_*"):
        spilled.unlink(missing_ok=True)
    _remove(folder, folder.glob(f"{_IN_USE}*"))


def _remove(folder: Path, marks: Iterable[Path]) -> None:
    with suppress(OSError):  # it is still in use
        for mark in marks:
            mark.unlink(missing_ok=True)
        folder.rmdir()

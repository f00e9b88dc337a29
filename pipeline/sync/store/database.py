"""Opening, copying and rewriting the DuckDB file."""

import errno
import functools
import locale
import os
import shutil
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar

import duckdb
import msgspec
from duckdb import DuckDBPyConnection

from ...catalog.query import identifier, quoted
from ...catalog.settings import CatalogState, Progress
from ...dsh.disk import PRIVATE_DIRECTORY
from ...errors import DshdbError, Refused
from ...notices import notice
from . import side_files, spill

T = TypeVar("T")

_OFFLINE = """
    set autoinstall_known_extensions = false; set autoload_known_extensions = false; set enable_progress_bar = false
"""
_OPTIONS = "type duckdb, row_group_size 8192"  # small groups let loading overlap with reading
_NEW_FILE_OPTIONS = f"{_OPTIONS}, storage_version 'v1.2.0'"
_OWN_TABLES = {"_dshdb", "_files", "_folders"}
_OBJECTS = """
    select table_name from system.main.duckdb_tables() where not internal and not temporary
    union all
    select view_name from system.main.duckdb_views() where not internal and not temporary
"""
_RETRY_SECONDS = 1.5
_WINDOWS_IN_USE = (32, 33)
_WINDOWS_DISK_FULL = (39, 112)
_BUSY_SIGNS = ("set lock", "another process", "already attached", "different configuration", "already open")


class InUse(Exception):
    """Another connection keeps us out: DuckDB allows one writer or many readers."""


class Corrupt(DshdbError):
    def __init__(self, path: Path, error: Exception | str) -> None:
        self.cause = str(error).splitlines()[0]
        if was_catalog(path):
            super().__init__(notice("catalog.corrupt", path=path, detail=self.cause))
        else:
            super().__init__(notice("catalog.unreadable", path=path, detail=self.cause))


def was_catalog(path: Path) -> bool:
    """Whether dshdb has kept a catalog under this name, whatever the file holds now. An empty file is nobody's."""
    return side_files.SETTINGS.beside(path).exists() or (path.is_file() and not path.stat().st_size)


def has_duckdb_header(path: Path) -> bool:
    try:
        return path.is_file() and _has_duckdb_header(path, path.stat().st_ino)
    except OSError:
        return False


@functools.cache
def _has_duckdb_header(path: Path, _inode: int) -> bool:
    """Asked once for each file, since closing it again would drop the lock of a connection made in between."""
    with open(path, "rb") as file:
        return file.read(12)[8:] == b"DUCK"


def require_duckdb_file(path: Path) -> None:
    """Before DuckDB sees the file, since it would fetch an extension for SQLite, and make views of a CSV file."""
    if was_catalog(path) or not path.is_file():
        return
    with suppress(OSError):  # DuckDB says why it cannot be opened
        if not _has_duckdb_header(path, path.stat().st_ino):
            raise Refused(notice("catalog.not_duckdb", path=path))


def is_disk_full(error: BaseException) -> bool:
    """DuckDB passes on only the system's wording, so that is asked of the system, in its own language."""
    if isinstance(error, OSError):
        return error.errno in (errno.ENOSPC, errno.EDQUOT) or getattr(error, "winerror", None) in _WINDOWS_DISK_FULL
    wordings = [os.strerror(errno.ENOSPC)]
    if sys.platform == "win32":
        import ctypes

        wordings += [ctypes.FormatError(code) for code in _WINDOWS_DISK_FULL]
    else:  # Windows has no words for this code, and calls it "Unknown error"
        wordings.append(os.strerror(errno.EDQUOT))
    return any(wording in _message(error) for wording in wordings)


def _message(error: BaseException) -> str:
    """DuckDB's message, even where it holds the system's text in a code page that Python failed to decode."""
    if isinstance(error, UnicodeDecodeError):
        return error.object.decode(locale.getencoding(), "replace")
    return str(error)


def _is_held(path: Path) -> bool:
    """Whether another program has the file open, on Windows, where DuckDB says so in the user's language."""
    if sys.platform == "win32":
        import _winapi

        try:
            _winapi.CloseHandle(_winapi.CreateFile(str(path), _winapi.GENERIC_READ, 0, 0, _winapi.OPEN_EXISTING, 0, 0))
        except OSError as error:
            return error.winerror in _WINDOWS_IN_USE
    return False


def _open(path: Path, attempt: Callable[[], T]) -> T:
    """Tries twice before it blames the file, since whoever held it may have let go just after the first failure."""
    for _ in range(2):
        try:
            return attempt()
        except (duckdb.Error, UnicodeError) as error:
            message = _message(error)
            if any(sign in message for sign in _BUSY_SIGNS) or _is_held(path):
                raise InUse from None
            if is_disk_full(error):
                raise
    if "Cannot open" in message or path.is_dir():
        raise DshdbError(notice("catalog.cannot_open", path=path, detail=message))
    raise Corrupt(path, message)


def patiently(attempt: Callable[[], T], is_patient: bool = True) -> T:
    deadline = time.monotonic() + (_RETRY_SECONDS if is_patient else 0)
    while True:
        try:
            return attempt()
        except InUse:
            if time.monotonic() > deadline:
                raise
            time.sleep(0.05)


def _has_log(path: Path) -> bool:
    try:
        return os.path.getsize(side_files.LOG.beside(path)) > 0
    except OSError:
        return False


def connect(path: Path, read_only: bool = True) -> DuckDBPyConnection:
    # Any setting given here would keep a notebook's own plain connection out. But replaying the log of a killed
    # sync happens before a `set` can run, and would try to download the JSON extension that is built in.
    require_duckdb_file(path)
    is_replayed = _has_log(path)
    config: dict[str, Any] = {"autoinstall_known_extensions": False} if is_replayed else {}
    connection = _open(path, lambda: duckdb.connect(path, read_only, config).execute(_OFFLINE))
    spill.keep_private(path, connection)
    return connection


def read_state(connection: DuckDBPyConnection, path: Path) -> CatalogState:
    try:
        rows = connection.execute("select memory from _dshdb").fetchall()
        return msgspec.json.decode(rows[0][0], type=CatalogState) if rows else CatalogState()
    except (duckdb.CatalogException, duckdb.BinderException, msgspec.DecodeError, TypeError):
        names = {name for (name,) in connection.execute(_OBJECTS).fetchall()}
        if names and not names & _OWN_TABLES:
            raise Refused(notice("catalog.users_database", path=path)) from None
        if not names:
            return CatalogState(progress=Progress(text="absent"))  # the catalog is new
        return CatalogState()  # someone has dropped or overwritten that table
    except duckdb.Error as error:
        raise Corrupt(path, error) from None


def scratch(spool: Path) -> DuckDBPyConnection:
    """An empty database for bulk work, which spills to `spool`."""
    config = {
        "temp_directory": str(spool / "spill"),
        "preserve_insertion_order": False,
        "max_vacuum_tasks": 0,  # merging row groups would compress their text a second time; `rewrite` tidies instead
        "write_buffer_row_group_count": 1,
    }
    connection = duckdb.connect(config=config).execute(_OFFLINE)  # type: ignore[arg-type]
    # Trying these on every column costs more than they save. DuckDB ignores this setting in `config`.
    return connection.execute("set disabled_compression_methods = 'fsst,roaring'")


def attach(connection: DuckDBPyConnection, path: Path, name: str) -> None:
    options = _OPTIONS if path.exists() else _NEW_FILE_OPTIONS  # a file keeps its version, and refuses a lower one
    _open(path, lambda: connection.execute(f"attach {quoted(str(path))} as {identifier(name)} ({options})"))
    connection.execute(f"use {identifier(name)}")


def empty() -> DuckDBPyConnection:
    """For reading. It has no directory to spill to, since one in the working directory would hold conversation text."""
    return duckdb.connect(config={"temp_directory": ""}).execute(_OFFLINE)


def attach_to_read(connection: DuckDBPyConnection, path: Path, name: str) -> None:
    statement = f"attach {quoted(str(path))} as {identifier(name)} (type duckdb, read_only)"
    _open(path, lambda: connection.execute(statement))


def create(connection: DuckDBPyConnection, path: Path, name: str) -> None:
    """DuckDB makes a file that everyone can read, so `path` must lie in a private directory until this returns."""
    attach(connection, path, name)
    os.chmod(path, 0o600)


def keep_log_private(path: Path) -> None:
    """Before a write. DuckDB uses the write-ahead log that it finds, but makes a new one readable by all."""
    if sys.platform != "win32":
        os.close(os.open(side_files.LOG.beside(path), os.O_CREAT | os.O_WRONLY, 0o600))


@contextmanager
def spool_beside(file: Path) -> Iterator[Path]:
    """A private directory for working files, which also tells other processes that the catalog is being written."""
    spool = side_files.SPOOL.beside(file)
    shutil.rmtree(spool, ignore_errors=True)  # a killed sync leaves conversation text in it
    spool.mkdir(mode=PRIVATE_DIRECTORY, exist_ok=True)
    try:
        yield spool
    finally:
        shutil.rmtree(spool, ignore_errors=True)


def copy_files(path: Path, target: Path) -> None:
    """In a child process: closing any descriptor of the file would drop this process's lock on it."""
    import subprocess  # seldom needed, and every command loads this module

    script = "import shutil, sys; [shutil.copyfile(*pair) for pair in zip(sys.argv[1::2], sys.argv[2::2])]"
    kinds = (side_files.REMEMBERED, side_files.CATALOG, side_files.LOG)
    pairs = [(kind.beside(path), kind.beside(target)) for kind in kinds if kind.beside(path).exists()]
    copied = subprocess.run([sys.executable, "-I", "-c", script, *sum(pairs, ())], capture_output=True, check=False)
    if copied.returncode:  # Windows locks the bytes too; the logs can always be read again
        remove_files(target)


def remove_files(path: Path) -> None:
    path.unlink(missing_ok=True)
    side_files.LOG.beside(path).unlink(missing_ok=True)

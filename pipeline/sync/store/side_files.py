"""The one table of the files that make up a catalog. Output checks, purges, sizes and moves all read it."""

import fnmatch
import glob
import os
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from ... import user_files


class Kind(NamedTuple):
    ending: str  # what follows the catalog's name; a pattern, where there can be several
    is_users_data: bool = False  # it may hold something that cannot be built again from the home
    holds_text: bool = False  # it may hold conversation text

    def beside(self, catalog: Path) -> Path:
        return Path(f"{catalog}{self.ending}")

    def found_beside(self, catalog: Path) -> list[Path]:
        return sorted(catalog.parent.glob(glob.escape(catalog.name) + self.ending))


CATALOG = Kind("", is_users_data=True, holds_text=True)
LOG = Kind(".wal", is_users_data=True, holds_text=True)  # DuckDB's write-ahead log
SETTINGS = Kind(".settings", is_users_data=True)
REMEMBERED = Kind(".remembered", is_users_data=True)
UNREAD_REMEMBERED = Kind(".remembered.unreadable-*", is_users_data=True)
QUERIES = Kind(".queries", is_users_data=True)
SET_ASIDE = Kind(".corrupt-*", is_users_data=True, holds_text=True)  # what a rebuild could not repair
HOMES = Kind(".homes", is_users_data=True)  # how to know each home again after a move
SPOOL = Kind(".spool", holds_text=True)  # the working files of a sync
SPILL = Kind(".tmp", holds_text=True)  # where DuckDB puts what a query cannot keep in memory
WORK_FOLDER = Kind(".copy-*-*", holds_text=True)  # a process's temporary copy of the catalog, or its uploads
SNAPSHOT = Kind(".snapshot")
LOCK = Kind(".lock")
QUERIES_LOCK = Kind(".queries.lock")
PARTIAL = Kind(".*.partial")  # one of the above, while it is being written

# A move goes in this order, and can be taken up again for as long as HOMES has not moved.
KINDS = (
    *(SETTINGS, REMEMBERED, UNREAD_REMEMBERED, QUERIES, SET_ASIDE, LOG, CATALOG, HOMES),
    *(SPOOL, SPILL, WORK_FOLDER, SNAPSHOT, LOCK, QUERIES_LOCK, PARTIAL),
)


def files_of(catalog: Path) -> Iterator[tuple[Kind, Path]]:
    """The catalog and all that lies beside it now."""
    for kind in KINDS:
        for path in kind.found_beside(catalog):
            yield kind, path


def possible_owners(path: Path) -> Iterator[Path]:
    """The catalogs that `path` would belong to, going by names alone."""
    for place in (path, *path.parents):
        for at in (at for at, character in enumerate(place.name) if character == "." and at):
            if any(fnmatch.fnmatchcase(place.name[at:].lower(), kind.ending) for kind in KINDS):
                yield place.parent / place.name[:at]
    yield path


def remove(path: Path) -> None:
    if os.path.isdir(path) and not os.path.islink(path):
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


def replace_privately(path: Path, content: bytes) -> None:
    """Only its owner can read the file. A reader, or a power cut, finds either the old content or the new."""
    with user_files.replacing(path, is_private=True) as file:
        file.write(content)

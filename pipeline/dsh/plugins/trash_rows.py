"""What dsh-session-delete notes about each entry that it puts in the trash."""

from pathlib import Path

from msgspec import Struct

from .. import layout
from ..storages import read_optional
from ..workspace import Place


class _TrashRecord(Struct, rename="camel"):
    project_dir: str = ""
    workspace_id: str = ""
    was_archived: bool = False


class _TrashRow(Struct):
    record: _TrashRecord


def noted_place(home: Path, entry: str) -> tuple[str | None, Place | None]:
    """The project directory that the entry came from, and its place in the index."""
    row = read_optional(home / layout.TRASH_MANIFEST / f"{entry}.json", _TrashRow)
    if row is None:
        return None, None
    record = row.record
    return record.project_dir or None, Place(record.workspace_id or None, archived=0 if record.was_archived else None)

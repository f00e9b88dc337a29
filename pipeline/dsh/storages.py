"""Per-session data kept outside a session's directory, by the host and by plugins."""

import codecs
import re
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

import msgspec
from msgspec import Raw, Struct

from ..errors import DshdbError
from . import disk, layout, paths
from .journal import JournalState
from .text import decode_json
from .workspace import Place

T = TypeVar("T")

CACHE_NAME = re.compile(r"(?P<id>[A-Za-z0-9_-]+)\.json(?:\.bak[.-].*)?")
BACKUP_MANIFEST = "restore.json"


def read_optional(path: Path, kind: type[T]) -> T | None:
    """A file that only adds detail, so that one which is absent or broken can be done without."""
    with suppress(DshdbError):
        return _read_required(path, kind)
    return None


def _read_required(path: Path, kind: type[T]) -> T | None:
    """None only if the file is proved to be absent."""
    content = disk.content_of(path)
    if content is None:
        return None
    try:
        return decode_json(content.removeprefix(codecs.BOM_UTF8), kind)
    except (msgspec.DecodeError, RecursionError) as error:
        raise DshdbError(f"cannot read {paths.for_people(path)} ({error}). Repair it or move it away.") from None


class _Task(Struct, rename="camel"):
    session_id: str
    status: str = "active"


class _Tasks(Struct):
    tasks: dict[str, _Task] = {}


class _Schedules(Struct):
    tables: _Tasks


def scheduled_ids(home: Path) -> set[str]:
    schedules = _read_required(home / layout.SCHEDULES, _Schedules)
    tasks = schedules.tables.tasks.values() if schedules else ()
    return {task.session_id for task in tasks if task.status == "active"}


class _TrashRecord(Struct, rename="camel"):
    project_dir: str = ""
    workspace_id: str = ""
    was_archived: bool = False


class _TrashRow(Struct):
    record: _TrashRecord


class BackupManifest(Struct, rename="camel"):
    """dsh-chat-prune's restore.json, plus each member's place in the index and its directory."""

    session_id: str
    deleted_at: str = ""
    original_path: str = ""
    workspace_slug: str = ""
    files: list[str] = []
    restore_hint: str = ""
    places: dict[str, Place] = msgspec.field(name="dshdb", default={})
    folders: dict[str, str] = msgspec.field(name="dshdbFolders", default={})


class _SessionTable(Struct):
    sessions: dict[str, Raw] = {}


class _SingleFileStore(Struct):
    tables: _SessionTable


def stored_ids(path: Path) -> set[str]:
    """The sessions in a store that older hosts keep as one file."""
    store = _read_required(path, _SingleFileStore)
    return set(store.tables.sessions) if store else set()


def without_sessions(path: Path, session_ids: set[str]) -> bytes | None:
    """Such a store's content without those sessions; None if it holds none of them."""
    if session_ids.isdisjoint(stored_ids(path)):
        return None
    document: dict[str, Any] = _read_required(path, dict[str, Raw]) or {}
    tables: dict[str, Any] = msgspec.json.decode(document["tables"], type=dict[str, Raw])
    records = msgspec.json.decode(tables["sessions"], type=dict[str, Raw])
    tables["sessions"] = {name: record for name, record in records.items() if name not in session_ids}
    return msgspec.json.format(msgspec.json.encode({**document, "tables": tables}), indent=2) + b"\n"


def trashed_id(journal: JournalState, path: str) -> str:
    """The id of the session in a trash entry. The entry's name holds only the start of a very long one."""
    origin = journal.origin_of(path)
    folder = origin.rpartition("/")[2] if origin else path.rpartition("/")[2].partition("-")[2]
    return layout.unescape_id(folder)


def trashed_from(home: Path, journal: JournalState, entry: str) -> tuple[str | None, Place | None]:
    """A trash entry's project directory and place in the index, as noted by whoever put it there."""
    if own := journal.trashed.get(entry):
        return own.project_dir, own.place
    row = read_optional(home / layout.TRASH_MANIFEST / f"{entry}.json", _TrashRow)
    if row is None:
        return None, None
    record = row.record
    return record.project_dir or None, Place(record.workspace_id or None, archived=0 if record.was_archived else None)

"""Per-session data kept outside a session's directory, by the host."""

import codecs
import re
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

import msgspec
from msgspec import Raw, Struct

from ..errors import DshdbError
from ..notices import notice
from . import disk, layout, paths
from .log.text import decode_json

T = TypeVar("T")

CACHE_NAME = re.compile(r"(?P<id>[A-Za-z0-9_-]+)\.json(?:\.bak[.-].*)?")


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
        raise DshdbError(notice("home.bad_store", path=paths.for_people(path), detail=error)) from None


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


def cache_with_title_only(path: Path) -> bytes | None:
    """A session's projection cache without the rows that the host works out again. None if it has no such rows.

    The title stays, because the host's list takes it from here without reading the log.
    """
    document = read_optional(path, dict[str, Any]) or {}
    record = document.get("record")
    if not isinstance(record, dict) or not isinstance(rows := record.get("rows"), dict) or rows.keys() <= {"title"}:
        return None
    record["rows"] = {name: row for name, row in rows.items() if name == "title"}
    return msgspec.json.format(msgspec.json.encode(document), indent=2) + b"\n"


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

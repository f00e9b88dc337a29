"""The host's caches name each session's directory. It ignores a record that names another, and so loses the title."""

import json
from collections.abc import Callable, Mapping
from typing import Any


def _moved(record: Any, cwd: str | None) -> bool:
    match record:
        case {"identity": dict(identity)}:
            if cwd is not None:
                identity["cwd"] = cwd
            if isinstance(rows := record.get("rows"), dict):
                rows.pop("workingDirectory", None)  # the host works it out again from the log
            return True
    return False


def _edited(content: bytes, edit: Callable[[Any], bool]) -> bytes | None:
    """None if there is nothing to change. A cache that cannot be read is of no use to the host either."""
    try:
        document = json.loads(content)
    except (ValueError, RecursionError):
        return None
    if not edit(document):
        return None
    return (json.dumps(document, indent=2, ensure_ascii=False) + "\n").encode(errors="backslashreplace")


def moved_record(content: bytes, cwd: str | None) -> bytes | None:
    """One session's own file."""
    return _edited(content, lambda document: isinstance(document, dict) and _moved(document.get("record"), cwd))


def moved_records(content: bytes, directories: Mapping[str, str | None]) -> bytes | None:
    """The one file in which older hosts keep every session's record."""

    def edit(document: Any) -> bool:
        match document:
            case {"tables": {"sessions": dict(records)}}:
                return sum(_moved(records.get(name), cwd) for name, cwd in directories.items()) > 0
        return False

    return _edited(content, edit)

"""Lists a home's sessions: present, trashed and shelved."""

import os
import stat
from contextlib import suppress
from datetime import datetime
from typing import Any

from ..catalog.settings import key_prefix
from ..dsh import disk, layout, storages
from ..dsh.folder import Folder
from ..dsh.journal import JournalState
from ..dsh.workspace import Index, Place
from .inventory import Survey, printable


def survey_present(survey: Survey) -> list[dict[str, Any]]:
    """Rows for `_folders`, still without what the index says."""
    if not os.path.isdir(survey.absolute(layout.SESSIONS)):
        survey.problem("no_sessions", layout.SESSIONS, "there is no such directory", hides_sessions=True)
        return []
    rows = []
    for project in survey.entries(layout.SESSIONS, hides_sessions=True):
        path = f"{layout.SESSIONS}/{project.name}"
        if path == layout.SEGMENTS:
            survey.problem("segments", path, "the host keeps sessions in SQLite, so these logs may be stale", True)
        elif _is_own_directory(survey, project, path):
            entries = survey.entries(path, hides_sessions=True)
            if not entries:
                with suppress(OSError):
                    if not os.listdir(project.path):
                        survey.leftover("empty_project", path, 0, project.stat().st_mtime_ns)
            for entry in entries:
                below = f"{path}/{entry.name}"
                if layout.log_version(entry.name) is not None or entry.name.endswith((".jsonl", ".jsonl.zstd")):
                    survey.problem("stray_log", below, "a log lies directly in a project directory")
                if _is_own_directory(survey, entry, below):
                    session_id = layout.unescape_id(entry.name)
                    if row := _session(survey, below, session_id, session_id, project.name):
                        rows.append(row | {"state": "present", "project_dir": project.name})
    return rows


def survey_trash(survey: Survey, journal: JournalState, index: Index | None) -> None:
    for entry in survey.entries(layout.TRASH, hides_sessions=True):
        path, name = f"{layout.TRASH}/{entry.name}", layout.TRASH_ENTRY.fullmatch(entry.name)
        if name is None:
            _shelf_entry(survey, entry, path, set())
        elif _is_own_directory(survey, entry, path):
            session_id = layout.unescape_id(name["folder"])
            if row := _session(survey, path, session_id, f"trash:{entry.name}", "trash"):
                project_dir, place = storages.trashed_from(survey.home, journal, entry.name)
                row |= {"state": "trashed", "project_dir": project_dir, "trash_stamp": name["stamp"]}
                if moved := journal.moved_by.get(path):
                    row["trashed_at"] = moved.at
                else:
                    with suppress(ValueError, OverflowError):
                        row["trashed_at"] = int(datetime.strptime(name["stamp"], layout.TRASH_STAMP).timestamp() * 1000)
                survey.add("_folders", **row, **placed(place or (index.place(session_id) if index else Place()), index))


def survey_shelves(survey: Survey) -> None:
    for shelf in layout.SHELVES:
        _shelf(survey, shelf, set())


def placed(place: Place, index: Index | None) -> dict[str, Any]:
    if index is None:
        return {}
    workspace = index.workspaces.get(place.workspace_id or "")
    return {
        "workspace_id": place.workspace_id,
        "workspace_title": workspace and (workspace.title or workspace.path),
        "is_pinned": place.pinned is not None,
        "is_archived": place.archived is not None,
    }


def _is_own_directory(survey: Survey, entry: os.DirEntry[str], path: str) -> bool:
    """The host skips anything else, but it may still hold references."""
    is_linked = disk.is_link(entry.path)
    if not is_linked and entry.is_dir():
        return True
    if is_linked:
        survey.problem("linked", path, "it is a link")
    _shelf_entry(survey, entry, path, set())
    return False


def _session(survey: Survey, path: str, session_id: str, wanted_key: str, place: str) -> dict[str, Any] | None:
    row: dict[str, Any] = {"session_id": session_id, "path": path}
    try:
        folder = Folder(survey.absolute(path))
    except disk.Unknown as unknown:
        why = unknown.why
        survey.gap(path, why)
        return row | {"session_key": survey.new_key(wanted_key, place), "listing_error": why, "bytes": 0}
    if folder.log is None:
        _files(survey, path, folder)
        if not path.startswith(layout.TRASH):
            is_bare = all(layout.is_desktop_litter(name) for name in folder.files)
            if is_bare or not all(map(layout.is_temporary, folder.files)):
                with survey.guarding(path):
                    kind = "empty_session" if is_bare else "unknown_folder"
                    survey.leftover(kind, path, folder.size(), os.stat(folder.path).st_mtime_ns)
        return None
    key = survey.new_key(wanted_key, place)
    survey.session_keys.setdefault(session_id, key)
    _files(survey, path, folder, key, session_id)
    return row | {
        "session_key": key,
        "log_name": folder.log,
        "bytes": folder.size(),
        "superseded_bytes": folder.superseded_size(),
        "files": len(folder.files),
        "modified_at": folder.modified_ms(),
        "revision": folder.revision(),
        "is_compressed": layout.ARCHIVE in folder.files,
    }


def _files(survey: Survey, path: str, folder: Folder, key: str | None = None, session_id: str | None = None) -> None:
    for name, status in folder.files.items():
        below = f"{path}/{name}"
        is_log = layout.log_version(name) is not None
        is_known = is_log or name.startswith(".dsh-") or layout.is_temporary(name) or layout.is_desktop_litter(name)
        if is_log and stat.S_ISLNK(status.st_mode):
            with suppress(OSError):
                status = os.stat(survey.absolute(below))
        if name == folder.log and session_id:
            survey.read(below, status, key, session_id)
        elif (is_known or name == storages.BACKUP_MANIFEST) and _is_plain_file(name, status):
            survey.read(below, status, key)
            if layout.is_temporary(name) and path.startswith(f"{layout.SESSIONS}/"):
                survey.leftover("temporary", below, status.st_size, status.st_mtime_ns)
        elif status.st_size:
            survey.gap(below, "it is not a file that the host or a known plugin writes")


def _is_plain_file(name: str, status: os.stat_result) -> bool:
    return stat.S_ISREG(status.st_mode) and "/" not in name and printable(name) == name


def _shelf(survey: Survey, path: str, seen: set[str]) -> None:
    """Plugins lay these out as they please, so any directory that holds a log is a session."""
    if (real := os.path.realpath(survey.absolute(path))) in seen:
        return
    seen.add(real)
    entries = survey.entries(path, hides_sessions=True)
    if not layout.holds_session(entry.name for entry in entries):
        for entry in entries:
            _shelf_entry(survey, entry, f"{path}/{entry.name}", seen)
        return
    with survey.guarding(path, hides_sessions=True):
        folder, parts = Folder(survey.absolute(path)), path.split("/")
        session_id = layout.unescape_id(parts[-1])
        is_backup = len(parts) == 3 and parts[0] == layout.BACKUPS
        survey.session_keys.setdefault(session_id, None)
        survey.add(
            "shelved_sessions",
            session_id=session_id,
            path=path,
            backup_key=f"{key_prefix(survey.source.name)}backup:{parts[1]}" if is_backup else None,
            bytes=folder.size(),
            revision=folder.revision(),
        )
        _files(survey, path, folder)
        for status in folder.files.values():
            survey.count(_category(path), status.st_size)


def _shelf_entry(survey: Survey, entry: os.DirEntry[str], path: str, seen: set[str]) -> None:
    with survey.guarding(path, hides_sessions=True):
        status = entry.stat()
        if stat.S_ISDIR(status.st_mode):
            _shelf(survey, path, seen)
        elif layout.is_packed(entry.name) and status.st_size:
            survey.gap(path, "it is an archive, which cannot be searched")
        elif stat.S_ISREG(status.st_mode):
            survey.read(path, status)
            survey.count(_category(path), status.st_size)


def _category(path: str) -> str:
    top = path.partition("/")[0]
    return f"backups/{top}" if top in layout.SHELVES else f"other/{top}"

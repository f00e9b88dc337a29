"""Lists a home's sessions: present, trashed and shelved."""

import os
import stat
from contextlib import suppress
from datetime import datetime
from typing import Any

from msgspec.structs import replace

from ..catalog.settings import key_prefix
from ..catalog.stored_notices import sentence_columns
from ..dsh import disk, layout, paths
from ..dsh.folder import Folder
from ..dsh.workspace import Index, Place
from ..journal import places
from ..journal.state import JournalState
from ..journal.trash import trashed_from, trashed_id
from ..notices import notice
from .inventory import Survey


def survey_present(survey: Survey) -> list[dict[str, Any]]:
    """Rows for `_folders`, still without what the index says."""
    if not os.path.isdir(paths.for_disk(survey.absolute(layout.SESSIONS))):
        survey.blind_spot("no_sessions", layout.SESSIONS, notice("scan.no_directory"))
        return []
    rows = []
    for project, status in survey.entries(layout.SESSIONS, hides_sessions=True):
        path = f"{layout.SESSIONS}/{project}"
        if path == layout.SEGMENTS:
            why = notice("scan.sqlite")
            survey.blind_spot("segments", path, why, can_be_vouched_for=False)
        elif f"{path}/" != places.BESIDE_SESSIONS and _is_own_directory(survey, path, status):
            rows += _project(survey, project, status)
    return rows


def _project(survey: Survey, project: str, status: os.stat_result) -> list[dict[str, Any]]:
    path, rows = f"{layout.SESSIONS}/{project}", []
    entries = list(survey.entries(path, hides_sessions=True))
    if not entries:
        with suppress(disk.Unknown):  # already reported, and not known to be empty
            if not disk.names_in(survey.absolute(path)):
                survey.leftover("empty_project", path, 0, status.st_mtime_ns)
    for name, entry_status in entries:
        below = f"{path}/{name}"
        if name.endswith((".jsonl", ".jsonl.zstd")):
            survey.problem("stray_log", below, notice("scan.stray_log"))
        if _is_own_directory(survey, below, entry_status):
            session_id = layout.unescape_id(name)
            if row := _session(survey, below, entry_status, session_id, session_id, project):
                rows.append(row | {"state": "present", "project_dir": project})
    return rows


def survey_trash(survey: Survey, journal: JournalState, index: Index | None, present: set[str]) -> None:
    for trash in places.both_places(layout.TRASH):
        for entry, status in survey.entries(trash, hides_sessions=True):
            path, name = f"{trash}/{entry}", layout.TRASH_ENTRY.fullmatch(entry)
            if name is None:
                _shelf_entry(survey, path, status, set())
                continue
            session_id = trashed_id(journal, path)
            if _is_own_directory(survey, path, status) and (
                row := _session(survey, path, status, session_id, f"trash:{entry}", "trash")
            ):
                project_dir, place = trashed_from(survey.home, journal, entry)
                row |= {"state": "trashed", "project_dir": project_dir, "trash_stamp": name["stamp"]}
                row["trashed_at"] = moved.at if (moved := journal.moved_by.get(path)) else _stamp_time(name["stamp"])
                listed = index.place(session_id) if index and session_id not in present else Place()
                # The host may have pinned it before it went, or since, from a window that still showed it.
                survey.add("_folders", **row, **placed(replace(place or listed, pinned=listed.pinned), index))


def _stamp_time(stamp: str) -> int | None:
    with suppress(ValueError, OverflowError):
        return int(datetime.strptime(stamp, layout.TRASH_STAMP).timestamp() * 1000)
    return None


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


def _is_own_directory(survey: Survey, path: str, status: os.stat_result) -> bool:
    """The host skips anything else, but a link may still lead to a session."""
    if disk.is_real_directory(status):
        return True
    if disk.is_link_status(status):
        survey.problem("linked", path, notice("scan.link"))
    _shelf_entry(survey, path, status, set())
    return False


def _session(
    survey: Survey, path: str, status: os.stat_result, session_id: str, wanted_key: str, place: str
) -> dict[str, Any] | None:
    row: dict[str, Any] = {"session_id": session_id, "path": path}
    try:
        folder = Folder(survey.absolute(path))
    except disk.Unknown as unknown:
        row |= sentence_columns("listing_error", unknown.why)
        return row | {"session_key": survey.new_key(wanted_key, place), "bytes": 0}
    if survey.inventory.scope.side_files and not places.is_below(path, layout.TRASH):
        _note_leftovers(survey, path, status, folder)
    if folder.log is None:
        return None
    key = survey.owners[path] = survey.new_key(wanted_key, place)
    survey.session_keys.setdefault(session_id, key)
    log, log_status = f"{path}/{folder.log}", folder.files[folder.log]
    survey.project(log, survey.followed(log, log_status) or log_status, key, session_id)
    return row | {"session_key": key} | folder_facts(folder)


def folder_facts(folder: Folder) -> dict[str, Any]:
    """The columns of `_folders` that come from the session's files."""
    return {
        "log_name": folder.log,
        "bytes": folder.size(),
        "superseded_bytes": folder.superseded_size(),
        "files": len(folder.files),
        "modified_at": folder.modified_ms(),
        "revision": folder.revision(),
        "is_compressed": layout.ARCHIVE in folder.files,
    }


def _note_leftovers(survey: Survey, path: str, status: os.stat_result, folder: Folder) -> None:
    for name, file in folder.files.items():
        if (
            layout.is_temporary(name)
            and stat.S_ISREG(file.st_mode)
            and "/" not in name
            and paths.printable(name) == name
        ):
            survey.leftover("temporary", f"{path}/{name}", file.st_size, file.st_mtime_ns)
    if folder.log is None:
        if all(map(layout.is_desktop_litter, folder.files)):
            survey.leftover("empty_session", path, folder.size(), status.st_mtime_ns)
        elif not all(map(layout.is_temporary, folder.files)):
            survey.leftover("unknown_folder", path, folder.size(), status.st_mtime_ns)


def _shelf(survey: Survey, path: str, seen: set[str]) -> None:
    """Plugins lay these out as they please, so any directory that holds a log is a session."""
    if (real := paths.real(survey.absolute(path))) in seen or path.count("/") > disk.MAX_DEPTH:
        return
    seen.add(real)
    entries = dict(survey.entries(path, hides_sessions=True))
    if not layout.holds_session(entries):
        for name, status in entries.items():
            _shelf_entry(survey, f"{path}/{name}", status, seen)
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
        for status in folder.files.values():
            survey.count(_category(path), status.st_size)


def _shelf_entry(survey: Survey, path: str, own_status: os.stat_result, seen: set[str]) -> None:
    status = survey.followed(path, own_status, hides_sessions=True)
    if status and stat.S_ISDIR(status.st_mode):
        _shelf(survey, path, seen)
    elif status and stat.S_ISREG(status.st_mode):
        survey.count(_category(path), status.st_size)


def _category(path: str) -> str:
    top = path.partition("/")[0]
    return f"backups/{top}" if top in layout.SHELVES else f"other/{top}"

"""Gives a workspace of the host's index another path. Two with one path break the host's list, so those merge."""

import json
from collections.abc import Callable
from typing import Any

from msgspec import Struct

Document = dict[str, Any]


class WorkspaceMove(Struct, frozen=True, omit_defaults=True):
    """With all that a merge drops, so that it can be taken back."""

    workspace_id: str
    path: str  # the new one
    record: str  # the workspace as it was, in JSON
    merges: bool = False
    shown_at: int = 0  # its position among the workspaces that the host shows
    stored_at: int = 0  # and in their table
    was_default: bool = False


def _table(document: Document) -> dict[str, Document]:
    return document.get("tables", {}).get("workspaces", {})  # type: ignore[no-any-return]


def _settings(document: Document) -> Document:
    return document.get("global") or {}


def _at(document: Document, path: str) -> str | None:
    return next((name for name, workspace in _table(document).items() if workspace.get("path") == path), None)


def planned_move(document: Document, workspace_id: str, path: str) -> WorkspaceMove:
    shown = _settings(document).get("workspaceIds", [])
    return WorkspaceMove(
        workspace_id,
        path,
        json.dumps(_table(document)[workspace_id]),
        merges=_at(document, path) is not None,
        shown_at=shown.index(workspace_id) if workspace_id in shown else len(shown),
        stored_at=list(_table(document)).index(workspace_id),
        was_default=_settings(document).get("defaultWorkspaceId") == workspace_id,
    )


def make_move(document: Document, move: WorkspaceMove, is_present: Callable[[str], bool]) -> None:
    table, before = _table(document), json.loads(move.record)
    if move.workspace_id not in table:
        return
    # A host that ran between the move and this edit has dropped the sessions whose directory no longer fitted.
    listed = {name for workspace in table.values() for name in workspace.get("sessionIds", [])}
    for session_id in before.get("sessionIds", []):
        if session_id not in listed and is_present(session_id):
            table[move.workspace_id].setdefault("sessionIds", []).append(session_id)
    _set_path(document, move.workspace_id, move.path)


def take_back(document: Document, move: WorkspaceMove) -> None:
    table, settings, before = _table(document), _settings(document), json.loads(move.record)
    if move.merges and move.workspace_id not in table and (keeper := _at(document, move.path)):
        merged, own = table[keeper].get("sessionIds", []), before.get("sessionIds", [])
        returning = [session_id for session_id in own if session_id in merged]
        merged[:] = [session_id for session_id in merged if session_id not in own]
        entries = list(table.items())
        entries.insert(move.stored_at, (move.workspace_id, before | {"path": move.path, "sessionIds": returning}))
        document["tables"]["workspaces"] = dict(entries)
        settings.get("workspaceIds", []).insert(move.shown_at, move.workspace_id)
        if move.was_default and settings.get("defaultWorkspaceId") == keeper:
            settings["defaultWorkspaceId"] = move.workspace_id
    if move.workspace_id in _table(document):
        _set_path(document, move.workspace_id, before["path"])


def _set_path(document: Document, workspace_id: str, path: str) -> None:
    table, settings, keeper = _table(document), _settings(document), _at(document, path)
    if keeper is None or keeper == workspace_id:
        table[workspace_id]["path"] = path
        return
    table[keeper].setdefault("sessionIds", []).extend(table.pop(workspace_id).get("sessionIds", []))
    if workspace_id in settings.get("workspaceIds", []):
        settings["workspaceIds"].remove(workspace_id)
    if settings.get("defaultWorkspaceId") == workspace_id:
        settings["defaultWorkspaceId"] = keeper

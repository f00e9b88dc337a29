"""The host's workspace index: who is listed where, pinned or archived."""

import json
from collections.abc import Callable, Iterable
from itertools import groupby
from pathlib import Path
from typing import Any, Literal

import msgspec
from msgspec import Struct, field
from msgspec.structs import replace

from ..errors import Refused
from ..notices import notice
from . import disk, layout
from .log.text import decode_json
from .workspace_moves import WorkspaceMove, make_move, take_back

_PINNED, _ARCHIVED = "pinnedSessionIds", "archivedSessionIds"


class Place(Struct, frozen=True, omit_defaults=True):
    """Where the index lists one session, as positions in its lists."""

    workspace_id: str | None = None
    position: int = 0
    pinned: int | None = None
    archived: int | None = None
    before: str | None = None  # the session that follows it, or "" for none. It counts for more than `position`.


class IndexEdit(Struct, frozen=True, omit_defaults=True):
    """`forget` and `purge` drop an id; `place` lists it again. For `archive`, `place` is where it was before.

    `move` and `unmove` are about a whole workspace, and name no session.
    """

    verb: Literal["forget", "purge", "place", "pin", "unpin", "archive", "unarchive", "move", "unmove"]
    session_id: str
    place: Place = Place()
    workspace: WorkspaceMove | None = None


class Workspace(Struct, rename="camel"):
    path: str = ""
    title: str = ""
    session_ids: list[str] = []


class _Unit(Struct):
    name: Literal["workspace"]
    version: Literal[2]


class _Flags(Struct, rename="camel"):
    pinned_session_ids: list[str] = []
    archived_session_ids: list[str] = []


class _Tables(Struct):
    workspaces: dict[str, Workspace] = {}


class _Document(Struct):
    unit: _Unit
    tables: _Tables = field(default_factory=_Tables)
    flags: _Flags | None = field(name="global", default=None)


class Index:
    def __init__(self, text: bytes | None) -> None:
        self.text = text
        document = decode_json(text, _Document) if text is not None else _Document(_Unit("workspace", 2))
        flags = document.flags or _Flags()
        self.workspaces = document.tables.workspaces
        self._pinned = {session_id: at for at, session_id in enumerate(flags.pinned_session_ids)}
        self._archived = {session_id: at for at, session_id in enumerate(flags.archived_session_ids)}
        self._slots: dict[str, tuple[str, int]] = {}
        self.listed_twice: set[str] = set()
        for workspace_id, workspace in self.workspaces.items():
            for at, session_id in enumerate(workspace.session_ids):
                if self._slots.setdefault(session_id, (workspace_id, at)) != (workspace_id, at):
                    self.listed_twice.add(session_id)

    @classmethod
    def read(cls, home: Path) -> "Index":
        path = home / layout.INDEX
        try:
            content = disk.content_of(path)
            return cls(None if content is None else content.decode("utf-8-sig").encode())
        except (disk.Unknown, ValueError, msgspec.DecodeError, RecursionError) as error:
            why = error.why if isinstance(error, disk.Unknown) else error
            raise Refused(notice("home.bad_index", path=path, why=why)) from None

    def session_ids(self) -> set[str]:
        return {*self._slots, *self._pinned, *self._archived} - {""}

    def place(self, session_id: str) -> Place:
        workspace_id, position = self._slots.get(session_id, (None, 0))
        return Place(workspace_id, position, self._pinned.get(session_id), self._archived.get(session_id))

    def place_for(self, cwd: str | None, pinned: bool = False, archived: bool = False) -> Place:
        """A place for a session that was never listed here: in the workspace at its directory, if there is one."""
        workspace_id = next((name for name, workspace in self.workspaces.items() if workspace.path == cwd), None)
        return Place(workspace_id, 0, 0 if pinned and not archived else None, len(self._archived) if archived else None)

    def edited(self, edits: Iterable[IndexEdit], is_present: Callable[[str], bool]) -> "Index":
        """The index after `edits`, with every key it does not know kept.

        Edits can wait a long time for the host to stop, so each holds only if the session is still
        present, or still absent, as when the edit was made.
        """
        index = self
        for is_move, some in groupby(edits, lambda edit: edit.workspace is not None):
            index = (index._with_moves if is_move else index._with_sessions)(some, is_present)
        return index

    def _with_moves(self, edits: Iterable[IndexEdit], is_present: Callable[[str], bool]) -> "Index":
        if not self.text:
            return self
        document = json.loads(self.text)
        for edit in edits:
            assert edit.workspace
            if edit.verb == "move":
                make_move(document, edit.workspace, is_present)
            else:
                take_back(document, edit.workspace)
        return _as_index(document)

    def _with_sessions(self, edits: Iterable[IndexEdit], is_present: Callable[[str], bool]) -> "Index":
        due, still_listed = [], set()
        for edit in edits:
            if _drops(edit) and is_present(edit.session_id):
                still_listed.add(edit.session_id)
            elif edit.verb == "place" and edit.session_id in still_listed:
                # It came back before the index ever lost it, so the index has the user's latest pin or archive.
                due.append(replace(edit, place=replace(edit.place, pinned=None, archived=None)))
            elif edit.verb.startswith("un") or _drops(edit) or is_present(edit.session_id):
                due.append(edit)
        due = [edit for edit in due if edit.verb != "place" or is_present(edit.session_id)]
        if not due:
            return self
        document = json.loads(self.text) if self.text else {"unit": {"name": "workspace", "version": 2}}
        lists = _Lists(document)
        lists.drop({edit.session_id for edit in due if _drops(edit)})
        lists.place({edit.session_id: edit.place for edit in due if edit.verb == "place"})
        for edit in due:
            lists.flag(edit)
        return _as_index(document) if lists.changed else self


def _as_index(document: dict[str, Any]) -> Index:
    text = json.dumps(document, indent=2, ensure_ascii=False) + "\n"
    return Index(text.encode(errors="backslashreplace"))  # writes a lone surrogate as its JSON escape


def _drops(edit: IndexEdit) -> bool:
    return edit.verb in ("forget", "purge")


def _position_in(ids: list[str], place: Place) -> int:
    if place.before == "":
        return len(ids)
    return ids.index(place.before) if place.before in ids else place.position


class _Lists:
    """Edits the id lists of a parsed index in place."""

    def __init__(self, document: dict[str, Any]) -> None:
        self._document = document
        self._workspaces = document.get("tables", {}).get("workspaces", {})
        self.changed = False

    def _flags(self, name: str) -> list[str]:
        return (self._document.get("global") or {}).get(name, [])  # type: ignore[no-any-return]

    def _remove(self, ids: list[str], doomed: set[str]) -> None:
        if not doomed.isdisjoint(ids):
            ids[:] = [session_id for session_id in ids if session_id not in doomed]
            self.changed = True

    def _insert_flag(self, name: str, at: int, session_id: str) -> None:
        if session_id in self._flags(name):
            return
        if not self._document.get("global"):  # left uninitialised, so the host still discovers its workspaces
            self._document["global"] = {"initialized": False, "workspaceIds": [], _ARCHIVED: []}
            self._document.setdefault("tables", {}).setdefault("workspaces", {})
        self._document["global"].setdefault(name, []).insert(at, session_id)
        self.changed = True

    def drop(self, session_ids: set[str]) -> None:
        listed = [workspace.get("sessionIds", []) for workspace in self._workspaces.values()]
        session_ids = session_ids - set(self._flags(_PINNED))  # such a pin is newer than the removal
        for ids in (*listed, self._flags(_ARCHIVED)):
            self._remove(ids, session_ids)

    def place(self, places: dict[str, Place]) -> None:
        # The host refuses to start if two workspaces list one id.
        listed = {name for workspace in self._workspaces.values() for name in workspace.get("sessionIds", [])}
        # Positions hold once all are in place. A neighbour was chosen among those placed earlier.
        by_position = sorted(
            (key for key in places if places[key].before is None), key=lambda key: places[key].position
        )
        for session_id in (*by_position, *(key for key in places if places[key].before is not None)):
            place = places[session_id]
            if session_id not in listed and place.workspace_id in self._workspaces:
                ids = self._workspaces[place.workspace_id].setdefault("sessionIds", [])
                ids.insert(_position_in(ids, place), session_id)
                self.changed = True
        for name, positions in (
            (_PINNED, [(place.pinned, key) for key, place in places.items() if place.pinned is not None]),
            (_ARCHIVED, [(place.archived, key) for key, place in places.items() if place.archived is not None]),
        ):
            for at, session_id in sorted(positions):
                if session_id not in self._flags(_PINNED) + self._flags(_ARCHIVED):  # or the user has chosen since
                    self._insert_flag(name, at, session_id)

    def flag(self, edit: IndexEdit) -> None:
        was_archived_since = edit.verb == "pin" and edit.session_id in self._flags(_ARCHIVED)
        was_pinned_since = (
            edit.verb == "archive" and edit.place.pinned is None and edit.session_id in self._flags(_PINNED)
        )
        if was_archived_since or was_pinned_since:
            return
        if edit.verb in ("unpin", "archive"):
            self._remove(self._flags(_PINNED), {edit.session_id})
        if edit.verb == "unarchive":
            self._remove(self._flags(_ARCHIVED), {edit.session_id})
        elif edit.verb == "pin":
            self._insert_flag(_PINNED, 0, edit.session_id)
        elif edit.verb == "archive":
            self._insert_flag(_ARCHIVED, len(self._flags(_ARCHIVED)), edit.session_id)

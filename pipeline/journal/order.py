"""Keeps a workspace's order, however its sessions leave and come back.

Each session that goes to the trash notes the one that follows it, counting those that are in the trash already.
"""

from collections.abc import Callable

from msgspec.structs import replace

from ..dsh.workspace import Index, Place
from .state import JournalState


class Neighbours:
    """For the sessions that leave one index."""

    def __init__(self, index: Index, journal: JournalState) -> None:
        self._index = index
        self._absent_before = {
            (place.workspace_id, place.before): session_id
            for session_id, place in journal.last_places.items()
            if index.place(session_id).workspace_id is None
        }

    def place(self, session_id: str) -> Place:
        place = self._index.place(session_id)
        if place.workspace_id is None:
            return place
        listed = self._index.workspaces[place.workspace_id].session_ids
        following = listed[place.position + 1] if place.position + 1 < len(listed) else ""
        while absent := self._absent_before.get((place.workspace_id, following)):
            following = absent
        return replace(place, before=following)


def place_on_return(place: Place, journal: JournalState, is_present: Callable[[str], bool]) -> Place:
    """Before the first of those that followed it which is there now."""
    following, passed = place.before, set()
    while following and following not in passed and not is_present(following):
        passed.add(following)
        following = journal.last_places.get(following, Place()).before
    return replace(place, before=following)

"""How the pins and archives that a host made for dshdb relate to the index, and to the edits that still wait."""

from collections.abc import Iterable

from msgspec.structs import replace

from ..dsh.workspace import Index, IndexEdit

# What is known of a session after each verb.
_SETTLED = {
    "pin": {"pinned": True, "archived": False},
    "unpin": {"pinned": False},
    "archive": {"pinned": False, "archived": True},
    "unarchive": {"archived": False},
}
_FLAG_OF = {"pin": "pinned", "unpin": "pinned", "archive": "archived", "unarchive": "archived"}


def is_shown(index: Index, edit: IndexEdit) -> bool:
    place = index.place(edit.session_id)
    return all((getattr(place, flag) is not None) == is_set for flag, is_set in _SETTLED[edit.verb].items())


def without_overruled(pending: list[IndexEdit], made: Iterable[IndexEdit]) -> list[IndexEdit]:
    """An edit that waits is older than what the host has made, so it loses its say on the same flags."""
    for newer in made:
        flags, kept = _SETTLED[newer.verb], []
        for edit in pending:
            if edit.session_id != newer.session_id:
                kept.append(edit)
            elif edit.verb == "place":
                kept.append(replace(edit, place=replace(edit.place, **dict.fromkeys(flags))))
            elif _FLAG_OF.get(edit.verb) not in flags:
                kept.append(edit)
        pending = kept
    return pending

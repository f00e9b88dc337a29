"""The user's tags. They have their own file, so that a lost journal does not cost a conversation its protection."""

import unicodedata
from collections.abc import Iterable
from pathlib import Path
from typing import Literal

import msgspec
from msgspec import Struct

from .. import user_files
from ..dsh import disk, paths
from ..errors import BadInput, Refused
from ..notices import notice
from . import places
from .state import JournalState

KEEP = "keep"
_LONGEST = 64


class _Document(Struct):
    version: Literal[1]
    tags: dict[str, list[str]]  # by session id


def checked_tag(typed: str) -> str:
    tag = unicodedata.normalize("NFC", typed).strip()
    if not tag or len(tag) > _LONGEST or not tag.isprintable() or "," in tag or tag.startswith("-"):
        raise BadInput(notice("mark.bad_tag", text=repr(typed[:80]), most=_LONGEST))
    return KEEP if tag.lower() == KEEP else tag


def find_tag(tags: Iterable[str], wanted: str) -> str | None:
    """The tag as it is spelt among `tags`."""
    return next((tag for tag in tags if tag.lower() == wanted.lower()), None)


def read_tags(home: Path, journal: JournalState) -> dict[str, list[str]]:
    """Each session's tags, by its id, with the pending edits made. Without the file, the journal gives them."""
    path = home / places.TAGS
    try:
        content = disk.content_of(path)
        tags = (
            {}
            if content is None
            else msgspec.json.decode(user_files.decode(content, notice("policy.it")), type=_Document).tags
        )
    except (disk.Unknown, BadInput, msgspec.DecodeError, RecursionError) as error:
        why = error.why if isinstance(error, disk.Unknown) else error
        raise Refused(notice("mark.tags_unreadable", path=paths.for_people(path), cause=why, tag=KEEP)) from None
    every_edit = (edit for intent in journal.committed.values() for edit in intent.tags)
    for edit in every_edit if content is None else journal.pending_tags:
        others = [tag for tag in tags.get(edit.session_id, ()) if tag.lower() != edit.tag.lower()]
        tags[edit.session_id] = sorted([*others, edit.tag]) if edit.verb == "tag" else others
    return {session_id: names for session_id, names in tags.items() if names}


def encode_tags(tags: dict[str, list[str]]) -> bytes:
    return msgspec.json.format(msgspec.json.encode(_Document(1, dict(sorted(tags.items())))), indent=2) + b"\n"

"""dsh-quote-ask's side chats, and its proof that a session belongs to one."""

import re
from pathlib import Path

from msgspec import Struct

from .. import disk, layout, paths
from ..storages import CACHE_NAME, read_optional

_NAME = re.compile(r"[A-Za-z0-9](?:[A-Za-z0-9._-]{0,126}[A-Za-z0-9_-])?")
_GENERATED_NAME = re.compile(r"sc-.+|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.IGNORECASE)


class _Marker(Struct, rename="camel"):
    side_chat_id: str
    session_id: str | None = None
    status: str = "open"


class _Pending(Struct, rename="camel"):
    session_id: str | None = None
    proven_session_id: str | None = None
    proof_kind: str | None = None


class _Journal(Struct):
    pending: dict[str, _Pending] = {}


class _Identity(Struct):
    cwd: str | None = None


class _CacheRecord(Struct):
    identity: _Identity


class _Cache(Struct):
    record: _CacheRecord


class SideChat(Struct):
    """`status` is `open`, `prepared`, `closing`, `markerless` or `unknown`."""

    status: str
    session_id: str | None = None
    is_proven: bool = False


def is_side_chat_name(name: str) -> bool:
    return bool(_NAME.fullmatch(name)) and name not in ("journal.json", "main-quotes")


def read_side_chat(home: Path, name: str) -> SideChat:
    folder = home / layout.SIDE_CHATS / name
    journal_path, marker_path = folder.with_name("journal.json"), folder / "marker.json"
    journal, marker = read_optional(journal_path, _Journal), read_optional(marker_path, _Marker)
    is_broken = (journal is None and disk.exists(journal_path)) or (marker is None and disk.exists(marker_path))
    if is_broken or disk.is_link(folder) or (marker and marker.side_chat_id != name):
        return SideChat("unknown")
    pending = journal.pending.get(name) if journal else None
    scratch = folder / "workspace"
    if marker is None and pending is None:
        is_plugins = _GENERATED_NAME.fullmatch(name) and scratch.is_dir() and not disk.is_link(scratch)
        return SideChat("markerless" if is_plugins else "unknown")
    status = marker.status if marker and not pending else "closing"
    session_id = (marker and marker.session_id) or (pending and pending.session_id) or None
    if session_id is None:
        return SideChat(status)
    was_proven = bool(pending and pending.proof_kind and pending.proven_session_id == session_id)
    return SideChat(status, session_id, was_proven or _ran_in(home, session_id, scratch))


def _ran_in(home: Path, session_id: str, scratch: Path) -> bool:
    """The scratch directory comes from the chat's own name, never from what its marker claims."""
    spellings = {paths.for_people(scratch), paths.for_people(scratch.resolve())}
    if any(
        (home / layout.SESSIONS / layout.project_key(cwd) / layout.escape_id(session_id)).is_dir() for cwd in spellings
    ):
        return True
    name = f"{session_id}.json"
    cache = read_optional(home / layout.CACHES / name, _Cache) if CACHE_NAME.fullmatch(name) else None
    return cache is not None and cache.record.identity.cwd in spellings

"""Questions about the sessions in a package: which one is meant, what it needs, and whether it went further."""

import io
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from ...dsh import disk, layout
from ...dsh.log.comparing import Lead, which_went_on
from ...dsh.log.frames import LogStream
from ...dsh.log.header import folder_header
from ...dsh.log.limits import NO_LIMITS
from ...dsh.plugins.package import PackedAttachment, PackedFile, PackedSession, checked_header
from ...errors import Ambiguous, NotFound
from ...notices import notice
from .cwd_warnings import some_of


def lead_of(folder: Path, packed: PackedSession) -> Lead:
    """The home's copy is the first. Migration leaves the old log, so the newest that both have is compared."""
    names, header = disk.names_in(folder), folder_header(folder)
    files = {file.path: file for file in packed.files}
    shared = layout.newest_log(name for name in names if name in files)
    if not shared or not header or header.created_at != checked_header(packed).created_at:
        return "unknown"
    with disk.open_to_read(folder / shared) as log:
        lead = which_went_on(log, io.BytesIO(files[shared].data()), layout.is_zstd(shared))
    is_here = lead in ("first", "both") or shared != layout.newest_log(names)
    is_there = lead in ("second", "both") or shared != layout.newest_log(files)
    if lead == "unknown":
        return lead
    if is_here:
        return "both" if is_there else "first"
    return "second" if is_there else "neither"


def named_id(key: str, titles: Mapping[str, str]) -> str:
    """As for the sessions of a home, an unambiguous prefix will do, with or without `session-`."""
    if (typed := key.strip()) in titles:
        return typed
    fitting = [
        name for name in titles if typed and name.lower().startswith((typed.lower(), f"session-{typed.lower()}"))
    ]
    if len(fitting) == 1:
        return fitting[0]
    # A package gives a session without a title, such as a subagent, its id for one.
    titled_first = sorted(fitting or titles, key=lambda name: titles[name] in ("", name))
    sessions = some_of(notice("importing.keyed", key=name, title=titles[name]) for name in titled_first)
    if fitting:
        raise Ambiguous(notice("importing.ambiguous", key=repr(key), sessions=sessions))
    raise NotFound(notice("importing.not_packaged", key=repr(key), sessions=sessions))


def mentioned_attachments(
    sessions: Iterable[PackedSession], attachments: list[PackedAttachment]
) -> list[PackedAttachment]:
    unseen = {attachment.sha256.encode() for attachment in attachments}
    for file in (file for session in sessions for file in session.files):
        window = b""
        for text in _texts(file):
            window = window[-63:] + text  # a digest may lie across two pieces
            unseen = {digest for digest in unseen if digest not in window}
    return [attachment for attachment in attachments if attachment.sha256.encode() not in unseen]


def _texts(file: PackedFile) -> Iterator[bytes]:
    return LogStream(io.BytesIO(file.data()), layout.is_zstd(file.path), NO_LIMITS).text()

"""dsh-chat-prune's version 1 package, and the one extra key that carries what it cannot hold."""

import base64
import binascii
import gzip
import hashlib
import io
import re
import zlib
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
from msgspec import UNSET, Meta, Raw, Struct, UnsetType

from ...errors import BadInput
from ...notices import notice
from .. import disk, layout
from ..log.header import Header, read_header, unsupported
from ..log.limits import MIB
from ..log.text import decode_json

MAX_COMPRESSED = 64 * MIB
MAX_EXPANDED = 256 * MIB
MAX_SESSION_BYTES = 128 * MIB
MAX_SESSIONS = 1_000
MAX_FILES = 20_000
PLUGIN_ID = re.compile(r"session-[A-Za-z0-9-]{1,192}")

_FORBIDDEN = re.compile(r'[\\:<>"|?*\x00-\x1f]')
_RESERVED = re.compile(r"(?:con|prn|aux|nul|conin\$|conout\$|(?:com|lpt)[0-9¹²³])(?:\..*)?", re.IGNORECASE)

Mtime = Annotated[float, Meta(ge=0, le=9e12)]


class BadPackage(BadInput):
    pass


class Blob(Struct, rename="camel", omit_defaults=True, kw_only=True):
    content: Raw
    sha256: str
    mtime: Mtime

    def mtime_ns(self) -> int:
        return round(self.mtime * 1_000) * 1_000

    def data(self) -> bytes:
        try:
            data = base64.b64decode(msgspec.json.decode(self.content, type=str), validate=True)
        except (ValueError, binascii.Error, msgspec.DecodeError):
            raise BadPackage(notice("package.not_base64")) from None
        if hashlib.sha256(data).hexdigest() != self.sha256:
            raise BadPackage(notice("package.wrong_hash", hash=repr(self.sha256[:16])))
        return data


def blob_fields(data: bytes, mtime_ns: int) -> dict[str, Any]:
    content = Raw(msgspec.json.encode(data))
    return {"content": content, "sha256": hashlib.sha256(data).hexdigest(), "mtime": max(0, mtime_ns // 1_000 / 1_000)}


class PackedFile(Blob, kw_only=True):
    path: str


class PackedAttachment(Blob, kw_only=True):
    kind: Literal["image", "file"]
    names: list[str] = []


class Logical(Struct, rename="camel"):
    header: dict[str, Any]
    inherited_event_count: Annotated[int, Meta(ge=0)]
    events: Raw


class PackedSession(Struct, rename="camel", kw_only=True):
    id: Annotated[str, Meta(min_length=1)]
    workspace: Annotated[str, Meta(max_length=1_000)] = ""
    title: Annotated[str, Meta(max_length=10_000)] = ""
    mtime: float = 0
    source_revision: str = ""
    files: Annotated[list[PackedFile], Meta(min_length=1)]
    logical: Logical | UnsetType = UNSET
    pinned: bool = False
    archived: bool = False

    def newest_log(self) -> PackedFile:
        name = layout.newest_log(file.path for file in self.files)
        if name is None:
            raise BadPackage(notice("package.no_log", id=repr(self.id)))
        return next(file for file in self.files if file.path == name)


class Extra(Struct):
    version: Literal[1] = 1
    sessions: list[PackedSession] = []
    attachments: list[PackedAttachment] = []
    tags: dict[str, list[str]] = {}  # by session id


class Package(Struct, kw_only=True):
    format: Literal["dsh-chat-prune"]
    version: Literal[1]
    sessions: list[PackedSession]
    dshdb: Extra = msgspec.field(default_factory=Extra)

    def all_sessions(self) -> list[PackedSession]:
        return self.sessions + self.dshdb.sessions


def is_omitted(name: str) -> bool:
    """Locks, plugin sidecars and files in the making never travel."""
    return name.lower().startswith(".dsh-") or name.lower().endswith(".lock") or ".tmp-" in name


def check_paths(paths: Iterable[str]) -> None:
    """The format's rules, which keep a package inside its directory on every platform."""
    files: set[str] = set()
    folders: set[str] = set()
    for path in paths:
        segments = path.lower().split("/")
        if len(path) > 1_000 or _FORBIDDEN.search(path):
            raise BadPackage(notice("package.forbidden_path", path=repr(path[:80])))
        for segment in segments:
            if not segment or segment[-1] in ". ":
                raise BadPackage(notice("package.escaping_path", path=repr(path)))
            if _RESERVED.fullmatch(segment) or segment.startswith(".dsh-") or segment.endswith(".lock"):
                raise BadPackage(notice("package.reserved_path", path=repr(path)))
        folders.update("/".join(segments[:depth]) for depth in range(1, len(segments)))
        if path.lower() in files:
            raise BadPackage(notice("package.colliding_path", path=repr(path)))
        files.add(path.lower())
    if clash := files & folders:
        raise BadPackage(notice("package.file_and_directory", path=repr(min(clash))))


def _expand(path: Path) -> bytes:
    if path.stat().st_size > MAX_COMPRESSED:
        raise BadPackage(notice("package.too_large", mib=MAX_COMPRESSED // MIB))
    try:
        with disk.open_to_read(path) as packed, gzip.open(packed) as file:
            size = file.seek(MAX_EXPANDED + 1)  # measures without keeping anything
            if size > MAX_EXPANDED:
                raise BadPackage(notice("package.expands_too_far", mib=MAX_EXPANDED // MIB))
            file.seek(0)
            return file.read(size)
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise BadPackage(notice("package.not_gzip", detail=error)) from None


def read_package(path: Path) -> Package:
    """A package whose structure and paths are valid. `Blob.data` checks each hash."""
    try:
        package = decode_json(_expand(path), Package)
    except (msgspec.DecodeError, RecursionError) as error:
        raise BadPackage(notice("package.not_a_package", detail=error)) from None
    sessions = package.all_sessions()
    if not (sessions or package.dshdb.attachments) or len(sessions) > MAX_SESSIONS:
        raise BadPackage(notice("package.session_count", most=MAX_SESSIONS))
    if sum(len(session.files) for session in sessions) + len(package.dshdb.attachments) > MAX_FILES:
        raise BadPackage(notice("package.too_many_files", most=MAX_FILES))
    if len({session.id.lower() for session in sessions}) < len(sessions):
        raise BadPackage(notice("package.colliding_ids"))
    for session in package.sessions:
        if not PLUGIN_ID.fullmatch(session.id):
            raise BadPackage(notice("package.bad_id", id=repr(session.id)))
    for session in sessions:
        check_paths(file.path for file in session.files)
        if session.logical is not UNSET and session.logical.header.get("id") != session.id:
            raise BadPackage(notice("package.other_header", id=repr(session.id)))
    return package


def read_archive(path: Path) -> PackedSession:
    """The one session in a directory that dsh-chat-prune compressed."""
    sessions = read_package(path).all_sessions()
    if len(sessions) != 1:
        raise BadPackage(notice("package.not_one_session"))
    return sessions[0]


def checked_header(session: PackedSession) -> Header:
    """The newest log's header, provided that the host could list the session."""
    log = session.newest_log()
    header = read_header(io.BytesIO(log.data()), layout.is_zstd(log.path))
    if header is None:
        raise BadPackage(notice("package.no_header", id=repr(session.id)))
    if problem := unsupported(log.path, header) or header.conflict_with(log.path, session.id):
        raise BadPackage(notice("package.in_session", id=repr(session.id), why=problem))
    return header

"""Writes sessions, with their subagents and attachments, into dsh-chat-prune packages."""

import gzip
import io
import os
import stat
import tempfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
from msgspec import Raw, Struct

from ..catalog.query import Row
from ..dsh import disk, layout, paths
from ..dsh.folder import Folder
from ..dsh.log.limits import MIB
from ..dsh.plugins import package
from ..dsh.plugins.logical import logical_form
from ..dsh.plugins.package import BadPackage, PackedAttachment, PackedFile, PackedSession
from ..errors import DshdbError, Refused, describe
from ..job import Job
from ..notices import Notice, conversation, notice
from ..scan.search import Finds
from ..scan.streams import Unsearchable
from ..stages import Stage

_ENVELOPE = 4096


class Written(NamedTuple):
    packages: list[Row]
    left_out: list[str]  # the keys of sessions, and the ids of attachments


class _Piece(Struct):
    """One encoded session or attachment, and what it adds to a package."""

    section: str
    name: str
    json: bytes
    files: int
    expanded: int
    compressed: int
    tags: Sequence[str]

    @classmethod
    def of(cls, section: str, name: str, value: object, files: int = 1, tags: Sequence[str] = ()) -> "_Piece":
        json, for_tags = msgspec.json.encode(value), len(msgspec.json.encode({name: tags})) if tags else 0
        # The fastest level compresses less than the final one, so this errs on the safe side.
        return cls(section, name, json, files, len(json) + for_tags, len(zlib.compress(json, 1)) + for_tags, tags)


def _fits(pieces: list[_Piece]) -> bool:
    ids = [piece.name.lower() for piece in pieces if piece.section != "attachments"]
    return (
        sum(piece.expanded + 1 for piece in pieces) + _ENVELOPE <= package.MAX_EXPANDED
        and sum(piece.compressed for piece in pieces) + _ENVELOPE <= package.MAX_COMPRESSED
        and sum(piece.files for piece in pieces) <= package.MAX_FILES
        and len(set(ids)) == len(ids) <= package.MAX_SESSIONS
    )


def _too_large() -> BadPackage:
    compressed, expanded = package.MAX_COMPRESSED // MIB, package.MAX_EXPANDED // MIB
    return BadPackage(notice("package.does_not_fit", compressed=compressed, expanded=expanded))


def export(sessions: list[Row], objects: list[Row], output: Path, every: bool, job: Job) -> Written:
    """Packages appear only once all are written. With `every`, what cannot be packed is named and left out."""
    written: list[Row] = []
    left_out: list[str] = []
    titles = {row["session_key"]: row["title"] for row in sessions if row["title_source"]}

    def leave_out(name: str, cause: Notice) -> None:
        what = conversation(name, titles[name]) if name in titles else name
        if not every:
            raise Refused(notice("package.cannot_export", what=what, cause=cause))
        left_out.append(name)
        job.warn(notice("package.left_out", what=what, cause=cause))

    with tempfile.TemporaryDirectory(dir=output.parent, prefix=".dshdb-export-") as staging:
        for number, pieces in enumerate(_packages(_bundles(sessions, objects, every, job, leave_out)), 1):
            stem, dot, suffixes = output.name.partition(".")
            path = output if number == 1 else output.with_name(f"{stem}-{number}{dot}{suffixes}")
            if os.path.lexists(path):
                raise Refused(notice("package.exists", path=path))
            size = _write(Path(staging, path.name), pieces)
            count = sum(piece.section == "attachments" for piece in pieces)
            written.append({"file": str(path), "sessions": len(pieces) - count, "attachments": count, "bytes": size})
        for row in written:
            os.rename(Path(staging, Path(row["file"]).name), row["file"])
    if not written:
        raise DshdbError(notice("package.nothing_exported"))
    return Written(written, list(dict.fromkeys(left_out)))


def _packages(bundles: Iterator[list[_Piece]]) -> Iterator[list[_Piece]]:
    pieces: list[_Piece] = []
    for bundle in bundles:
        packed = {piece.name for piece in pieces if piece.section == "attachments"}
        grown = pieces + [piece for piece in bundle if piece.section != "attachments" or piece.name not in packed]
        if _fits(grown):
            pieces = grown
        else:
            yield pieces
            pieces = bundle
    if pieces:
        yield pieces


def _bundles(
    sessions: list[Row], objects: list[Row], every: bool, job: Job, leave_out: Callable[[str, Notice], None]
) -> Iterator[list[_Piece]]:
    """Each session with the attachments it mentions, so that any one package can be imported alone."""

    @contextmanager
    def unless_left_out(name: str) -> Iterator[None]:
        try:
            yield
        except (BadPackage, OSError) as error:
            leave_out(name, describe(error) if isinstance(error, OSError) else error.notice)

    def readable(attachments: list[Row]) -> list[_Piece]:
        pieces = []
        for stored in attachments:
            with unless_left_out(stored["attachment_id"]):
                pieces.append(_attachment(stored))
        return pieces

    by_digest: dict[tuple[str, str], list[Row]] = {}
    for stored in objects:
        by_digest.setdefault((stored["source"], stored["attachment_id"].removeprefix("sha256:")), []).append(stored)
    unpacked = dict(by_digest) if every else {}
    for done, row in enumerate(sessions):
        job.report(Stage(notice("package.stage_packing")), done, len(sessions))
        job.stop_if_cancelled()
        with unless_left_out(row["session_key"]):
            folder = Folder(Path(row["home"], row["path"]))
            if folder.size() > package.MAX_SESSION_BYTES:
                raise _too_large()
            windows = {(row["source"], run[at : at + 64]) for run in _digests(folder) for at in range(len(run) - 63)}
            used = sorted(windows & by_digest.keys())
            if sum(stored["bytes"] for name in used for stored in by_digest[name]) > package.MAX_EXPANDED:
                raise _too_large()
            attachments = readable([stored for name in used for stored in by_digest[name]])
            bundles = ([piece, *attachments] for piece in _session_forms(row, folder))
            if not (bundle := next(filter(_fits, bundles), [])):
                raise _too_large()
            for name in used:
                unpacked.pop(name, None)
            yield bundle
    job.report(Stage(notice("package.stage_packing")), len(sessions), len(sessions))
    for stored in (stored for kinds in unpacked.values() for stored in kinds):
        with unless_left_out(stored["attachment_id"]):
            if stored["bytes"] > package.MAX_EXPANDED or not _fits(bundle := [_attachment(stored)]):
                raise _too_large()
            yield bundle


def _digests(folder: Folder) -> set[str]:
    finds = Finds()
    for name, status in folder.files.items():
        if stat.S_ISREG(status.st_mode) and not layout.is_secret(name):
            with suppress(Unsearchable):
                finds.search(os.path.join(folder.path, name))
    return set(finds.mentions.digests)


def _session_forms(row: Row, folder: Folder) -> Iterator[_Piece]:
    """The plugin's own form where it can hold the session, then the form without the decoded events."""
    files = (
        {file.path: file for file in package.read_archive(Path(folder.path, layout.ARCHIVE)).files}
        if layout.ARCHIVE in folder.files
        else {}
    )
    for name, status in folder.files.items():
        if not any(map(package.is_omitted, name.split("/"))):
            if not stat.S_ISREG(status.st_mode):
                raise BadPackage(notice("package.special_file", name=name))
            data = disk.despite_scanners(Path(folder.path, name).read_bytes)
            files[name] = PackedFile(path=name, **package.blob_fields(data, status.st_mtime_ns))
    package.check_paths(files)
    session = PackedSession(
        id=row["session_id"],
        workspace=(row["workspace"] or "")[:1_000],
        title=(row["title"] or row["session_id"])[:10_000],
        mtime=folder.modified_ms() or 0,
        source_revision=row["revision"],
        files=list(files.values()),
        pinned=bool(row["is_pinned"]),
        archived=bool(row["is_archived"]),
    )
    package.checked_header(session)
    is_ordinary = row["kind"] != "subagent" and row["log_status"] == "ok" and package.PLUGIN_ID.fullmatch(session.id)
    log = session.newest_log()
    if is_ordinary and (logical := logical_form(io.BytesIO(log.data()), log.path)):
        yield _Piece.of(
            "sessions", session.id, msgspec.structs.replace(session, logical=logical), len(files), row["tags"]
        )
    yield _Piece.of("extra", session.id, session, len(files), row["tags"])


def _attachment(stored: Row) -> _Piece:
    path, digest = paths.on_disk(stored["home"], stored["path"]), stored["attachment_id"].removeprefix("sha256:")
    fields = package.blob_fields(disk.despite_scanners(path.read_bytes), path.stat().st_mtime_ns)
    if fields["sha256"] != digest:
        raise BadPackage(notice("package.damaged_attachment", path=paths.for_people(path)))
    named = paths.on_disk(stored["home"], layout.object_path("files", digest))
    names = [name for name, _ in disk.files_below(str(named))] if stored["kind"] == "file" and named.is_dir() else []
    return _Piece.of(
        "attachments", stored["kind"] + digest, PackedAttachment(kind=stored["kind"], names=names, **fields)
    )


def _write(path: Path, pieces: list[_Piece]) -> int:
    def section(name: str) -> list[Raw]:
        return [Raw(piece.json) for piece in pieces if piece.section == name]

    tags = {piece.name: piece.tags for piece in pieces if piece.tags}
    extra = {"version": 1, "sessions": section("extra"), "attachments": section("attachments"), "tags": tags}
    document: dict[str, Any] = {
        "format": "dsh-chat-prune",
        "version": 1,
        "sessions": section("sessions"),
        "dshdb": extra,
    }
    data = gzip.compress(msgspec.json.encode(document), compresslevel=9, mtime=0)
    if len(data) > package.MAX_COMPRESSED:
        raise Refused(notice("package.cannot_write", name=path.name, cause=_too_large()))
    with open(path, "xb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        file.write(data)
        file.flush()
        os.fsync(file.fileno())
    return len(data)

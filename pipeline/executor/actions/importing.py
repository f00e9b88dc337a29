"""Imports packages. Everything is validated before anything is written."""

import io
import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

import msgspec
from duckdb import DuckDBPyConnection
from msgspec import Struct

from ...catalog.query import column, source_home
from ...catalog.settings import key_prefix
from ...dsh import layout, paths
from ...dsh.folder import change_token, file_hash
from ...dsh.log.frames import LogStream
from ...dsh.log.header import Header, read_header
from ...dsh.log.limits import NO_LIMITS, OverLimit
from ...dsh.log.reframe import with_header
from ...dsh.plugins import package
from ...dsh.plugins.package import BadPackage, Package, PackedAttachment, PackedFile, PackedSession
from ...dsh.workspace import IndexEdit
from ...errors import BadInput, Refused
from ...job import Job
from ...journal import places
from ...journal.records import Intent, Move, TagEdit
from ...journal.tags import checked_tag
from ...notices import NoticeError, conversation, notice
from ...scan.scope import LOGS
from ..disk import fs
from ..disk.copies import sync_tree
from ..disk.operations import new_op
from ..guards.listing import Listing
from ..plans import Blocked, Item
from ..requests import Import
from ..steps.action import Action, Reverse, always, titled
from ..steps.batch import HomeBatch, Proposal, require_log_backend
from ..steps.cwd_map import mapped_cwd
from ..steps.cwd_warnings import warn_of_mappings
from ..steps.groups import decided, with_facts
from ..steps.titles import with_parameters
from ..steps.undoing import Undoing
from .restore import reverse_addition


class _Member(Struct):
    """A packaged session without its content, so that only one package is in memory at a time."""

    package: Path
    id: str
    header: Header
    title: str
    size: int
    names: list[str]
    tags: list[str]


class _Importer:
    def __init__(self, request: Import) -> None:
        self._request = request
        self._tokens: dict[Path, str] = {}
        self._stocked: set[Path] = set()
        self._load = lru_cache(maxsize=1)(self._read)

    def _read(self, path: Path) -> Package:
        token = change_token(path.stat())
        with _by_their_names(self._request):
            if self._tokens.setdefault(path, token) != token:
                raise BadPackage(notice("importing.changed", path=path))
            return package.read_package(path)

    def inspect(self, path: Path) -> tuple[list[_Member], list[tuple[str, str, int]]]:
        """Checks every hash, path and header. Returns the sessions, and each attachment's kind, digest and size."""
        try:
            loaded = self._load(path)
            for attachment in loaded.dshdb.attachments:
                _check_names(attachment)
            attachments = [(str(item.kind), item.sha256, len(item.data())) for item in loaded.dshdb.attachments]
            return [self._member(path, session) for session in loaded.all_sessions()], attachments
        except BadInput as error:
            raise BadInput(notice("importing.bad_package", path=path, cause=error)) from None

    def _member(self, path: Path, session: PackedSession) -> _Member:
        header, names = package.checked_header(session), [file.path for file in session.files]
        size = sum(len(self._content(file)) for file in session.files)
        if size > package.MAX_SESSION_BYTES or len(layout.escape_id(session.id)) > 255:
            raise BadPackage(
                notice("importing.too_large", conversation=conversation(repr(session.id[:60]), session.title[:200]))
            )
        if len({layout.is_zstd(name) for name in names if layout.log_version(name) is not None}) > 1:
            raise BadPackage(
                notice("importing.both_encodings", conversation=conversation(repr(session.id), session.title))
            )
        tags = list(map(checked_tag, self._load(path).dshdb.tags.get(session.id, ())))
        return _Member(path, session.id, header, session.title, size, names, tags)

    def _mapped(self, cwd: str | None) -> str | None:
        return mapped_cwd(cwd, self._request.map_cwd)

    def _content(self, file: PackedFile) -> bytes:
        data = file.data()
        if not self._request.map_cwd or layout.log_version(file.path) is None:
            return data
        log, is_zstd = io.BytesIO(data), layout.is_zstd(file.path)
        header = read_header(log, is_zstd)
        if header is None or self._mapped(header.cwd) == header.cwd:
            return data
        try:
            fields = json.loads(next(filter(None, LogStream(log, is_zstd, NO_LIMITS).text())).partition(b"\n")[0])
            line = json.dumps({**fields, "cwd": self._mapped(header.cwd)}, ensure_ascii=False, separators=(",", ":"))
            return with_header(log, is_zstd, f"{line}\n".encode(errors="backslashreplace"))
        except (ValueError, OverLimit) as error:
            raise BadPackage(notice("importing.bad_header", path=file.path, cause=error)) from None

    def stock(self, path: Path, batch: HomeBatch) -> None:
        """Attachments go in first. If the rest then fails they are mere orphans, so they are never taken back."""
        if path in self._stocked:
            return
        op = new_op()

        def store() -> None:
            for number, attachment in enumerate(attachments):
                _store(batch, attachment, batch.home / places.SCRATCH / op / str(number))

        if attachments := self._load(path).dshdb.attachments:
            batch.operations.perform(op, "import", f"attachments:{path.name}", store)
        self._stocked.add(path)

    def add(self, item: Item, members: list[_Member], batch: HomeBatch) -> None:
        op, moves, edits = new_op(), [], []
        for member in members:
            batch.guards.listing.check_vacant(member.id, member.names)
        for member in members:
            self.stock(member.package, batch)
            session = next(session for session in self._load(member.package).all_sessions() if session.id == member.id)
            cwd, name = self._mapped(member.header.cwd), layout.escape_id(member.id)
            moves.append(
                Move(f"{batch.mover.scratch(op)}/{name}", f"{layout.SESSIONS}/{layout.project_key(cwd)}/{name}")
            )
            for file in session.files:
                fs.write_new(batch.home / moves[-1].source / file.path, [self._content(file)], file.mtime_ns())
            sync_tree(batch.home / moves[-1].source)
            edits.append(
                IndexEdit("place", member.id, batch.guards.index().place_for(cwd, session.pinned, session.archived))
            )
        tags = [TagEdit("tag", member.id, tag) for member in members for tag in member.tags]
        batch.operations.add_sessions(op, "import", item, moves, edits, tags)


def _check_names(attachment: PackedAttachment) -> None:
    """Uploads keep the names users gave them, so only what could leave their directory is refused."""
    for name in attachment.names:
        if name in ("", ".", "..") or set(name) & set("/\\\0") or len(name.encode()) > 255:
            raise BadPackage(notice("importing.bad_name", name=repr(name[:80])))
        if os.name == "nt":
            package.check_paths([name])


def _store(batch: HomeBatch, attachment: PackedAttachment, scratch: Path) -> None:
    stored = batch.home / layout.object_path(layout.OBJECT_FOLDERS[attachment.kind][0], attachment.sha256)
    if not os.path.lexists(stored):
        fs.write_new(scratch, [attachment.data()], attachment.mtime_ns(), mode=0o400)
        fs.rename(scratch, stored)
        fs.sync_directory(stored.parent)
    elif file_hash(stored) != attachment.sha256:
        raise Blocked(notice("importing.corrupt_attachment", path=stored))
    for name in attachment.names if attachment.kind == "file" else ():
        if not os.path.lexists(named := batch.home / layout.object_path("files", attachment.sha256) / name):
            fs.link(stored, named)


def _names(request: Import) -> dict[str, str]:
    return dict(zip(request.files, request.names, strict=False))


@contextmanager
def _by_their_names(request: Import) -> Iterator[None]:
    """Whatever goes wrong meanwhile calls a package what the user calls it."""
    names = {paths.for_people(file): name for file, name in _names(request).items()}

    def renamed(value: Any) -> Any:
        return names.get(value, value) if isinstance(value, str) else value

    try:
        yield
    except NoticeError as error:
        error.notice = with_parameters(error.notice, renamed)
        raise


def _propose(connection: DuckDBPyConnection, request: Import) -> list[Proposal]:
    with _by_their_names(request):
        return _propose_packages(connection, request)


def _propose_packages(connection: DuckDBPyConnection, request: Import) -> list[Proposal]:
    importer, source = _Importer(request), request.source
    prefix = key_prefix(source)
    require_log_backend(home := source_home(connection, source))
    home = paths.on_disk(home)
    present = "select lower(session_id) from sessions where state = 'present' and source = $source"
    existing, listing = set(column(connection, present, source=source)), Listing(home)
    listing.refresh()
    members: dict[str, _Member] = {}
    proposals, loose = [], []
    for path in dict.fromkeys(map(Path, request.files)):
        packaged, attachments = importer.inspect(path)
        is_needed = False
        for member in packaged:
            if member.id.lower() in existing and request.skip_existing:
                proposals.append(
                    decided(prefix + member.id, "already_done", notice("importing.skipped"), title=member.title)
                )
                continue
            _check_addable(member, existing, listing)
            existing.add(member.id.lower())
            members[member.id], is_needed = member, True
        lacking = [
            size
            for kind, digest, size in attachments
            if not (home / layout.object_path(layout.OBJECT_FOLDERS[kind][0], digest)).exists()
        ]
        if lacking and not is_needed:
            item = Item(key=f"attachments:{_names(request).get(str(path), path)}", source=source, bytes=sum(lacking))
            item = item.of_kind("attachments")
            loose.append(with_facts(Proposal(item, partial(importer.stock, path)), effect="lossless"))
    for group in _groups(members):
        revisions = {member.id: change_token(member.package.stat()) for member in group}
        sizes: dict[str, Any] = {"subagents": len(group) - 1, "bytes": sum(member.size for member in group)}
        item = Item(key=prefix + group[0].id, source=source, title=group[0].title, revisions=revisions, **sizes)
        proposals.append(Proposal(item, partial(importer.add, item, group)))
    return list({proposal.item.key: proposal for proposal in proposals + loose}.values())


def _check_addable(member: _Member, existing: set[str], listing: Listing) -> None:
    named = conversation(member.id, member.title)
    if member.id.lower() in existing:
        raise Refused(notice("importing.exists", conversation=named, path=member.package))
    try:
        listing.check_encoding(member.names)
    except Blocked as blocked:
        raise Refused(notice("importing.refused", conversation=named, path=member.package, cause=blocked)) from None


def _groups(members: dict[str, _Member]) -> list[list[_Member]]:
    """Each session with the subagents below it, whichever packages they are in."""
    groups: dict[str, list[_Member]] = {}
    for member in members.values():
        head, seen = member, {member.id}
        while (
            head.header.is_subagent
            and (parent := members.get(head.header.parent_session or ""))
            and parent.id not in seen
        ):
            head = parent
            seen.add(parent.id)
        group = groups.setdefault(head.id, [])
        group.insert(0 if member is head else len(group), member)
    return [group for group in groups.values() if group]


def _spell_out(_: DuckDBPyConnection, request: Import) -> Import:
    return msgspec.structs.replace(request, files=tuple(str(Path(file).absolute()) for file in request.files))


def _remarks(_: DuckDBPyConnection, request: Import, items: list[Item], job: Job) -> None:
    if request.map_cwd:
        warn_of_mappings(request, items, job)


def _reverse(undoing: Undoing, intent: Intent) -> Iterator[Proposal]:
    """Attachments stay in the store, where they do no harm."""
    if intent.edits:
        yield from reverse_addition(undoing, intent)


ACTION = Action(
    request=Import,
    title=titled("plan.import"),
    scope=always(LOGS),
    propose=_propose,
    effect=always("reversible"),
    reverses={"import": Reverse(_reverse, lambda intent: "reversible" if intent.edits else "lossless")},
    spell_out=_spell_out,
    remarks=_remarks,
    # What has arrived since the plan was made stops its own item only.
    asked_again=lambda request: msgspec.structs.replace(request, skip_existing=True),
    warns_of_faults=False,
)

"""Imports packages. Everything is validated before anything is written."""

import io
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

import msgspec
from duckdb import DuckDBPyConnection
from msgspec import Struct

from ...catalog.query import Row, source_home
from ...catalog.settings import key_prefix
from ...dsh import layout, paths, storages
from ...dsh.folder import change_token, file_hash
from ...dsh.log.comparing import Lead
from ...dsh.log.header import Header, read_header
from ...dsh.log.limits import OverLimit
from ...dsh.log.working_directory import with_cwd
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
from ..steps import swapping
from ..steps.action import Action, Reverse, always, titled
from ..steps.batch import HomeBatch, Proposal, require_log_backend
from ..steps.cwd_map import mapped_cwd
from ..steps.cwd_warnings import warn_of_mappings
from ..steps.groups import Sessions, already_done, blocked, with_facts
from ..steps.packed_sessions import lead_of, mentioned_attachments, named_id
from ..steps.titles import with_parameters
from ..steps.undoing import Undoing
from .restore import reverse_addition

_UPDATE = "update"
_Moved = Callable[[str | None], str | None]


class _Member(Struct):
    """A packaged session without its content, so that only one package is in memory at a time."""

    package: Path
    id: str
    header: Header
    title: str
    size: int
    names: list[str]
    tags: list[str]
    present: Row | None = None  # the session of this id that the home has
    lead: Lead = "neither"  # which of the two went on, where the home's is the first


class _Importer:
    def __init__(self, request: Import) -> None:
        self._request = request
        self._tokens: dict[Path, str] = {}
        self.chosen: list[_Member] = []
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

    def packed(self, member: _Member) -> PackedSession:
        return next(session for session in self._load(member.package).all_sessions() if session.id == member.id)

    def _mapped(self, cwd: str | None) -> str | None:
        return mapped_cwd(cwd, self._request.map_cwd)

    def _content(self, file: PackedFile, moved: _Moved | None = None) -> bytes:
        data, moved = file.data(), moved or self._mapped
        if layout.log_version(file.path) is None:
            return data
        log, is_zstd = io.BytesIO(data), layout.is_zstd(file.path)
        header = read_header(log, is_zstd)
        if header is None or moved(header.cwd) == header.cwd:
            return data
        try:
            return b"".join(with_cwd(log, is_zstd, moved(header.cwd)))
        except (ValueError, OverLimit) as error:
            raise BadPackage(notice("importing.bad_header", path=file.path, cause=error)) from None

    def _write(self, member: _Member, cwd: str | None, present: Path | None, new: Path) -> None:
        for file in self.packed(member).files:
            moved = (lambda _: cwd) if cwd != self._mapped(member.header.cwd) else None
            fs.write_new(new / file.path, [self._content(file, moved)], file.mtime_ns())
        if present:
            swapping.copy_the_rest(present, new)

    def _place(self, member: _Member, cwd: str | None, batch: HomeBatch) -> IndexEdit:
        session = self.packed(member)
        return IndexEdit("place", member.id, batch.guards.index().place_for(cwd, session.pinned, session.archived))

    def stock(self, path: Path, batch: HomeBatch) -> None:
        """Attachments go in first. If the rest then fails they are mere orphans, so they are never taken back."""
        if path in self._stocked:
            return
        op, attachments = new_op(), self._load(path).dshdb.attachments
        if self._request.only:
            chosen = (self.packed(member) for member in self.chosen if member.package == path)
            attachments = mentioned_attachments(chosen, attachments)

        def store() -> None:
            for number, attachment in enumerate(attachments):
                _store(batch, attachment, batch.home / places.SCRATCH / op / str(number))

        if attachments:
            batch.operations.perform(op, "import", f"attachments:{path.name}", store)
        self._stocked.add(path)

    def add(self, item: Item, members: list[_Member], batch: HomeBatch) -> None:
        op, moves, edits = new_op(), [], []
        for member in members:
            batch.guards.listing.check_vacant(member.id, member.names)
        for member in members:
            self.stock(member.package, batch)
            cwd, name = self._mapped(member.header.cwd), layout.escape_id(member.id)
            moves.append(Move(f"{batch.mover.scratch(op)}/{name}", swapping.session_path(cwd, member.id)))
            self._write(member, cwd, None, batch.home / moves[-1].source)
            sync_tree(batch.home / moves[-1].source)
            edits.append(self._place(member, cwd, batch))
        batch.operations.add_sessions(op, "import", item, moves, edits, _tags_of(members))

    def propose_update(self, item: Item, head: _Member, members: list[_Member]) -> Proposal:
        """A session keeps the directory that it has here, and a new subagent follows its conversation there."""
        here = head.present["cwd"] if head.present else None
        mappings = [*self._request.map_cwd, *([(head.header.cwd, here)] if head.header.cwd and here else [])]
        directories = {m.id: m.present["cwd"] if m.present else mapped_cwd(m.header.cwd, mappings) for m in members}
        replacements = [
            swapping.Replacement(
                member.id,
                member.present,
                swapping.session_path(directories[member.id], member.id),
                partial(self._write, member, directories[member.id]),
                storages.cache_with_title_only,
            )
            for member in members
        ]

        def perform(batch: HomeBatch) -> None:
            new = [member for member in members if not member.present]
            swapping.check_can_swap(_UPDATE, replacements, batch)
            for member in new:
                batch.guards.listing.check_vacant(member.id, member.names)
            for member in members:
                self.stock(member.package, batch)
            edits = [self._place(member, directories[member.id], batch) for member in new]
            swapping.swap(_UPDATE, item, replacements, edits, _tags_of(new), batch)

        check = partial(swapping.check_can_swap, _UPDATE, replacements)
        return Proposal(item.saying(notice("importing.updates")), perform, check)


def _tags_of(members: list[_Member]) -> list[TagEdit]:
    return [TagEdit("tag", member.id, tag) for member in members for tag in member.tags]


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
    require_log_backend(home := source_home(connection, source))
    home = paths.on_disk(home)
    listing = Listing(home)
    listing.refresh()
    present = {
        row["session_id"].lower(): row
        for row in Sessions(connection).by_key.values()
        if (row["source"], row["state"]) == (source, "present")
    }
    packages = {path: importer.inspect(path) for path in dict.fromkeys(map(Path, request.files))}
    importer.chosen = _chosen([member for packaged, _ in packages.values() for member in packaged], request.only)
    taken, members, proposals = set(present), dict[str, _Member](), []
    for member in importer.chosen:
        if (row := present.get(member.id.lower())) and (request.update or request.skip_existing):
            member.present, member.lead = row, lead_of(home / row["path"], importer.packed(member))
        if request.update and member.id in members:
            raise Refused(notice("importing.twice", conversation=conversation(member.id, member.title)))
        if request.update and member.present:
            members[member.id] = member
        elif member.id.lower() in taken and request.skip_existing:
            proposals.append(_skipped(member, source))
        else:
            _check_addable(member, taken, listing)
            taken.add(member.id.lower())
            members[member.id] = member
    proposals += [_propose_group(importer, group, source) for group in _groups(members)]
    in_use = {key for proposal in proposals if proposal.perform for key in proposal.item.revisions}
    needed = {member.package for member in members.values() if member.id in in_use}
    for path, (_, attachments) in packages.items():
        lacking = [
            size
            for kind, digest, size in attachments
            if not (home / layout.object_path(layout.OBJECT_FOLDERS[kind][0], digest)).exists()
        ]
        if lacking and path not in needed and not request.only:
            item = Item(key=f"attachments:{_names(request).get(str(path), path)}", source=source, bytes=sum(lacking))
            item = item.of_kind("attachments")
            proposals.append(with_facts(Proposal(item, partial(importer.stock, path)), effect="lossless"))
    return list({proposal.item.key: proposal for proposal in proposals}.values())


def _chosen(members: list[_Member], keys: tuple[str, ...]) -> list[_Member]:
    """Those that the keys name, with the subagents below them. Without keys, all."""
    if not keys:
        return members
    ids = {named_id(key, {member.id: member.title for member in members}) for key in keys}
    while below := {m.id for m in members if m.header.is_subagent and m.header.parent_session in ids} - ids:
        ids |= below
    return [member for member in members if member.id in ids]


def _skipped(member: _Member, source: str) -> Proposal:
    """What the package has beyond the home's copy must not look as if it had arrived."""
    item = Item(key=key_prefix(source) + member.id, source=source, title=member.title)
    if member.lead == "both":
        return blocked(item, notice("importing.diverged", conversation=conversation(member.id, member.title)))
    if member.lead == "second":
        return blocked(item, notice("importing.newer"))
    return already_done(item, notice("importing.skipped"))


def _propose_group(importer: _Importer, group: list[_Member], source: str) -> Proposal:
    head, changing = group[0], [member for member in group if not member.present or member.lead == "second"]
    revisions = {m.id: change_token(m.package.stat()) + (m.present["revision"] if m.present else "") for m in changing}
    sizes: dict[str, Any] = {"subagents": len(group) - 1, "bytes": sum(member.size for member in changing)}
    item = Item(key=key_prefix(source) + head.id, source=source, title=head.title, revisions=revisions, **sizes)
    leads = {member.lead: conversation(member.id, member.title) for member in reversed(group) if member.present}
    if not leads:
        return Proposal(item, partial(importer.add, item, group))
    if "unknown" in leads:
        return blocked(item, notice("importing.not_comparable", conversation=leads["unknown"]))
    if "both" in leads or {"first", "second"} <= leads.keys():
        return blocked(item, notice("importing.diverged", conversation=conversation(head.id, head.title)))
    if not changing:
        return already_done(item, notice("importing.up_to_date"))
    return importer.propose_update(item, head, changing)


def _check_addable(member: _Member, existing: set[str], listing: Listing) -> None:
    named = conversation(member.id, member.title)
    if member.id.lower() in existing:
        raise Refused(notice("importing.exists", conversation=named, path=member.package))
    try:
        listing.check_encoding(member.names)
    except Blocked as obstacle:
        raise Refused(notice("importing.refused", conversation=named, path=member.package, cause=obstacle)) from None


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
    reverses={
        "import": Reverse(_reverse, lambda intent: "reversible" if intent.edits else "lossless"),
        _UPDATE: swapping.SWAP_BACK,
    },
    spell_out=_spell_out,
    remarks=_remarks,
    # What has arrived since the plan was made stops its own item only.
    asked_again=lambda request: msgspec.structs.replace(request, skip_existing=True),
    warns_of_faults=False,
)

"""The reverse of each kind of operation, or the reason why it has none. No reverse destroys anything."""

from collections.abc import Iterator
from functools import cached_property, partial
from pathlib import Path

import msgspec

from ...catalog.query import Row, rows
from ...catalog.settings import key_prefix
from ...dsh import disk, layout
from ...journal import places
from ...journal.records import Intent, Move, Renamed, TagEdit
from .. import attachments
from ..batch import HomeBatch, Proposal
from ..groups import Sessions, already_done, blocked
from ..guards import locked
from ..in_place import policy_text
from ..moves import is_behind_link
from ..operations import new_op
from ..plans import AlreadyDone, Blocked, Item, Pending
from ..requests import Disposal, FlagVerb
from . import flag, plugin, rename, restore, save_policy, tag, when_closed
from .delete import Deleter

_GONE = "it was removed for good, and cannot come back"
_OPPOSITES: dict[str, FlagVerb] = {"pin": "unpin", "unpin": "pin", "archive": "unarchive", "unarchive": "archive"}
_OBJECTS = """
    select attachment_id, kind, bytes, true as is_aside from set_aside where source = $source
    union all
    select attachment_id, kind, bytes, false from attachments where source = $source
"""


class Reversals:
    """For the operations of one home."""

    def __init__(self, sessions: Sessions, source: str, home: Path, reversed_ops: set[str]) -> None:
        self._sessions, self._source, self._home, self._reversed_ops = sessions, source, home, reversed_ops
        self._deleter = Deleter(sessions, Disposal(), [])

    def of(self, intent: Intent) -> Iterator[Proposal]:
        aside = [move for move in intent.moves if places.is_below(move.target, places.ASIDE_RESIDUE)]
        if intent.action == "delete":  # a side chat's directory goes along with its session
            yield from (self._residue(f"side_chat:{move.source}", move, 0) for move in aside)
        for proposal in self._proposals(intent, aside):
            if proposal.perform and intent.op in self._reversed_ops:
                yield already_done(proposal.item, "it has been undone before")
            elif proposal.perform:
                yield Proposal(proposal.item, partial(_perform, proposal, intent.op), proposal.check)
            else:
                yield proposal

    def _proposals(self, intent: Intent, aside: list[Move]) -> Iterator[Proposal]:
        item = Item(key=intent.key, source=self._source)
        match intent.action:
            case "delete" if intent.moves:
                yield from self._deleted(intent)
            case "restore" | "import" if intent.edits:
                yield self._added(intent)
            case "pin" | "unpin" | "archive" | "unarchive":
                yield self._flagged(intent)
            case "rename" if intent.renamed:
                yield self._renamed(intent.renamed)
            case "tag" | "untag":
                yield self._tagged(intent.tags[0])
            case "save-policy" if intent.policies:
                before, after = intent.policies
                proposal = save_policy.propose_text(self._home, self._source, before)
                is_as_saved = policy_text(self._home) in (before, after)
                yield proposal if is_as_saved else blocked(proposal.item, "it has been edited since")
            case "delete-when-closed" if intent.wish:
                yield self._wished(intent.wish.session_id)
            case "cancel-delete" | "drop-delete":
                yield already_done(item, "it stays, and no delete waits for it")
            case "install-plugin" | "remove-plugin":
                yield plugin.propose_reverse(self._home, self._source, intent)
            case "set-aside":
                yield self._attachment(item)
            case "gc-residue" if aside:
                yield self._residue(intent.key, aside[0], intent.bytes)
            case "compress" | "decompress":
                yield already_done(item, f"it stays {intent.action}ed; its text is as it was")
            case "import" | "put-back":  # attachments that came into the store, where they do no harm
                pass
            case _:
                yield blocked(item, _GONE)

    def _item(self, session_id: str) -> Item:
        return Item(key=key_prefix(self._source) + session_id, source=self._source)

    def _about(self, session_id: str, proposal: Proposal, what: str) -> Proposal:
        """An item is named by the session's id, which stays the same in and out of the trash."""
        item = msgspec.structs.replace(
            proposal.item, key=self._item(session_id).key, reason=proposal.item.reason or what
        )
        return Proposal(item, proposal.perform, proposal.check)

    def _find(self, session_id: str, state: str) -> Row | None:
        """Of several in the trash, the one that went there last."""
        found = [row for row in self._sessions.with_id(self._source, session_id) if row["state"] == state]
        return max(found, key=lambda row: row["session_key"], default=None)

    @cached_property
    def _backups(self) -> dict[str, list[Row]]:
        return restore.backups_by_key(self._sessions.connection)

    def _deleted(self, intent: Intent) -> Iterator[Proposal]:
        head, *subagents = (edit.session_id for edit in intent.edits)
        prefix, folders = key_prefix(self._source), (move.target.partition("/") for move in intent.moves)
        backup = next((f"{prefix}backup:{name}" for folder, _, name in folders if folder == layout.BACKUPS), "")
        entry = self._sessions.by_key.get(f"{prefix}trash:{intent.trashed[0].entry}") if intent.trashed else None
        if entry is None and self._find(head, "present"):
            yield already_done(self._item(head), "it is back already")
        elif entry := entry or self._find(head, "trashed"):
            yield self._about(head, restore.propose_trashed(self._sessions, entry["session_key"]), "restore")
            for subagent in subagents:
                if not (self._find(subagent, "trashed") or self._find(subagent, "present")):
                    yield blocked(self._item(subagent), _GONE)
        elif backup in self._backups:
            yield self._about(head, restore.propose_backup(backup, self._backups[backup]), "restore its backup")
        else:
            yield blocked(self._item(head), _GONE)

    def _added(self, intent: Intent) -> Proposal:
        head = intent.edits[0].session_id
        if (session := self._find(head, "present")) is None:
            return already_done(self._item(head), "it is no longer in sessions/")
        proposal = self._about(head, self._deleter.propose(session["session_key"]), "move to the trash")
        group = self._sessions.group(session["session_key"])
        if any(member["modified_ms"] is None or member["modified_ms"] > intent.at for member in group):
            return blocked(proposal.item, "it has been used since; `dshdb delete` takes it all the same")
        return proposal

    def _wished(self, session_id: str) -> Proposal:
        if (session := self._find(session_id, "present")) is None:
            return already_done(self._item(session_id), "no delete waits for it")
        waiting = when_closed.waiting_keys(self._sessions.connection)
        proposal = when_closed.propose_taking_back(self._sessions, session["session_key"], waiting)
        return self._about(session_id, proposal, "take the waiting delete back")

    def _flagged(self, intent: Intent) -> Proposal:
        edits = intent.edits or intent.host_edits
        edit, verb = edits[0], _OPPOSITES[intent.action]
        if (session := self._find(edit.session_id, "present")) is None:
            return blocked(self._item(edit.session_id), "it is no longer in sessions/")
        if verb == "archive" and session["is_pinned"] and len(edits) == 1:
            return blocked(self._item(edit.session_id), "it has been pinned since, and archiving would drop the pin")
        verbs: list[FlagVerb] = [verb, "pin"] if verb == "unarchive" and edit.place.pinned is not None else [verb]
        proposal = flag.propose_verbs(self._sessions, session["session_key"], *verbs)
        return self._about(edit.session_id, proposal, " and ".join(verbs))

    def _renamed(self, renamed: Renamed) -> Proposal:
        if (session := self._find(renamed.session_id, "present")) is None:
            return blocked(self._item(renamed.session_id), "it is no longer in sessions/")
        proposal = rename.propose_back(self._sessions, session["session_key"], renamed)
        return self._about(renamed.session_id, proposal, "give it its earlier title")

    def _tagged(self, edit: TagEdit) -> Proposal:
        found = (self._find(edit.session_id, state) for state in ("present", "trashed", "missing"))
        if (session := next(filter(None, found), None)) is None:
            return blocked(self._item(edit.session_id), "it no longer exists")
        opposite = TagEdit("untag" if edit.verb == "tag" else "tag", edit.session_id, edit.tag)
        proposal = tag.propose_edit(self._sessions, session["session_key"], opposite)
        return self._about(edit.session_id, proposal, f"{opposite.verb} {edit.tag}")

    @cached_property
    def _objects(self) -> dict[str, list[Row]]:
        return attachments.by_id(rows(self._sessions.connection, _OBJECTS, source=self._source))

    def _attachment(self, item: Item) -> Proposal:
        objects = self._objects.get(item.key, [])
        if aside := [row for row in objects if row["is_aside"]]:
            item = msgspec.structs.replace(item, bytes=sum(row["bytes"] for row in aside), reason="put back")
            return Proposal(item, lambda batch: attachments.put_back(batch, aside))
        return already_done(item, "it is back already") if objects else blocked(item, _GONE)

    def _residue(self, key: str, move: Move, size: int) -> Proposal:
        item = Item(key=key, source=self._source, bytes=size, reason="put back")
        if disk.exists(self._home / move.source):
            return already_done(item, "it is back already, or has been made anew")
        if not disk.exists(self._home / move.target):
            return blocked(item, _GONE)
        return Proposal(item, partial(_put_residue_back, key, move))


def _perform(proposal: Proposal, op: str, batch: HomeBatch) -> int | AlreadyDone | Pending | None:
    assert proposal.perform
    with batch.operations.undoing(op):
        return proposal.perform(batch)


def _put_residue_back(key: str, move: Move, batch: HomeBatch) -> None:
    folder = move.source.rpartition("/")[0]
    is_in_session = places.is_session_path(folder)
    if is_behind_link(batch.home, move.source):
        raise Blocked(f"{batch.home / move.source} is behind a link")
    if is_in_session and not batch.mover.path(folder).is_dir():  # a new directory there would stop its restore
        raise Blocked(f"{folder} is gone; restore its session first")
    op, emptied = new_op(), move.target.removesuffix(f"/{move.source}")
    with locked([batch.mover.path(folder)] if is_in_session else []):
        moves = [Move(move.target, move.source), *batch.mover.doomed(op, [emptied])]
        batch.operations.perform(op, "put-back", key, moves=moves)

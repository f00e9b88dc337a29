"""Takes groups out of `sessions/`: to the trash, or for good."""

from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from functools import cache, lru_cache, partial
from pathlib import Path
from typing import Any

import msgspec

from ...dsh import disk, layout
from ...dsh.folder import Folder
from ...dsh.workspace import IndexEdit, Place
from ...job import Job
from ...journal import places
from ...journal.order import Neighbours
from ...journal.records import Move, Trashed
from ...notices import Notice, conversation, notice
from ..disk.operations import new_op
from ..guards.checks import check_unlocked, locked
from ..plans import Blocked, Effect, Item, amount
from ..requests import Disposal
from .backups import write_backup
from .batch import HomeBatch, Proposal
from .groups import Sessions, blocked
from .purge_records import PurgeRecords


def effect_of(disposal: Disposal) -> Effect:
    return "destructive" if disposal.permanent and not disposal.backup else "reversible"


def title_of(disposal: Disposal, items: list[Item], to_trash: str = "plan.trash") -> Notice:
    title = notice("plan.destroy" if disposal.permanent else to_trash, what=amount(items))
    return notice("plan.with_backup", title=title) if disposal.backup else title


def remark_on(disposal: Disposal, items: list[Item], job: Job) -> None:
    if disposal.permanent and disposal.backup and any(not item.outcome for item in items):
        job.remark(notice("trash.backup_stays"))


class Deleter:
    def __init__(self, sessions: Sessions, disposal: Disposal, keys: list[str]) -> None:
        self._sessions, self.disposal = sessions, disposal
        self._purge_records = PurgeRecords(sessions, keys, disposal.collecting) if disposal.permanent else None
        self._stamp, self._neighbours = cache(_unused_stamp), lru_cache(maxsize=1)(Neighbours)
        named = (sessions.names.resolve(name) for name in disposal.ignore_schedules if sessions.names.matches(name))
        self._may_be_scheduled = {member["session_key"] for key in named for member in sessions.group(key)}

    def propose(self, key: str) -> Proposal:
        item = msgspec.structs.replace(self._sessions.item(key), effect=effect_of(self.disposal))
        if protection := self._sessions.protection_of(key):
            return blocked(item, protection)
        return Proposal(item, partial(self.delete, key), partial(self.check, key))

    def session_ids(self, key: str) -> list[str]:
        return [member["session_id"] for member in self._sessions.group(key)]

    def has_parent(self, key: str) -> bool:
        return bool(self._sessions.ancestors(key))

    def check(self, key: str, batch: HomeBatch) -> None:
        paths = self._locate(key, batch)
        check_unlocked(paths)
        self._check_idle(key, paths, batch)

    def check_apart_from_locks(self, key: str, batch: HomeBatch) -> None:
        self._check_idle(key, self._locate(key, batch), batch)
        self.check_unclaimed(key, batch)

    def delete(self, key: str, batch: HomeBatch, op: str | None = None, along: Sequence[Move] = ()) -> None:
        """`along` are further renames that must share the group's fate."""
        members, paths, op = self._sessions.group(key), self._locate(key, batch), op or new_op()
        with locked(paths):
            folders = self._check_idle(key, paths, batch)
            self.check_unclaimed(key, batch)
            sources = {member["session_id"]: batch.relative(path) for member, path in zip(members, paths, strict=False)}
            neighbours = self._neighbours(batch.guards.index(), batch.journal.state)
            index_places = {session_id: neighbours.place(session_id) for session_id in sources}
            tags = {member["session_id"]: self._sessions.tags[member["session_key"]] for member in members}
            backup = [write_backup(batch, op, folders, sources, index_places, tags)] if self.disposal.backup else []
            if self._purge_records:
                moves, facts = batch.mover.doomed(op, sources.values()), self._purge_records.of(key)
            else:
                moves, facts = self._to_trash(batch, sources, index_places)

            def check_again() -> None:
                # The host can pin despite our lock, and an old host writes without one.
                self.check_unclaimed(key, batch)
                for member, move in zip(members, moves, strict=True):
                    if Folder(batch.home / move.target).revision() != member["revision"]:
                        raise Blocked(
                            notice("guard.changed_while_moving", conversation=conversation(member["session_id"]))
                        )

            size = sum(member["bytes"] for member in members)
            batch.operations.perform(
                op, "delete", key, check_again, bytes=size, moves=[*backup, *moves, *along], **facts
            )

    def _locate(self, key: str, batch: HomeBatch) -> list[Path]:
        """The members' directories, then those of the sessions above the group, which are locked too."""
        sessions = (*self._sessions.group(key), *self._sessions.ancestors(key))
        return [batch.guards.listing.locate(session["session_id"]) for session in sessions]

    def _check_idle(self, key: str, paths: list[Path], batch: HomeBatch) -> list[Folder]:
        return [
            batch.guards.check_idle(member, path, member["session_key"] in self._may_be_scheduled)
            for member, path in zip(self._sessions.group(key), paths, strict=False)
        ]

    def check_unclaimed(self, key: str, batch: HomeBatch) -> None:
        ids = self.session_ids(key)
        batch.guards.check_unprotected(ids + [guardian["session_id"] for guardian in self._sessions.guardians(key)])
        batch.guards.listing.refresh()
        if batch.guards.listing.has_new_subagent(ids):
            raise Blocked(notice("change.new_subagent"))

    def _to_trash(
        self, batch: HomeBatch, sources: dict[str, str], index_places: dict[str, Place]
    ) -> tuple[list[Move], dict[str, Any]]:
        trash, moves, trashed = batch.mover.near(layout.SESSIONS, layout.TRASH), [], []
        for session_id, source in sources.items():
            entry = f"{self._stamp(batch.home)}-{places.trash_name(session_id)}"
            moves.append(Move(source, f"{trash}/{entry}"))
            trashed.append(Trashed(entry, source.split("/")[1], index_places[session_id]))
        return moves, {"trashed": trashed, "edits": [IndexEdit("forget", session_id) for session_id in sources]}


def _unused_stamp(home: Path) -> str:
    """A group is known by the stamp its entries share, so no two batches may share one."""
    entries = (entry for trash in places.both_places(layout.TRASH) for entry in disk.names_in(home / trash))
    used, moment = {entry.partition("-")[0] for entry in entries}, datetime.now(UTC)
    while (stamp := f"{moment:%Y%m%dT%H%M%SZ}") in used:
        moment += timedelta(seconds=1)
    return stamp

"""What the reverse of an operation works with."""

from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

from ...catalog.query import Row, rows
from ...catalog.settings import key_prefix
from ...journal.records import Intent
from ...notices import Notice, notice
from ..plans import Item
from ..requests import Disposal
from . import attachments
from .backups import backups_by_key
from .batch import Proposal
from .deleter import Deleter
from .groups import Sessions, already_done, blocked, with_facts, with_reason

GONE = notice("undo.gone")
_OBJECTS = """
    select attachment_id, kind, bytes, true as is_aside from set_aside where source = $source
    union all
    select attachment_id, kind, bytes, false from attachments where source = $source
"""


class Undoing:
    """For the operations of one home."""

    def __init__(self, sessions: Sessions, source: str, home: Path) -> None:
        self.sessions, self.source, self.home = sessions, source, home
        self.deleter = Deleter(sessions, Disposal(), [])

    def item(self, session_id: str) -> Item:
        """It is named by the session's id, which stays the same in and out of the trash."""
        return Item(key=key_prefix(self.source) + session_id, source=self.source)

    def item_of(self, intent: Intent) -> Item:
        return Item(key=intent.key, source=self.source)

    def about(self, session_id: str, proposal: Proposal, what: Notice) -> Proposal:
        return with_facts(with_reason(proposal, what), key=self.item(session_id).key)

    def find(self, session_id: str, state: str) -> Row | None:
        """Of several in the trash, the one that went there last."""
        found = [row for row in self.sessions.with_id(self.source, session_id) if row["state"] == state]
        return max(found, key=lambda row: row["session_key"], default=None)

    @cached_property
    def backups(self) -> dict[str, list[Row]]:
        return backups_by_key(self.sessions.connection)

    @cached_property
    def attachments(self) -> dict[str, list[Row]]:
        return attachments.by_id(rows(self.sessions.connection, _OBJECTS, source=self.source))


def cannot_come_back(undoing: Undoing, intent: Intent) -> Iterator[Proposal]:
    yield blocked(undoing.item_of(intent), GONE)


def leave_the_log(undoing: Undoing, intent: Intent) -> Iterator[Proposal]:
    yield already_done(undoing.item_of(intent), notice(f"undo.stays_{intent.action}ed"))

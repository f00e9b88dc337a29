"""The sessions that a plan works on, read from the catalog in one go."""

from collections import defaultdict
from datetime import UTC, datetime, timedelta
from functools import cached_property
from typing import Any

import msgspec
from duckdb import DuckDBPyConnection

from ...catalog.query import Names, Row, rows
from ...errors import DshdbError
from ...journal.tags import KEEP, find_tag
from ...notices import Notice, conversation, notice
from ..plans import Item, Outcome
from ..requests import Keyed
from .batch import Proposal

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_SESSIONS = """
    select
        * exclude (created_at, last_event_at, last_active_at, modified_at, trashed_at),
        epoch_ms(created_at) as created_ms, epoch_ms(last_active_at) as last_active_ms,
        epoch_ms(modified_at) as modified_ms
    from sessions
"""


def decided(key: str, outcome: Outcome, reason: Notice, **facts: Any) -> Proposal:
    return Proposal(Item(key=key, **facts).saying(reason, outcome=outcome))


def blocked(item: Item, reason: Notice) -> Proposal:
    return Proposal(item.saying(reason, outcome="blocked"))


def already_done(item: Item, reason: Notice) -> Proposal:
    return Proposal(item.saying(reason, outcome="already_done"))


def with_reason(proposal: Proposal, reason: Notice) -> Proposal:
    """The same proposal, which gives this reason unless it has one of its own."""
    return Proposal(proposal.item.saying(proposal.item.notice or reason), proposal.perform, proposal.check)


def with_facts(proposal: Proposal, **facts: Any) -> Proposal:
    """The same proposal, with some fields of its item replaced."""
    return Proposal(msgspec.structs.replace(proposal.item, **facts), proposal.perform, proposal.check)


class Sessions:
    def __init__(self, connection: DuckDBPyConnection) -> None:
        self.connection = connection
        self.by_key = {row["session_key"]: row for row in rows(connection, _SESSIONS)}
        self._members: defaultdict[str, list[Row]] = defaultdict(list)
        self._ancestors: defaultdict[str, list[Row]] = defaultdict(list)
        for head, member, distance in connection.execute("from _family order by distance, member_key").fetchall():
            self._members[head].append(self.by_key[member])
            if distance:
                self._ancestors[member].append(self.by_key[head])
        self._guardians: defaultdict[str, list[str]] = defaultdict(list)
        for guarded, guardian in connection.execute("from _guardians").fetchall():
            self._guardians[guarded].append(guardian)
        self.tags: defaultdict[str, list[str]] = defaultdict(list)
        for key, tag in connection.execute("select session_key, tag from tags order by all").fetchall():
            self.tags[key].append(tag)

    @cached_property
    def names(self) -> Names:
        return Names(self.connection)

    @cached_property
    def _by_id(self) -> dict[tuple[str, str], list[Row]]:
        found = defaultdict(list)
        for session in self.by_key.values():
            found[session["source"], session["session_id"]].append(session)
        return found

    def with_id(self, source: str, session_id: str) -> list[Row]:
        return self._by_id.get((source, session_id), [])

    def namesakes(self, key: str) -> list[Row]:
        """The other sessions of the same home with this one's id."""
        session = self.by_key[key]
        return [other for other in self.with_id(session["source"], session["session_id"]) if other is not session]

    def group(self, key: str) -> list[Row]:
        """The session first, then its subagents."""
        return self._members[key]

    def ancestors(self, key: str) -> list[Row]:
        return self._ancestors[key]

    def guardians(self, key: str) -> list[Row]:
        """The sessions outside a group whose pin protects it: those above it, and those that may be members."""
        members = [member["session_key"] for member in self.group(key)]
        possible = {guardian for member in members for guardian in self._guardians[member]} - set(members)
        return self.ancestors(key) + [self.by_key[guardian] for guardian in sorted(possible)]

    def protection_of(self, key: str) -> Notice | None:
        """Why a pin or the tag `keep` protects this group, if one does."""
        for session in (*self.group(key), *self.ancestors(key)):
            if mark := self._protecting_mark(session):
                return mark
        for session in self.guardians(key):
            if mark := self._protecting_mark(session):
                return notice("guard.possible_member", protection=mark)
        return None

    def _protecting_mark(self, session: Row) -> Notice | None:
        named = conversation(session["session_id"])
        if session["is_pinned"]:
            return notice("guard.pinned", conversation=named)
        is_tagged = find_tag(self.tags[session["session_key"]], KEEP)
        return notice("guard.tagged", conversation=named) if is_tagged else None

    def item(self, key: str, members: list[Row] | None = None) -> Item:
        members = members or self.group(key)
        head, used = members[0], [member["last_active_ms"] for member in members]
        return Item(
            key=key,
            source=head["source"],
            title=head["title"] or head["label"],
            subagents=len(members) - 1,
            bytes=sum(member["bytes"] for member in members),
            revisions={member["session_key"]: member["revision"] or "" for member in members},
            workspace=self.by_key[head["root_key"]]["workspace"],
            last_active_at=None if None in used else _EPOCH + timedelta(milliseconds=max(used)),
        )

    def item_without_files(self, key: str) -> Item:
        """For a change that leaves the session's files alone, and so holds however they change."""
        session = self.by_key[key]
        return Item(key=key, source=session["source"], title=session["title"] or session["label"])

    def resolve(self, request: Keyed, names: Names | None = None) -> tuple[list[str], list[Proposal]]:
        """The keys that were found, each once, and a failed item for every other name."""
        keys: dict[str, None] = {}
        failures = []
        for name in dict.fromkeys(request.keys):
            try:
                keys[(names or self.names).resolve(name, request.whole_keys)] = None
            except DshdbError as error:
                failures.append(decided(name, "failed", self._with_title(name, error.notice)))
        return list(keys), failures

    def _with_title(self, name: str, refusal: Notice) -> Notice:
        """A key from a list that is out of date may belong to a session that is now elsewhere, as in the trash."""
        known = (row for row in self.by_key.values() if name in (row["session_key"], row["session_id"]))
        title = next((row["title"] for row in known), None)
        return Notice(refusal.code, refusal.params | {"name": conversation(repr(name), title)}) if title else refusal

    def outermost(self, keys: list[str]) -> list[str]:
        """Without the subagents that go with another of these keys anyway."""
        named = set(keys)
        return [key for key in keys if not any(above["session_key"] in named for above in self.ancestors(key))]

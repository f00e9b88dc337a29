"""The records of dshdb's journal, and what they add up to. The executor writes them.

No record holds a title or any other conversation text, so a purge leaves nothing to erase here.
"""

import zlib
from pathlib import Path
from typing import Literal

import msgspec
from msgspec import Raw, Struct

from ..errors import DshdbError
from . import disk, layout, paths
from .workspace import IndexEdit, Place

VERSION = 1
WRITING_INDEX = "index"  # the action that replaces workspace.json, which is bookkeeping and not part of the history


class Fact(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    pass


class Move(Fact, frozen=True, array_like=True):
    """A rename, between paths relative to the home."""

    source: str
    target: str


class Trashed(Fact, frozen=True):
    entry: str
    project_dir: str
    place: Place


class PurgedCall(Fact, frozen=True, array_like=True, omit_defaults=False):
    time: int | None
    turn: int | None
    step: int | None
    purpose: str
    provider: str | None
    model: str | None
    input_tokens: int | None
    output_tokens: int | None
    cache_read_tokens: int | None
    cache_write_tokens: int | None
    reasoning_tokens: int | None
    total_tokens: int | None


class Purged(Fact, frozen=True):
    session_id: str
    created_at: int | None
    root_id: str
    workspace_key: str | None
    workspace: str | None
    calls: list[PurgedCall]


class Sweep(Fact, frozen=True):
    """The attachments to look at once a purge is over, and the options it was given."""

    digests: list[str]
    grace_seconds: float
    files: bool
    linked_store: bool
    outputs: list[str] = []  # files of long output that the sessions cited, below the temporary directory


class Record(Fact, frozen=True, tag_field="type", tag=str.lower):
    pass


class Start(Record, frozen=True):
    version: int


class Intent(Record, frozen=True):
    """What one operation is about to do. Its edits and facts count once it commits."""

    op: str
    at: int
    action: str
    key: str
    bytes: int = 0
    moves: list[Move] = []
    edits: list[IndexEdit] = []
    trashed: list[Trashed] = []
    purged: list[Purged] = []
    sweep: Sweep | None = None
    ignored_holders: list[str] = []


class Commit(Record, frozen=True):
    """The point of no return, written before anything is unlinked."""

    op: str


class End(Record, frozen=True):
    op: str
    outcome: Literal["done", "undone"]


class Indexed(Record, frozen=True):
    """Every index edit committed so far has reached the host's files."""


class Swept(Record, frozen=True):
    """Every purge so far has had its attachments and spill files looked at."""


AnyRecord = Start | Intent | Commit | End | Indexed | Swept


class _Line(Struct):
    crc: int
    record: Raw


def encode_record(record: AnyRecord) -> bytes:
    body = msgspec.json.encode(record)
    return msgspec.json.encode(_Line(zlib.crc32(body), Raw(body))) + b"\n"


class JournalState:
    """The fold of all records."""

    def __init__(self) -> None:
        self.intents: dict[str, Intent] = {}
        self.outcomes: dict[str, str] = {}
        self.unfinished: dict[str, Intent] = {}
        self.committed: dict[str, Intent] = {}
        self.pending_edits: list[IndexEdit] = []
        self.unswept: list[Intent] = []
        self.trashed: dict[str, Trashed] = {}
        self.moved_by: dict[str, Intent] = {}
        self.size = 0

    def add(self, record: AnyRecord) -> None:
        match record:
            case Intent():
                self.intents[record.op] = self.unfinished[record.op] = record
            case Commit():
                self._commit(self.unfinished[record.op])
            case End():
                intent = self.unfinished.pop(record.op)
                self.outcomes[record.op] = record.outcome
                if record.outcome == "done" and record.op not in self.committed:
                    self._commit(intent)
            case Indexed():
                self.pending_edits = []
            case Swept():
                self.unswept = []

    def session_names(self) -> set[str]:
        """The ids and trash entries of every session that dshdb removed."""
        names = {f"trash:{entry}" for entry in self.trashed}
        for intent in self.committed.values():
            names.update(edit.session_id for edit in intent.edits)
            if intent.action == "purge":  # perhaps of what another program put in the trash
                names.update(f"trash:{move.source.rpartition('/')[2]}" for move in intent.moves)
        return names

    def origin_of(self, path: str) -> str | None:
        """Where the directory or file that dshdb moved to `path` was before."""
        moves = self.moved_by[path].moves if path in self.moved_by else []
        return next((move.source for move in moves if move.target == path), None)

    def _commit(self, intent: Intent) -> None:
        self.committed[intent.op] = intent
        self.pending_edits += intent.edits
        self.trashed.update((trashed.entry, trashed) for trashed in intent.trashed)
        self.moved_by.update((move.target, intent) for move in intent.moves)
        if intent.sweep:
            self.unswept.append(intent)


def read_journal(home: Path) -> JournalState:
    """A last record without its newline was never relied on, so it is left out. Other damage raises."""
    path, state = Path(paths.for_people(home), layout.JOURNAL), JournalState()
    *lines, _ = (disk.content_of(path) or b"").split(b"\n")
    decode_line, decode_record = msgspec.json.Decoder(_Line).decode, msgspec.json.Decoder(AnyRecord).decode
    for number, text in enumerate(lines, 1):
        try:
            line = decode_line(text)
            record = decode_record(line.record)
            if zlib.crc32(line.record) != line.crc or isinstance(record, Start) != (number == 1):
                raise ValueError
            state.add(record)
        except (msgspec.DecodeError, ValueError, KeyError, RecursionError):
            raise DshdbError(
                f"the journal {path} is damaged at line {number}. Restore it from a backup, or rename it to start "
                "a new one: the trash stays restorable, but purged token counts and pending index edits are lost, "
                f"and anything in {path.with_name('doomed')} must be moved back by hand."
            ) from None
        if isinstance(record, Start) and record.version > VERSION:
            raise DshdbError(f"the journal {path} has format {record.version}, from a newer dshdb. Upgrade dshdb.")
        state.size += len(text) + 1
    return state

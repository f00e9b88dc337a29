"""Reads the journal, and adds its records up."""

import zlib
from pathlib import Path

import msgspec

from ..dsh import disk, paths
from ..dsh.workspace import IndexEdit, Place
from ..errors import Refused
from ..notices import notice
from . import places
from .host_edits import without_overruled
from .records import (
    VERSION,
    WISHING,
    AnyRecord,
    Commit,
    End,
    Indexed,
    Intent,
    Line,
    Start,
    Swept,
    TagEdit,
    Tagged,
    Trashed,
)

_LINES, _RECORDS = msgspec.json.Decoder(Line), msgspec.json.Decoder(AnyRecord)


class JournalState:
    """What the records so far add up to."""

    def __init__(self) -> None:
        self.intents: dict[str, Intent] = {}
        self.outcomes: dict[str, str] = {}
        self.unfinished: dict[str, Intent] = {}
        self.committed: dict[str, Intent] = {}
        self.pending_edits: list[IndexEdit] = []
        self.pending_tags: list[TagEdit] = []
        self.wishes: dict[str, Intent] = {}  # those still open, by session id
        self.unswept: list[Intent] = []
        self.trashed: dict[str, Trashed] = {}
        self.last_places: dict[str, Place] = {}  # of each session that went to the trash, by its id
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
            case Tagged():
                self.pending_tags = []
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
        self.pending_edits = without_overruled(self.pending_edits, intent.host_edits)
        self.pending_edits += intent.edits
        self.pending_tags += intent.tags
        self.trashed.update((trashed.entry, trashed) for trashed in intent.trashed)
        for edit, trashed in zip(intent.edits, intent.trashed, strict=False):
            self.last_places[edit.session_id] = trashed.place
        self.moved_by.update((move.target, intent) for move in intent.moves)
        for edit in intent.edits if intent.action == "delete" else ():
            self.wishes.pop(edit.session_id, None)
        if intent.wish and intent.action == WISHING:
            self.wishes[intent.wish.session_id] = intent
        elif intent.wish:
            self.wishes.pop(intent.wish.session_id, None)
        if intent.sweep:
            self.unswept.append(intent)


def read_journal(home: Path) -> JournalState:
    """A last record without its newline was never relied on, so it is left out. Other damage raises."""
    path, state = Path(paths.for_people(home), places.JOURNAL), JournalState()
    *lines, _ = (disk.content_of(path) or b"").split(b"\n")
    for number, text in enumerate(lines, 1):
        try:
            line = _LINES.decode(text)
            if zlib.crc32(line.record) != line.crc:
                raise ValueError
            record = _whole_record(line.record, path)
            if isinstance(record, Start) != (number == 1):
                raise ValueError
            state.add(record)
        except (msgspec.DecodeError, ValueError, KeyError, RecursionError):
            raise Refused(notice("journal.damaged", path=path, line=number, doomed=path.with_name("doomed"))) from None
        if isinstance(record, Start) and record.version > VERSION:
            raise Refused(notice("journal.newer_format", path=path, version=record.version))
        state.size += len(text) + 1
    return state


def _whole_record(body: msgspec.Raw, path: Path) -> AnyRecord:
    """Its checksum holds, so a field or a type that is unknown here is no damage, and the journal must be kept."""
    try:
        record: AnyRecord = _RECORDS.decode(body)
    except msgspec.ValidationError as error:
        raise Refused(notice("journal.newer_record", path=path, detail=error)) from None
    return record

"""The records of dshdb's journal. The executor writes them.

No record holds a title or any other conversation text, so a purge leaves nothing to erase here.
"""

import zlib
from typing import Literal

import msgspec
from msgspec import Raw, Struct

from ..dsh.workspace import IndexEdit, Place

VERSION = 1
WRITING_INDEX = "index"  # the action that replaces workspace.json, which is bookkeeping and not part of the history
WISHING = "delete-when-closed"

# `undo` takes a reversible change back. It cannot do that for the other two, but only a destructive one loses anything.
Effect = Literal["reversible", "lossless", "destructive"]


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


class TagEdit(Fact, frozen=True, array_like=True):
    verb: Literal["tag", "untag"]
    session_id: str
    tag: str


class PendingDelete(Fact, frozen=True):
    """To move a conversation to the trash once the host lets go of it, unless it gets a new prompt first."""

    session_id: str
    activity: int | None  # its members' times of last use, added up, so that a change in any one shows
    backup: bool = False
    prompts: int | None = None  # how many it has been given. Earlier releases noted only `activity`, which then decides
    may_release: bool = False  # the host may be asked to close it, once it is idle


class Renamed(Fact, frozen=True):
    session_id: str
    earlier_titles: int  # how many the log held before


class Rewrite(Fact, frozen=True):
    """A log that is replaced. Its original is kept at `places.original_path`."""

    session_id: str
    log: str  # the file's name
    before: str  # its SHA-256
    after: str


class Swap(Fact, frozen=True):
    """A session whose whole directory is exchanged. The old one is kept at `places.original_path`."""

    session_id: str
    path: str | None  # where it was; None if it is new
    before: str | None  # a SHA-256 of the directory's files
    after: str | None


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
    cwd: str | None = None  # of the group's head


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
    tags: list[TagEdit] = []
    policies: tuple[str | None, str | None] | None = None  # the text of the policy before and after
    wish: PendingDelete | None = None  # made by the action `delete-when-closed`, and ended by any other
    host_rows: tuple[str | None, str | None] | None = None  # dshdb's row in the host's configuration, likewise
    run: str | None = None  # shared by all the operations of one command
    undoes: str | None = None  # the operation that this one reverses
    host_edits: list[IndexEdit] = []  # the host makes these, so they never wait
    renamed: Renamed | None = None
    effect: Effect | None = None  # of the plan's item that it carries out
    rewrites: list[Rewrite] = []
    swaps: list[Swap] = []


class Commit(Record, frozen=True):
    """The point of no return, written before anything is unlinked."""

    op: str


class End(Record, frozen=True):
    op: str
    outcome: Literal["done", "undone"]


class Indexed(Record, frozen=True):
    """Every index edit committed so far has reached the host's files."""


class Tagged(Record, frozen=True):
    """Every tag edit committed so far has reached the file of tags."""


class Swept(Record, frozen=True):
    """Every purge so far has had its attachments and spill files looked at."""


AnyRecord = Start | Intent | Commit | End | Indexed | Tagged | Swept


class Line(Struct):
    crc: int
    record: Raw


def encode_record(record: AnyRecord) -> bytes:
    body = msgspec.json.encode(record)
    return msgspec.json.encode(Line(zlib.crc32(body), Raw(body))) + b"\n"

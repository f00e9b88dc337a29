"""Plans and results, as data."""

import os
from collections.abc import Sequence
from datetime import datetime
from pathlib import Path
from typing import Any, Literal

import msgspec
from msgspec import Struct

from .. import user_files
from ..errors import BadInput, describe
from ..journal.records import Effect as Effect
from ..notices import Notice, NoticeError, conversation, notice
from ..units import format_size
from . import labels
from .requests import AnyRequest, Import

VERSION = 1
IN_USE = "change.in_use"  # the code by which front ends know that a delete could wait for the host
STILL_WORKING = "release.busy"  # and that it could wait for the work to end
Outcome = Literal["done", "already_done", "blocked", "failed", "pending"]
Step = Literal["purge", "trash", "set_aside", "compress", "remove"]


def english(said: Notice | None) -> str | None:
    return None if said is None else str(said)


class Item(Struct, frozen=True, kw_only=True, omit_defaults=True, forbid_unknown_fields=True):
    """One unit of change. With an `outcome` it is already decided, and nothing will be done."""

    key: str
    source: str = "local"
    title: str | None = None
    subagents: int = 0
    bytes: int = 0
    revisions: dict[str, str] = {}  # of everything it touches, by key
    outcome: Outcome | None = None
    reason: str | None = None
    workspace: str | None = None
    last_active_at: datetime | None = None
    step: Step | None = None  # in a clean-up
    effect: Effect | None = None  # None only in a plan that an earlier release saved
    notice: Notice | None = None  # the reason, as a code
    kind: str = "conversation"
    title_notice: Notice | None = None  # for what has no title of its own

    def of_kind(self, kind: str, title: Notice | None = None) -> "Item":
        """For what is no conversation, and so has no title of its own."""
        title = title or labels.kind(kind)
        return msgspec.structs.replace(self, kind=kind, title=str(title), title_notice=title)

    def saying(self, said: Notice | None, **facts: Any) -> "Item":
        """The same item with this reason."""
        return msgspec.structs.replace(self, reason=english(said), notice=said, **facts)

    @property
    def is_reversible(self) -> bool:
        """Whether an undo could take it back, until the trash is emptied."""
        return self.effect == "reversible"


class _Versioned(Struct):
    version: int


class Plan(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """A claim about what may be done. It holds no path to act on, and is checked again when applied."""

    version: int = VERSION
    home: str
    request: AnyRequest
    items: list[Item]

    def save(self, path: str | os.PathLike[str]) -> None:
        from ..sync.store.earlier_output import PLAN
        from ..sync.store.outputs import check_output

        check_output(
            path, Path(self.home), None, self.request.files if isinstance(self.request, Import) else (), kind=PLAN
        )
        with user_files.replacing(path, is_private=True) as file:
            file.write(msgspec.json.format(msgspec.json.encode(self), indent=2) + b"\n")

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> "Plan":
        try:
            text = user_files.read_text(Path(path), notice("plan.file", path=path), user_files.LIST_LIMIT)
            if (version := msgspec.json.decode(text, type=_Versioned).version) != VERSION:
                raise BadInput(notice("plan.newer", path=path, version=version, known=VERSION))
            plan = msgspec.json.decode(text, type=cls)
        except (msgspec.DecodeError, RecursionError) as error:
            raise BadInput(notice("plan.invalid", path=path, detail=error)) from None
        return msgspec.structs.replace(plan, items=list(map(_with_notice, plan.items)))


def _with_notice(item: Item) -> Item:
    """Earlier releases saved only the English reason."""
    return item.saying(notice("plan.earlier_reason", text=item.reason)) if item.reason and not item.notice else item


class Result(Struct, frozen=True):
    key: str
    outcome: Outcome
    reason: str | None = None
    bytes: int = 0
    notice: Notice | None = None  # the reason, as a code

    @classmethod
    def of(cls, key: str, outcome: Outcome, said: Notice | None, size: int = 0) -> "Result":
        return cls(key, outcome, english(said), size, said)


def amount(items: Sequence[Item | Result]) -> Notice:
    if size := sum(item.bytes for item in items):
        return notice("plan.items_with_size", count=len(items), size=format_size(size))
    return notice("plan.items", count=len(items))


def cause(error: OSError | NoticeError) -> Notice:
    return describe(error) if isinstance(error, OSError) else error.notice


def about(result: Result) -> Notice:
    """A result as a warning, where it has no row of its own."""
    return notice("change.about", conversation=conversation(result.key), reason=result.notice)


class Blocked(NoticeError):
    """A guard said no, and nothing changed."""


class InUse(Blocked):
    """A host holds a session's lock."""


class StillWorking(InUse):
    """The host would lose work if it closed the session now."""

    def __init__(self, said: Notice, queued_prompts: int) -> None:
        super().__init__(said)
        self.queued_prompts = queued_prompts


class Pending(Struct, frozen=True):
    """What an action returns if it has only noted what is to be done."""

    notice: Notice


class AlreadyDone(Struct, frozen=True):
    """What an action returns if there turned out to be nothing to do."""

    notice: Notice


class BadWrite(NoticeError, OSError):
    """What was written is not what was meant, so the item fails as it would on any fault of the disk."""


class Interrupted(KeyboardInterrupt):
    """Ctrl-C stopped a plan between two items."""

    def __init__(self, results: list[Result]) -> None:
        self.results = results

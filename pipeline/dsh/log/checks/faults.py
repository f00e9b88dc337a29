"""What a check finds."""

from typing import Any

from msgspec import Struct

from ....notices import Notice, notice

Event = dict[str, Any]

NEWER_HOST = "newer_host"


class Fault(Struct):
    """The first fault of one kind in a log, and how many there are."""

    kind: str
    why: Notice
    seq: int | None = None
    count: int = 1

    @property
    def is_note(self) -> bool:
        """Nothing is wrong with such a log, and nothing may rewrite it."""
        return self.kind == NEWER_HOST


class Faults:
    def __init__(self) -> None:
        self.by_kind: dict[str, Fault] = {}

    def add(self, kind: str, why: Notice, seq: int | None = None) -> None:
        if kind in self.by_kind:
            self.by_kind[kind].count += 1
        else:
            self.by_kind[kind] = Fault(kind, why, seq)

    def add_in(self, event: Event, kind: str, **details: str) -> None:
        """A fault of one event, worded by the notice that is named after its kind."""
        seq = event.get("seq", event.get("seq0"))
        details = {"type": event["type"], **details}
        # What a log holds can be of any length.
        shortened = {name: value[:80] for name, value in details.items()}
        number = "?" if seq is None else str(seq)[:20]
        self.add(kind, notice(f"fault.{kind}", seq=number, **shortened), seq if type(seq) is int else None)

"""One line of a log, as the repairs see it."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

Json = dict[str, Any]

PACKED = {"text-chunks": "texts", "reasoning-chunks": "texts", "tool-call-chunks": "args"}
MESSAGES = ("user/message", "assistant/message", "tool/result", "system/message", "developer/message")


@dataclass(eq=False)
class Row:
    event: Json
    seq: int | None = None  # as the damaged log has it; None for a row that the repair adds
    follows_loss: bool = False  # events are missing just before it
    starts_branch: bool = False  # another writer's events begin or go on here
    is_a_plugins: bool = False  # its data mean nothing to us, whatever their names
    is_dropped: bool = False
    cites: "Row | None" = None  # in place of its `sourceEventSeqs`, where either row is an added one
    new_seq: int | None = None

    @property
    def type(self) -> str:
        return str(self.event["type"])

    @property
    def data(self) -> Json:
        data = self.event.get("data")
        return data if isinstance(data, dict) else {}

    @property
    def time(self) -> Any:
        return self.event.get("time", self.event.get("time0"))

    @property
    def size(self) -> int:
        """How many events it stands for. Format 0 packs a run of streamed pieces into one row."""
        return len(self.data[PACKED[self.type]]) if self.type in PACKED else 1

    @property
    def is_streamed(self) -> bool:
        return self.type in PACKED or self.type == "assistant/chunk"

    @property
    def message(self) -> Json:
        """Empty for an event that is no message."""
        if self.type == "user/message":
            return self.data
        message = self.data.get("message") if self.type in MESSAGES else None
        return message if isinstance(message, dict) else {}

    @property
    def replaces(self) -> bool:
        return isinstance(self.event.get("surfaceOp"), dict)

    @property
    def is_crash_result(self) -> bool:
        """The result that a host writes for a call that it found unanswered."""
        return self.type == "tool/result" and str(self.message.get("id")).startswith("interrupted-tool-result-")

    def cited(self) -> Iterator[int]:
        return each_seq(self.event.get("sourceEventSeqs", []))


def added(kind: str, time: int, data: Json, **envelope: Any) -> Row:
    return Row({"type": kind, "seq": None, "time": time, "data": data, **envelope})


def each_seq(entries: list[Any]) -> Iterator[int]:
    """An entry is one number, or the first and last of a range."""
    for entry in entries:
        yield from range(entry[0], entry[1] + 1) if isinstance(entry, list) else (entry,)


def blocks_in(content: Any) -> Iterator[Json]:
    """With those inside a tool's result, where formats before 4 keep its output."""
    for block in content if isinstance(content, list) else ():
        if isinstance(block, dict):
            yield block
            yield from blocks_in(block.get("content"))

"""Checks that each event which cites others cites the right ones."""

from bisect import bisect_left
from typing import Any

from .faults import Event


class BadReference(Exception):
    pass


def _require(holds: object) -> None:
    if not holds:
        raise BadReference


def _cited(event: Event) -> list[range]:
    """Runs of seqs may be logged as pairs, and can be too long to spell out."""
    pairs = (entry if type(entry) is list else (entry, entry) for entry in event.get("sourceEventSeqs", ()))
    return sorted((range(first, last + 1) for first, last in pairs), key=lambda run: run.start)


def _is_among(seq: int, runs: list[range]) -> bool:
    at = bisect_left(runs, seq + 1, key=lambda run: run.start)
    return at > 0 and seq in runs[at - 1]


class References:
    """Keeps the surface, which is the history that the model sees, as a list of seqs."""

    def __init__(self, version: int) -> None:
        self._version = version
        self._surface: list[int] = []
        self._system_head: int | None = None
        self._prompts: set[int] = set()
        self._request_headers: set[int] = set()

    def is_on_surface(self, seq: int) -> bool:
        at = bisect_left(self._surface, seq)  # replacements can disturb the order, so a miss is looked for again
        return self._surface[at : at + 1] == [seq] or seq in self._surface

    def place_message(self, event: Event) -> None:
        seq, operation, is_system = event["seq"], event["surfaceOp"], event["type"] == "system/message"
        cited = _cited(event)
        _require(all(run and run.start >= 0 and run.stop <= seq for run in cited))
        if event["type"] == "user/message" and event["data"]["source"]["kind"] == "user":
            self._prompts.add(seq)
        if "headerSeq" in event["data"] and event["type"] == "developer/message":
            _require(event["data"]["headerSeq"] in self._request_headers)
        _require(not (is_system and self._surface and self._system_head is None))
        if operation == "append":
            if is_system and not self._surface:
                self._system_head = seq
            self._surface.append(seq)
            return
        first, last = ("startSeq", "endSeq") if self._version >= 3 else ("start", "end")
        span = self._span(operation[first], operation[last])
        hidden = self._surface[span]
        _require(all(_is_among(each, cited) for each in hidden))
        if self._system_head in hidden:
            _require(is_system and len(hidden) == 1)
            self._system_head = seq
        self._surface[span] = [seq]

    def note_request_header(self, event: Event) -> None:
        self._request_headers.add(event["seq"])

    def check_shadowed(self, event: Event) -> None:
        data = event["data"]
        hidden = self._surface[self._span(data["shadowedRange"]["start"], data["shadowedRange"]["end"])]
        _require(hidden == data["shadowedSeqs"] and self._system_head not in hidden)

    def check_title(self, event: Event) -> None:
        seqs = event["data"]["messageSeqs"]
        is_users = event["type"] == "session/title" and event["data"]["source"]["kind"] == "user"
        _require(is_users == (not seqs) and self._prompts.issuperset(seqs))

    def check_earlier(self, event: Event, cited: Any) -> None:
        _require(cited < event["seq"])

    def _span(self, first: int, last: int) -> slice:
        try:
            start = self._surface.index(first)
            return slice(start, self._surface.index(last, start) + 1)
        except ValueError:
            raise BadReference from None

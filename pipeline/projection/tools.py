"""Joins tool results to their calls."""

from typing import Any

import msgspec
from msgspec import Raw, Struct

from ..dsh import events
from ..dsh.shell import SHELL_TOOLS, exit_code
from .content import text_of
from .rows import ToolCallRow

_check_json = msgspec.json.Decoder(Raw).decode


def logged_arguments(arguments: Any) -> tuple[str | None, bool]:
    """The arguments as text, and whether that is JSON. DuckDB's own test lets trailing commas pass."""
    if not isinstance(arguments, str):
        return (None, False) if arguments is None else (msgspec.json.encode(arguments).decode(), True)
    try:
        _check_json(arguments)
    except (msgspec.DecodeError, RecursionError):
        return arguments, False
    return arguments, True


def finish(call: ToolCallRow, time: int | None, result: events.Result, parts: list[events.Part], failed: bool) -> None:
    call.result, call.error_code = text_of(parts), events.error_code(result.error)
    if result.meta:
        call.meta = result.meta
    if call.error_code == "TOOL_OUTCOME_UNKNOWN":  # the host's stand-in for a result it never got
        call.status = "unfinished"
        return
    call.status, call.finished_at = "error" if failed else "ok", time
    if not failed and call.name in SHELL_TOOLS:
        call.exit_code = exit_code(memoryview(call.result))


class OpenCalls(Struct):
    """Calls without a result yet. Providers reuse ids, so one id can have several."""

    by_id: dict[str, list[ToolCallRow]] = {}

    def add(self, call: ToolCallRow) -> None:
        self.by_id.setdefault(call.call_id, []).append(call)

    def latest(self, call_id: str) -> ToolCallRow | None:
        return self.by_id[call_id][-1] if call_id in self.by_id else None

    def all(self) -> list[ToolCallRow]:
        return [call for calls in self.by_id.values() for call in calls]

    def take(self, call_id: str | None, at: events.Step, source_seqs: Any = None) -> ToolCallRow | None:
        """The earliest open call of that turn and step with that id; without an id, the call the result cites."""
        calls = self.by_id.get(call_id, []) if call_id else [call for call in self.all() if source_seqs == [call.seq]]
        for call in calls:
            if at.turn is None or (call.turn == at.turn and call.step == at.step):
                siblings = self.by_id.pop(call.call_id)
                if len(siblings) > 1:
                    self.by_id[call.call_id] = [other for other in siblings if other is not call]
                return call
        return None

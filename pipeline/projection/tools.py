"""Joins tool results to their calls."""

from collections import OrderedDict
from typing import Any

import msgspec
from msgspec import Raw, Struct

from ..dsh.log import events
from ..dsh.log.shell import SHELL_TOOLS, exit_code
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


def finish(call: ToolCallRow, time: int | None, result: events.Result, text: Raw, failed: bool) -> None:
    call.result, call.error_code = text, events.error_code(result.error)
    call.text_bytes = len(call.arguments or "") + len(text)
    if result.meta:
        call.meta = result.meta
    if call.error_code == "TOOL_OUTCOME_UNKNOWN":  # the host's stand-in for a result it never got
        call.status = "unfinished"
        return
    call.status, call.finished_at = "error" if failed else "ok", time
    if not failed and call.name in SHELL_TOOLS:
        call.exit_code = exit_code(memoryview(call.result))


def _cited_seq(source_seqs: Any) -> int | None:
    match source_seqs:
        case [int(seq)]:
            return seq
    return None


# A call's id or seq, alone or with its turn and step. An id is a string and a seq is not, so they cannot clash.
_Key = tuple[object, ...]
# The numbers of the calls under each key, earliest first. A plain dict gets slow when emptied from its front.
_Index = dict[_Key, OrderedDict[int, None]]
_FEW = 16


def _keys(call: ToolCallRow) -> tuple[_Key, ...]:
    """Every way in which a result can name this call."""
    return (call.call_id,), (call.call_id, call.turn, call.step), (call.seq,), (call.seq, call.turn, call.step)


def _is_named(call: ToolCallRow, key: _Key) -> bool:
    """Whether the key is among its `_keys`, without making them all."""
    return key[0] in (call.call_id, call.seq) and (len(key) == 1 or (key[1] == call.turn and key[2] == call.step))


class OpenCalls(Struct, dict=True, forbid_unknown_fields=True):
    """Calls without a result yet, numbered as they came. Providers reuse ids, so one id can have several.

    There are seldom more than a few, and looking through those is quickest. Beyond that, an index is kept.
    """

    by_number: dict[int, ToolCallRow] = {}
    next_number: int = 0

    def __post_init__(self) -> None:
        self._index: _Index | None = None

    def add(self, call: ToolCallRow) -> None:
        self.by_number[self.next_number] = call
        if self._index is not None:
            self._enter(self._index, self.next_number)
        self.next_number += 1

    def latest(self, call_id: str) -> ToolCallRow | None:
        numbers = self._numbers((call_id,))
        return self.by_number[next(reversed(numbers))] if numbers else None

    def all(self) -> list[ToolCallRow]:
        return list(self.by_number.values())

    def take(self, call_id: str | None, at: events.Step, source_seqs: Any = None) -> ToolCallRow | None:
        """The earliest open call of that turn and step with that id; without an id, the call the result cites."""
        name = call_id or _cited_seq(source_seqs)
        numbers = self._numbers((name,) if at.turn is None else (name, at.turn, at.step))
        if name is None or not numbers:
            return None
        number = next(iter(numbers))
        call = self.by_number.pop(number)
        if self._index is not None:
            for key in _keys(call):
                del self._index[key][number]
                if not self._index[key]:
                    del self._index[key]
        return call

    def _numbers(self, key: _Key) -> list[int] | OrderedDict[int, None]:
        if self._index is None:
            if len(self.by_number) <= _FEW:
                return [number for number, call in self.by_number.items() if _is_named(call, key)]
            self._index = {}
            for number in self.by_number:
                self._enter(self._index, number)
        return self._index.get(key, [])

    def _enter(self, index: _Index, number: int) -> None:
        for key in _keys(self.by_number[number]):
            index.setdefault(key, OrderedDict())[number] = None

"""Checks that turns, steps, tool calls, retries, commands and compactions open and close in order."""

from collections.abc import Callable
from typing import Any

from .faults import Event, Faults
from .references import BadReference, References
from .vocabulary import SURFACE_TYPES


class _OutOfOrder(Exception):
    pass


def _require(holds: object) -> None:
    if not holds:
        raise _OutOfOrder


class Order:
    def __init__(self, version: int, faults: Faults) -> None:
        self._version, self._faults, self._references = version, faults, References(version)
        self.is_lost = False  # after one event out of place, all that follow would only seem wrong
        self._turn = self._step = 0  # the latest of each
        self._in_turn = self._in_step = False
        self._provider: str | None = None
        self._waiting: dict[str, list[tuple[Any, Any]]] = {}  # the name and arguments of each call that was asked for
        self._started: set[str] = set()
        self._asked_in: dict[str, int] = {}  # the seq of the answer, by call id
        self._dispatches: dict[str, bool] = {}  # whether each has ended
        self._retries: dict[tuple[Any, Any], int] = {}  # of this step, by provider and policy
        self._scheduled: set[tuple[Any, ...]] = set()
        self._commands: set[str] = set()
        self._compaction: dict[str, Any] | None = None
        self._has_summary = False
        self._crosses_compaction: Event | None = None
        self._rules: dict[str, Callable[[Event, Any], None]] = {
            "turn/start": self._start_turn,
            "turn/end": self._end_turn,
            "step/start": self._start_step,
            "step/end": self._end_step,
            "system/message": self._require_step,
            "developer/message": self._require_step,
            "assistant/attempt": self._require_step,
            "assistant/message": self._answer,
            "tool/call": self._call,
            "tool/result": self._result,
            "request/header": self._request_header,
            "request/context": lambda event, data: _require(self._in_turn),
            "llm/retry": self._schedule_retry,
            "llm/retry-started": self._start_retry,
            "command/run": self._run_command,
            "command/done": self._end_command,
            "compaction/start": self._start_compaction,
            "compaction/summary": self._summary,
            "compaction/end": self._end_compaction,
            "compaction/prune": lambda event, data: self._references.check_shadowed(event),
            "session/end-seed": self._resume,
            "session/title": lambda event, data: self._references.check_title(event),
            "session/title-llm-request": lambda event, data: self._references.check_title(event),
            "session-log-deepseek/delivery-accepted": self._delivery,
            **dict.fromkeys(("tool/code-dispatch-start", "tool/ptc-dispatch-start"), self._start_dispatch),
            **dict.fromkeys(("tool/code-dispatch", "tool/ptc-dispatch"), self._end_dispatch),
        }

    def follow(self, event: Event) -> None:
        if self.is_lost:
            return
        try:
            if event["type"] in SURFACE_TYPES:
                self._references.place_message(event)
            if rule := self._rules.get(event["type"]):
                rule(event, event["data"])
        except (_OutOfOrder, BadReference) as error:
            self.is_lost = True
            self._faults.add_in(event, "out_of_order" if isinstance(error, _OutOfOrder) else "bad_reference")

    def finish(self) -> None:
        """An open turn is no fault: the host closes it when it resumes."""
        if self._crosses_compaction and not self.is_lost:
            self._faults.add_in(self._crosses_compaction, "out_of_order")

    def _start_turn(self, event: Event, data: Any) -> None:
        # The hosts of format 0 could start a turn without ending an interrupted one, which migration makes up for.
        may_be_open = self._version < 2 and not self._in_step
        _require((may_be_open or not self._in_turn) and data["turn"] == self._turn + 1)
        self._turn, self._step, self._in_turn = self._turn + 1, 0, True
        self._note_crossing(event)

    def _end_turn(self, event: Event, data: Any) -> None:
        _require(self._in_turn and not self._in_step and data["turn"] == self._turn)
        self._in_turn = False
        self._note_crossing(event)

    def _start_step(self, event: Event, data: Any) -> None:
        _require(self._in_turn and not self._in_step and (data["turn"], data["step"]) == (self._turn, self._step + 1))
        self._step, self._in_step = self._step + 1, True
        self._retries.clear()

    def _end_step(self, event: Event, data: Any) -> None:
        self._require_step(event, data)
        for call_id in self._waiting:
            self._faults.add_in(event, "unanswered_call", call=str(call_id))
        self._waiting.clear()
        self._started.clear()
        self._in_step = False

    def _require_step(self, event: Event, data: Any) -> None:
        _require(self._in_step and data["turn"] == self._turn and data["step"] == self._step)

    def _answer(self, event: Event, data: Any) -> None:
        self._require_step(event, data)
        for block in data["message"]["content"]:
            if block.get("type") != "tool-call":
                continue
            call_id = block.get("id")
            # The host opens a log with one id in two steps, but then sends both, which providers reject.
            if call_id and call_id in self._asked_in and self._references.is_on_surface(self._asked_in[call_id]):
                self._faults.add_in(event, "repeated_call_id", call=str(call_id))
            self._asked_in[call_id] = event["seq"]
            self._waiting.setdefault(call_id, []).append((block.get("name"), block.get("arguments")))

    def _call(self, event: Event, data: Any) -> None:
        self._require_step(event, data)
        call_id = data.get("callId")
        asked = self._waiting.get(call_id, [])
        is_ambiguous = not call_id or "repeated_call_id" in self._faults.by_kind
        _require(is_ambiguous or ((data["name"], data["arguments"]) in asked and call_id not in self._started))
        self._started.add(call_id)

    def _result(self, event: Event, data: Any) -> None:
        if event["surfaceOp"] != "append":  # a shortened copy of an earlier result
            _require(self._in_turn)
            return
        self._require_step(event, data)
        call_id = data["message"]["source"].get("callId")
        _require(call_id in self._waiting)
        _require(call_id in self._started or data.get("error", {}).get("code") == "TOOL_NOT_STARTED")
        self._waiting[call_id].pop(0)
        if not self._waiting[call_id]:
            del self._waiting[call_id]

    def _start_dispatch(self, event: Event, data: Any) -> None:
        _require(self._in_turn and data["subCallId"] not in self._dispatches)
        _require(data["parentCallId"] == data["rootCallId"] or data["parentCallId"] in self._dispatches)
        self._dispatches[data["subCallId"]] = False

    def _end_dispatch(self, event: Event, data: Any) -> None:
        _require(self._in_turn and self._dispatches.get(data["subCallId"]) is False)
        self._dispatches[data["subCallId"]] = True

    def _request_header(self, event: Event, data: Any) -> None:
        _require(self._in_turn)
        self._provider = data["header"]["config"]["provider"]
        self._references.note_request_header(event)

    def _schedule_retry(self, event: Event, data: Any) -> None:
        chain = data["provider"], data.get("policyKey")
        _require(self._in_turn and (data["turn"], data["step"]) == (self._turn, self._step))
        _require(data["provider"] == self._provider and data["retry"] == self._retries.get(chain, 0) + 1)
        self._retries[chain] = data["retry"]
        self._scheduled.add((data.get("retryId"), data["retry"], data["turn"], data["step"]))

    def _start_retry(self, event: Event, data: Any) -> None:
        attempt = data["retryId"], data["retry"], data["turn"], data["step"]
        _require(attempt in self._scheduled)
        self._scheduled.remove(attempt)

    def _run_command(self, event: Event, data: Any) -> None:
        _require(data["commandId"] not in self._commands)
        self._commands.add(data["commandId"])

    def _end_command(self, event: Event, data: Any) -> None:
        _require(data["commandId"] in self._commands)
        if "sourceEventSeq" in data:
            self._references.check_earlier(event, data["sourceEventSeq"])

    def _delivery(self, event: Event, data: Any) -> None:
        if data.get("sessionFormatVersion", 0) == self._version:  # otherwise it counts in an earlier generation
            self._references.check_earlier(event, data["throughSeq"])

    def _start_compaction(self, event: Event, data: Any) -> None:
        _require(self._compaction is None and data["turn"] == (self._turn if self._in_turn else None))
        self._compaction, self._has_summary = data, False

    def _require_compaction(self, data: Any) -> None:
        started = self._compaction
        _require(started and all(started.get(key) == data.get(key) for key in ("compactionId", "sourceCommandId")))
        _require(self._crosses_compaction is None)

    def _summary(self, event: Event, data: Any) -> None:
        self._references.check_shadowed(event)
        self._require_compaction(data)
        _require(not self._has_summary)
        self._has_summary = True

    def _end_compaction(self, event: Event, data: Any) -> None:
        self._require_compaction(data)
        _require(self._has_summary or "error" in data)
        self._compaction = None

    def _note_crossing(self, event: Event) -> None:
        """It is a fault unless a resume follows, which shows that a crash cut the compaction short."""
        if self._compaction is not None:
            self._crosses_compaction = self._crosses_compaction or event

    def _resume(self, event: Event, data: Any) -> None:
        self._compaction = self._crosses_compaction = None

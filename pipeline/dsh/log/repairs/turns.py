"""Makes turns and steps nest and count up again, where events were lost or two hosts wrote."""

from collections.abc import Iterable, Iterator

from .calls import Calls
from .inbox import Inbox
from .report import Report, refusal
from .rows import MESSAGES, Json, Row, added

_IN_A_STEP = ("assistant/message", "assistant/attempt", "tool/call", "system/message", "developer/message", "step/end")
_IN_A_TURN = ("request/header", "request/context")
_FROM_THE_MODEL = ("assistant/message", "assistant/attempt", "tool/call", "tool/result", "step/end")


class Turns:
    """Nothing is rebuilt in a log that has lost nothing and had one writer: any disorder there has another cause."""

    def __init__(self, version: int, report: Report) -> None:
        self._version, self._report = version, report
        self._calls, self._inbox = Calls(version, report), Inbox()
        self._turns = self._steps = 0
        self._logged_turn: int | None = None  # the open turn and step, by the numbers that the damaged log gives them
        self._logged_step: int | None = None
        self._is_in_turn = self._is_in_step = False
        self._turn_shift = 0
        self._is_disturbed = False  # from the first loss or branch on
        self._loss_is_open = False  # until the next step that is whole
        self._branch_is_new = False  # until its first turn starts
        self._has_messages = False
        self._time = 0
        self._step: list[Row] = []
        self._ready: list[Row] = []

    def mended(self, rows: Iterable[Row]) -> Iterator[Row]:
        for row in rows:
            self._is_disturbed |= row.follows_loss or row.starts_branch
            self._loss_is_open |= row.follows_loss
            self._branch_is_new |= row.starts_branch
            if row.starts_branch:
                self._close_turn()
            if self._is_disturbed and not row.is_a_plugins:
                self._make_room_for(row)
            self._follow_prompts(row)
            self._add(row)
            yield from self._ready
            self._ready.clear()
        self._release_step()
        yield from self._ready

    def _make_room_for(self, row: Row) -> None:
        """Closes and opens turns and steps until the row fits, and gives it their numbers."""
        turn, step = row.data.get("turn"), row.data.get("step")
        needs_step = row.is_streamed or row.type in _IN_A_STEP or (row.type == "tool/result" and not row.replaces)
        is_first_prompt = row.type == "user/message" and not self._has_messages and self._loss_is_open
        if row.type == "turn/start":
            self._close_turn()
            self._branch_is_new, self._logged_turn, self._turn_shift = False, turn, self._turns + 1 - row.data["turn"]
        elif needs_step or row.type in ("step/start", "turn/end"):
            self._open_turn(turn, row)
            if row.type == "step/start":
                self._close_step()
                self._logged_step = step
            elif row.type == "turn/end":
                self._close_step()
            else:
                self._open_step(step, row)
        elif is_first_prompt or (row.type in _IN_A_TURN and not self._is_in_turn):
            self._open_turn(self._logged_turn if self._is_in_turn else None, row)
            self._open_step(self._logged_step if self._is_in_step else None, row)
        if isinstance(turn, int):
            row.data["turn"] = turn + self._turn_shift
        if row.type == "step/start":
            row.data["step"] = self._steps + 1
        elif step is not None and not row.replaces and (turn, step) == (self._logged_turn, self._logged_step):
            row.data["step"] = self._steps

    def _open_turn(self, turn: int | None, row: Row) -> None:
        if self._branch_is_new:
            raise refusal("interleaved")
        if not self._is_in_turn or self._logged_turn not in (turn, None):
            self._close_turn()
            self._add_boundary("turn/start", {"turn": self._turns + 1}, row.time)
        self._logged_turn = turn
        if turn is not None:
            self._turn_shift = self._turns - turn

    def _open_step(self, step: int | None, row: Row) -> None:
        if not self._is_in_step or self._logged_step not in (step, None):
            self._close_step()
            self._add_boundary("step/start", {"turn": self._turns, "step": self._steps + 1}, row.time)
        self._logged_step = step

    def _close_step(self) -> None:
        if self._is_in_step:
            self._add_boundary("step/end", {"turn": self._turns, "step": self._steps}, self._time)

    def _close_turn(self) -> None:
        self._close_step()
        if self._is_in_turn:
            self._add_boundary("turn/end", {"turn": self._turns, "reason": {"kind": "interrupted"}}, self._time)

    def _add_boundary(self, kind: str, data: Json, time: int) -> None:
        self._report.changes["add_boundaries"] += 1
        row = added(kind, time, data)
        self._follow_prompts(row)
        self._add(row)

    def _follow_prompts(self, row: Row) -> None:
        rows = []
        if row.type == "turn/start":
            self._inbox.start_turn()
        elif row.type == "agent/inbox/spliced":
            self._inbox.splice(row, must_fit=self._is_disturbed)
        elif row.type == "user/message":
            rows = self._inbox.deliver(row, self._loss_is_open)
        elif self._loss_is_open and (row.is_streamed or row.type in _FROM_THE_MODEL):
            rows = self._inbox.lost_prompts(row.time)
        for found in rows:
            if found.type == "user/message":
                self._report.changes["restore_prompts"] += 1
            self._add(found)

    def _add(self, row: Row) -> None:
        if row.type in MESSAGES and not self._has_messages:
            self._has_messages = True
            if self._loss_is_open and self._version >= 3 and row.type != "system/message":
                self._step.append(self._empty_system_message(row.time))
        self._step.append(row)
        self._time = row.time
        if row.type == "turn/start":
            self._turns, self._steps, self._is_in_turn = self._turns + 1, 0, True
            self._logged_turn = self._logged_turn if self._is_disturbed else row.data["turn"]
        elif row.type == "step/start":
            self._steps, self._is_in_step = self._steps + 1, True
            self._logged_step = self._logged_step if self._is_disturbed else row.data["step"]
        elif row.type == "step/end":
            self._is_in_step = False
        elif row.type == "turn/end":
            self._is_in_turn = False
        if not self._is_in_step:
            self._release_step()
        if row.type == "step/end" and row.seq is not None:
            self._loss_is_open = False

    def _empty_system_message(self, time: int) -> Row:
        """The host keeps the first place of the history for its system prompt, and writes the text again itself."""
        source = {"kind": "plugin", "plugin": "@deepseek-ai/dsh-system-prompt"}
        message: Json = {"id": "rebuilt-system-message", "role": "system", "content": []}
        message["source"] = {"kind": "system-prompt"} if self._version >= 4 else source
        data = {"turn": self._turns, "step": self._steps, "message": message}
        return added("system/message", time, data, surfaceOp="append")

    def _release_step(self) -> None:
        if self._loss_is_open:
            _drop_broken_streams(self._step)
        self._ready += self._calls.mended(self._step, self._loss_is_open)
        self._step = []


def _drop_broken_streams(step: list[Row]) -> None:
    """Format 0 logs an answer piece by piece, and then whole. If pieces are lost, the whole one is enough."""
    for answer in step:
        if answer.type == "assistant/message" and (cited := set(answer.cited())):
            pieces = [row for row in step if row.is_streamed and row.seq in cited]
            if sum(row.size for row in pieces) < len(cited):
                answer.event["sourceEventSeqs"] = []
                for row in pieces:
                    row.is_dropped = True

"""Folds one session's events into rows."""

import zlib
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Any

import msgspec
from msgspec import Raw, Struct, field

from ..dsh.log import events, notes
from ..dsh.log.decode import UNDECODABLE, AnyEvent
from ..dsh.log.mend import decode_mended
from ..notices import Notice, notice
from . import content, tools
from .meter import Meter
from .prompt import Prompt
from .rows import (
    AttachmentRefRow,
    BlockRow,
    ContextChangeRow,
    EventRow,
    HiddenSpanRow,
    PromptRow,
    Rows,
    TitleRow,
    ToolCallRow,
    TurnRow,
)
from .surface import Surface

_TITLE_LENGTH = 100
_ONE_SHOT_SCHEDULES = ("after", "at")
_ENDS_ADDED_LATER = ("interrupted", "forked")  # the host logs these when it next opens or forks the session
_decode_step = msgspec.json.Decoder(events.Step, strict=False).decode


class State(Struct):
    """All that must be remembered to continue with the next event."""

    session_key: str
    is_subagent: bool
    cut: int
    meter: Meter
    inherited_meter: Meter
    open_calls: tools.OpenCalls = field(default_factory=tools.OpenCalls)
    surface: Surface = field(default_factory=Surface)
    prompt: Prompt = field(default_factory=Prompt)
    open_turn: TurnRow | None = None
    at: events.Step = field(default_factory=events.Step)
    event_count: int = 0
    last_seq: int = -1
    reuses_seqs: bool = False
    opening: int | None = None  # a hash of the first prompt, which a session shares with its forks
    block_count: int = 0
    last_event_at: int | None = None
    last_active_at: int | None = None
    title: str | None = None
    title_source: str | None = None
    label: str | None = None
    schedules: dict[str, str] = {}
    approvals: dict[str, tuple[str, int]] = {}  # those not yet decided, each with its call and when it was asked
    damage: Notice | None = None

    @classmethod
    def start(cls, session_key: str, is_subagent: bool, cut: int) -> "State":
        """Events with a seq below `cut` are a fork's copies."""
        return cls(session_key, is_subagent, cut, Meter(session_key), Meter(session_key))


class Projector:
    def __init__(self, state: State, keeps_text: bool = True) -> None:
        """Without `keeps_text`, the tables of text get no rows, and every other row is the same."""
        self.state = state
        self._keeps_text = keeps_text
        self.rows = Rows()
        self._key = state.session_key
        self._inherited = False
        self._choose_meter()

    def report(self, damage: Notice) -> None:
        self.state.damage = self.state.damage or damage

    def feed(self, batch: Iterable[AnyEvent]) -> None:
        state, key, cut, add_event = self.state, self._key, self.state.cut, self.rows.events.append
        position, last_seq, newest = state.event_count, state.last_seq, state.last_event_at or -1
        keeps_text = self._keeps_text
        event: Any  # its handler tells its type far more quickly than isinstance does
        for event in batch:
            handle, name = _HANDLERS.get(type(event)) or _handler_for(type(event))
            seq, time = event.seq, event.time
            if handle is None and event.seq0 is not None:  # a packed run of chunks
                seq = event.seq0
            if seq is not None:
                if seq <= last_seq:
                    state.reuses_seqs = True
                last_seq = seq
            if cut and (seq is not None and seq < cut) != self._inherited:
                self._inherited = not self._inherited
                self._choose_meter()
            if time is not None and time > newest:
                newest = time
            if handle is None:
                self._meter.stream(event, self._calls)
                continue
            data = handle(self, event)
            if keeps_text:
                add_event(EventRow(key, position, seq, time, name or event.type, self._inherited, data))
            position += 1
        state.event_count, state.last_seq = position, last_seq
        state.last_event_at = newest if newest >= 0 else None

    def keep_repeats(self, batch: Iterable[AnyEvent]) -> None:
        """An event that was written twice gets a row in `events`, and counts nowhere else."""
        for event in batch:
            if not isinstance(event, events.StreamEvent):
                row = EventRow(self._key, self.state.event_count, event.seq, event.time, event.type, is_repeat=True)
                row.is_inherited = event.seq is not None and event.seq < self.state.cut
                self.rows.events.append(row)
                self.state.event_count += 1

    def finish(self) -> None:
        """Emit what is still open at the end of the log."""
        state = self.state
        state.meter.restart(None, self.rows.model_calls)
        state.inherited_meter.restart(None, self.rows._inherited_calls)
        self._close_turn()
        for call in state.open_calls.all():
            call.status = "unfinished"
            self.rows.tool_calls.append(call)

    def take_rows(self) -> Rows:
        rows, self.rows = self.rows, Rows()
        if not self._keeps_text:
            rows.tool_calls, rows.events = [], []  # calls that never ended, and repeats
        self._choose_meter()
        return rows

    def _choose_meter(self) -> None:
        """The calls that a fork copied are kept apart from its own."""
        if self._inherited:
            self._meter, self._calls = self.state.inherited_meter, self.rows._inherited_calls
        else:
            self._meter, self._calls = self.state.meter, self.rows.model_calls

    def _note_activity(self, event: AnyEvent) -> None:
        if event.time is not None and not self._inherited and event.time > (self.state.last_active_at or 0):
            self.state.last_active_at = event.time

    def _block(self, event: AnyEvent, at: events.Step, kind: str, text: Raw | None = None) -> int:
        """Returns its position, by which attachments refer to it whether or not it gets a row."""
        position = self.state.block_count
        self.state.block_count = position + 1
        if self._keeps_text:
            block = BlockRow(self._key, position, event.seq, event.time, at.turn, at.step, kind, self._inherited, text)
            if text is not None:
                block.text_bytes = len(text)
            self.rows.blocks.append(block)
        return position

    def _text_block(self, event: AnyEvent, at: events.Step, kind: str, parts: list[events.Part]) -> Raw | None:
        """Returns its text, or None if the parts make no block."""
        text, attachments = content.split(parts)
        if not attachments and content.is_blank(text):
            return None
        position = self._block(event, at, kind, text)
        if attachments:
            self._attach(event, position, attachments)
        return text

    def _attach(self, event: AnyEvent, position: int | None, attachments: Iterable[content.Attachment]) -> None:
        for part, (kind, facts) in enumerate(attachments):
            name, media_type = (v if isinstance(v := facts.get(k), str) else None for k in ("name", "mediaType"))
            size, width, height = (
                v if type(v := facts.get(k)) is int and 0 <= v < 2**53 else None for k in ("bytes", "width", "height")
            )
            reference = (facts["attachmentId"], kind, name, media_type, size, width, height, part)
            self.rows.attachment_refs.append(
                AttachmentRefRow(self._key, position, event.seq, *reference, self._inherited)
            )

    def _replace(self, event: events.OnSurface) -> None:
        if event.seq is not None and (span := event.replaced_span()):
            hidden = self.state.surface.replace(event.seq, span)
            replaced_at = None if isinstance(event, events.SystemMessage) else event.seq
            self.rows._hidden_spans += [HiddenSpanRow(self._key, first, last, replaced_at) for first, last in hidden]

    def _user(self, event: events.UserMessage) -> None:
        self._replace(event)
        message = event.data.unwrapped()
        source = message.source or events.Source()
        is_human = source.is_typed(self.state.is_subagent)
        if is_human or source.is_prompt():
            self._note_activity(event)
        kind = "user" if source.is_prompt() else "injection"
        if (text := self._text_block(event, self.state.at, kind, message.content)) is None:
            return
        if self._keeps_text:
            block = self.rows.blocks[-1]
            block.source_kind, block.is_human = source.kind, is_human
        if is_human or kind == "user":
            text_hash = content.text_hash(text)
            self.rows._prompts.append(
                PromptRow(self._key, event.seq, event.time, kind, is_human, self._inherited, text_hash)
            )
        if source.kind == "user" and self.state.opening is None:
            self.state.opening = zlib.crc32(f"{event.time}".encode() + bytes(text))

    def _system(self, event: events.SystemMessage) -> None:
        self._replace(event)
        text = self._text_block(event, event.data, "system", event.data.parts())
        if text is not None and self.state.prompt.set_system(text):
            self._note_prompt(event)

    def _note_prompt(self, event: AnyEvent) -> None:
        prompt = self.state.prompt
        self.rows._context_changes.append(ContextChangeRow(self._key, event.seq, "prompt", prompt.length, prompt.hash))

    def _note_prune(self, event: events.ToolResult) -> None:
        call_id, parts, _ = event.data.outcome()
        left, at = len(content.split(parts)[0]), event.data
        self.rows._context_changes.append(
            ContextChangeRow(self._key, event.seq, "pruned", left, None, call_id, at.turn, at.step)
        )

    def _assistant(self, event: events.AssistantMessage) -> None:
        data = event.data
        self._note_activity(event)
        said: list[events.Part] = []
        for part in data.parts():
            if part.type == "reasoning":
                if said:
                    self._text_block(event, data, "assistant", said)
                    said = []
                if not content.is_blank(part.text):
                    self._block(event, data, "reasoning", part.text)
            elif part.type != "tool-call":
                said.append(part)
        if said:
            self._text_block(event, data, "assistant", said)
        if event.is_replacement():
            self._replace(event)
        else:
            self._meter.end_call(event, data, True, self._calls)

    def _attempt(self, event: events.AssistantAttempt) -> None:
        self._meter.end_call(event, event.data, False, self._calls)

    def _call(self, event: events.ToolCall) -> None:
        data = event.data
        position = self._block(event, data, "tool")
        arguments, is_json = tools.logged_arguments(data.arguments if self._keeps_text else None)
        self.state.open_calls.add(
            ToolCallRow(
                self._key,
                position,
                event.seq,
                data.turn,
                data.step,
                data.call_id,
                data.name,
                arguments,
                is_json,
                event.time,
                self._inherited,
            )
        )

    def _result(self, event: events.ToolResult) -> Raw | None:
        if event.is_replacement():
            if event.seq is not None and (span := event.replaced_span()):
                self.state.surface.shorten(event.seq, span)
            self._note_prune(event)
            return None
        call_id, parts, failed = event.data.outcome()
        call = self.state.open_calls.take(call_id, event.data, event.source_event_seqs)
        self._complete(event, call, event.data, parts, failed)
        return None if call else Raw(msgspec.json.encode(event.data))  # no other table holds it

    def _complete(
        self, event: AnyEvent, call: ToolCallRow | None, result: events.Result, parts: list[events.Part], failed: bool
    ) -> None:
        text, attachments = content.split(parts)
        if attachments:
            self._attach(event, call.block_position if call else None, attachments)
        if result.meta:
            self._attach(event, None, content.attachments_in(result.meta))
        if call and self._keeps_text:
            tools.finish(call, event.time, result, text, failed)
            self.rows.tool_calls.append(call)

    def _nested(self, event: events.NestedCall | events.NestedResult) -> ToolCallRow:
        data, at = event.data, self.state.at
        root = self.state.open_calls.latest(data.root_call_id)
        position, turn, step = (root.block_position, root.turn, root.step) if root else (None, at.turn, at.step)
        arguments = bytes(data.arguments).decode() if data.arguments and self._keeps_text else None
        return ToolCallRow(
            self._key,
            position,
            event.seq,
            turn,
            step,
            data.sub_call_id,
            data.name,
            arguments,
            arguments is not None,
            event.time,
            self._inherited,
            data.parent_call_id,
        )

    def _nested_call(self, event: events.NestedCall) -> None:
        self.state.open_calls.add(self._nested(event))

    def _nested_result(self, event: events.NestedResult) -> None:
        unannounced = self._nested(event)  # the earliest hosts log no start
        at = events.Step(unannounced.turn, unannounced.step)
        _, parts, failed = event.data.outcome()
        self._complete(
            event, self.state.open_calls.take(event.data.sub_call_id, at) or unannounced, event.data, parts, failed
        )

    def _note(self, event: events.Note | events.Envelope) -> Raw | None:
        data = event.data
        if not data:
            return None
        if event.type in notes.PAYLOADS:
            try:
                payload = notes.decode_payload(event.type, data)
            except UNDECODABLE:
                self.report(notice("log.odd_event", type=event.type, seq=str(event.seq)))
                return data
            self._read_note(event, payload)
            if isinstance(payload, notes.Requested) and self._keeps_text:
                return notes.without_tool_schemas(data)
        if len(data) > 100:
            self._attach(event, None, content.attachments_in(data))
        return data

    def _step(self, event: events.StepStart | events.StepEnd) -> Raw | None:
        state, is_start = self.state, type(event) is events.StepStart
        try:
            at = _decode_step(event.data)
        except UNDECODABLE:
            at = _odd_step(event.data)
        state.at = at if is_start else events.Step(at.turn)
        self._meter.restart(event.time if is_start else None, self._calls)
        return event.data or None

    def _read_note(self, event: AnyEvent, payload: events.Payload) -> None:
        state = self.state
        match payload:
            case notes.RetryStarted() | notes.CompactionStarted() | notes.CompactionEnded():
                self._meter.restart(event.time, self._calls)
            case notes.TurnStarted():
                self._note_activity(event)
                self._close_turn()
                state.at = events.Step(payload.turn)
                state.open_turn = TurnRow(self._key, payload.turn, event.time, self._inherited)
            case notes.TurnEnded():
                self._end_turn(event, payload)
            case notes.Titled():
                self._retitle(event, payload)
            case notes.Labelled() if not self._inherited:
                state.label = payload.label or state.label
            case notes.Requested(header=notes.RequestHeader() as header):
                self._request(event, header)
            case notes.Summarised():
                self._text_block(
                    event, state.at, "compaction", [part for part in payload.summary if part.type == "text"]
                )
                self._side_call(event, "compaction", payload)
            case notes.TitleRequested():
                self._side_call(event, "title", payload.route)
            case notes.SearchRequested():
                self._side_call(event, "search", payload.body)
            case notes.ScheduleChanged() if not self._inherited:
                self._reschedule(payload)
            case notes.ApprovalAsked() if event.time is not None:
                state.approvals[payload.id] = payload.call_id, event.time
            case notes.ApprovalDecided():
                self._end_wait(event, payload)
            case events.Route():
                self._reroute(payload)

    def _end_wait(self, event: AnyEvent, decided: notes.ApprovalDecided) -> None:
        """Code that the model ran waits as long as the call that it made."""
        if (asked := self.state.approvals.pop(decided.id, None)) is None or event.time is None:
            return
        call_id, asked_at = asked
        call = self.state.open_calls.latest(call_id)
        outer = self.state.open_calls.latest(call.parent_call_id) if call and call.parent_call_id else None
        for waiting in filter(None, (call, outer)):
            waiting.approval_wait_ms = (waiting.approval_wait_ms or 0) + max(0, event.time - asked_at)

    def _reroute(self, route: events.Route) -> None:
        """A fork goes on with the model that its source used last."""
        self.state.meter.reroute(route)
        self.state.inherited_meter.reroute(route)

    def _side_call(self, event: AnyEvent, purpose: str, route: events.Route | None) -> None:
        self._calls.append(self._meter.side_call(event.seq, event.time, self.state.at, purpose, route))

    def _request(self, event: AnyEvent, header: notes.RequestHeader) -> None:
        if header.config:
            self._reroute(header.config)
        has_other_system = not content.is_blank(header.system) and self.state.prompt.set_system(header.system)
        if has_other_system:
            self._block(event, self.state.at, "system", header.system)
        if self.state.prompt.set_tools(header.tools) or has_other_system:
            self._note_prompt(event)

    def _close_turn(self) -> None:
        if self.state.open_turn:
            self.rows.turns.append(self.state.open_turn)
            self.state.open_turn = None

    def _end_turn(self, event: AnyEvent, ended: notes.TurnEnded) -> None:
        state = self.state
        self._meter.restart(None, self._calls)
        if state.open_turn and state.open_turn.turn != ended.turn:
            self._close_turn()
        turn = state.open_turn = state.open_turn or TurnRow(self._key, ended.turn, None, self._inherited)
        turn.ended_at, state.at = event.time, events.Step()
        if ended.reason:
            turn.end_reason, turn.error_code = ended.reason.kind, ended.reason.error_code()
        if turn.end_reason not in _ENDS_ADDED_LATER:
            self._note_activity(event)
        self._close_turn()

    def _retitle(self, event: AnyEvent, titled: notes.Titled) -> None:
        state, source = self.state, titled.source.kind if titled.source else None
        title = " ".join(titled.title.split())[:_TITLE_LENGTH].rstrip()
        self.rows.titles.append(TitleRow(self._key, event.seq, event.time, title, source, self._inherited))
        if title and (source == "user" or state.title_source != "user"):
            state.title, state.title_source = title, source

    def _reschedule(self, change: notes.ScheduleChanged) -> None:
        schedules = self.state.schedules
        if change.schedule:
            schedules[change.schedule.id] = change.schedule.kind
        elif change.operation == "delete" or schedules.get(change.id) in _ONE_SHOT_SCHEDULES:
            schedules.pop(change.id, None)


def _odd_step(data: Raw) -> events.Step:
    with suppress(*UNDECODABLE):
        return decode_mended(data, events.Step)
    return events.Step()


_Handler = Callable[[Projector, Any], Raw | None] | None
_BY_FAMILY: dict[type, _Handler] = {
    events.UserMessage: Projector._user,
    events.SystemMessage: Projector._system,
    events.AssistantMessage: Projector._assistant,
    events.AssistantAttempt: Projector._attempt,
    events.StreamEvent: None,  # most of an old log is chunks, and only the meter wants them
    events.ToolCall: Projector._call,
    events.ToolResult: Projector._result,
    events.NestedCall: Projector._nested_call,
    events.NestedResult: Projector._nested_result,
    events.StepStart: Projector._step,
    events.StepEnd: Projector._step,
    events.Note: Projector._note,
    events.Envelope: Projector._note,
}
_HANDLERS: dict[type, tuple[_Handler, Any]] = {}


def _handler_for(kind: type[AnyEvent]) -> tuple[_Handler, Any]:
    """An event class's handler and type name, looked up once."""
    handler = next(_BY_FAMILY[family] for family in kind.__mro__ if family in _BY_FAMILY)
    _HANDLERS[kind] = handler, kind.__struct_config__.tag
    return _HANDLERS[kind]

"""One vocabulary for the events of formats 0 to 4.

The structs decode straight from the log. Where formats differ, a method hides the difference.
Long text stays `Raw` JSON, so that it reaches the catalog without being decoded and encoded again.
"""

from typing import Annotated, Any

from msgspec import Meta, Raw, Struct

from .header import Count, Millis

ABSENT = Raw()

# No call uses a trillion tokens. A count beyond that is a fault of whoever logged it, and would swamp every total.
Tokens = Annotated[int, Meta(ge=0, le=10**12)]


class Payload(Struct, rename="camel", omit_defaults=True, gc=False):
    pass


class Usage(Payload):
    input_tokens: Tokens | None = None
    output_tokens: Tokens | None = None
    cache_read_tokens: Tokens | None = None
    cache_write_tokens: Tokens | None = None
    reasoning_tokens: Tokens | None = None


class Failure(Payload):
    code: str | int | None = None


class Reason(Payload):
    kind: str | None = None
    failure: Failure | None = None
    error: Failure | None = None

    def error_code(self) -> str | None:
        return error_code(self.failure or self.error)


def error_code(failure: Failure | None) -> str | None:
    return None if failure is None or failure.code is None else str(failure.code)


class Route(Payload):
    provider: str | None = None
    model: str | None = None
    context_window: Count | None = None


class Response(Payload):
    response_model: str | None = None


class ReplayState(Payload):
    response: Response | None = None


class Source(Payload):
    kind: str = ""
    provider: str | None = None
    model: Any = None  # a name on messages, a route on titles
    call_id: str | None = None
    rpc_id: Any = None
    replay_state: ReplayState | None = None

    def served_model(self) -> str | None:
        """A gateway may answer with another model than the one that was asked for."""
        response = self.replay_state and self.replay_state.response
        return response.response_model if response else None

    def is_prompt(self) -> bool:
        """`im` is what a person sent through a chat app."""
        return self.kind in ("user", "im")

    def is_typed(self, in_subagent: bool) -> bool:
        """A subagent's brief also claims to come from the user, but only what a window sent has a request id."""
        if self.kind == "user":
            return not in_subagent or self.rpc_id is not None
        return self.kind in ("im", "user-question-reply")


class Part(Payload):
    type: str = ""
    text: Raw = ABSENT
    attachment: Any = None
    content: "list[Part] | str | None" = None
    tool_call_id: str | None = None
    is_error: bool | None = None


class Message(Payload):
    content: list[Part] = []
    source: Source | None = None
    tool_call_id: str | None = None
    is_error: bool | None = None


class Chunk(Payload):
    type: str = ""
    usage: Usage | None = None
    reason: Reason | None = None


class StreamRecord(Payload):
    """One chunk, or a packed run of deltas that starts at `time0`."""

    time: Millis | None = None
    time0: Millis | None = None
    chunk: Chunk | None = None


class Step(Payload):
    turn: Count | None = None
    step: Count | None = None


class Output(Step):
    """What a model or the system said. The earliest logs keep `content` and `provenance` unwrapped."""

    message: Message | None = None
    content: list[Part] = []
    provenance: Source | None = None
    usage: Usage | None = None
    stream: list[StreamRecord] = []
    interrupted: bool = False

    def parts(self) -> list[Part]:
        return self.message.content if self.message else self.content

    def route(self) -> Source | None:
        return self.message.source if self.message else self.provenance


class Streamed(Step):
    chunk: Chunk | None = None  # a packed run has none, and its members are never decoded


class Input(Message):
    message: Message | None = None  # steering, in the earliest logs

    def unwrapped(self) -> Message:
        return self.message or self


class Call(Step):
    call_id: str = ""
    name: str = ""
    arguments: Any = None


class Result(Step):
    """Format 4 keeps the output on the message, earlier ones in a part, the earliest right here."""

    message: Message | None = None
    call_id: str | None = None
    content: list[Part] = []
    is_error: bool | None = None
    error: Failure | None = None
    meta: Raw = ABSENT

    def outcome(self) -> tuple[str | None, list[Part], bool]:
        """The call's id, its output, and whether it failed."""
        message = self.message
        if message is None:
            return self.call_id, self.content, bool(self.is_error or self.error)
        call_id, parts, is_error = message.tool_call_id, message.content, message.is_error
        if parts and parts[0].type == "tool-result":
            wrapper = parts[0]
            call_id, is_error = wrapper.tool_call_id, wrapper.is_error
            parts = wrapper.content if isinstance(wrapper.content, list) else []
        call_id = call_id or (message.source.call_id if message.source else self.call_id)
        return call_id, parts, bool(is_error or self.error)


class Dispatch(Result):
    """A call made by code that the model ran. It has no turn or step of its own."""

    root_call_id: str = ""
    parent_call_id: str = ""
    sub_call_id: str = ""
    name: str = ""
    arguments: Raw = ABSENT


class Event(Struct, tag_field="type", rename="camel", kw_only=True, gc=False):
    seq: Count | None = None
    time: Millis | None = None

    @property
    def type(self) -> str:
        return str(self.__struct_config__.tag)


class OnSurface(Event, kw_only=True):
    surface_op: Any = None

    def is_replacement(self) -> bool:
        """Pruning and compaction log shortened copies of what is already in the log."""
        return isinstance(self.surface_op, dict) and self.surface_op.get("op") == "replace"

    def replaced_span(self) -> tuple[int, int] | None:
        """The seqs of the first and the last message that this one takes the place of."""
        if not self.is_replacement():
            return None
        first, last = (self.surface_op.get(f"{end}Seq", self.surface_op.get(end)) for end in ("start", "end"))
        is_sound = all(type(seq) is int and 0 <= seq <= 2**53 for seq in (first, last))
        return (first, last) if is_sound else None


class UserMessage(OnSurface, tag="user/message"):
    data: Input


class SteeringMessage(UserMessage, tag="steering/message"):
    pass


class SystemMessage(OnSurface, tag="system/message"):
    data: Output


class AssistantMessage(OnSurface, tag="assistant/message"):
    data: Output


class AssistantAttempt(Event, tag="assistant/attempt"):
    data: Output


class StreamEvent(Event, tag="assistant/chunk"):
    """Formats 0 and 1 log the stream as events of its own, before the message."""

    data: Streamed
    seq0: Count | None = None
    time0: Millis | None = None


class TextRun(StreamEvent, tag="text-chunks"):
    pass


class ReasoningRun(StreamEvent, tag="reasoning-chunks"):
    pass


class ToolCallRun(StreamEvent, tag="tool-call-chunks"):
    pass


class ToolCall(Event, tag="tool/call"):
    data: Call


class ToolResult(OnSurface, tag="tool/result"):
    data: Result
    source_event_seqs: Any = None


class NestedCall(Event, tag="tool/ptc-dispatch-start"):
    data: Dispatch


class EarlyNestedCall(NestedCall, tag="tool/code-dispatch-start"):
    pass


class NestedResult(Event, tag="tool/ptc-dispatch"):
    data: Dispatch


class EarlyNestedResult(NestedResult, tag="tool/code-dispatch"):
    pass


class Note(Event, tag="session"):
    """Any other event. Its payload is kept as logged; `notes.py` reads the ones that matter."""

    data: Raw = ABSENT
    ignorable: Any = None


class StepStart(Note, tag="step/start"):
    pass


class StepEnd(Note, tag="step/end"):
    pass


class Envelope(Struct, gc=False):
    """The envelope alone: enough to keep an event whose type is new or whose payload makes no sense."""

    type: str
    seq: Count | None = None
    time: Millis | None = None
    data: Raw = ABSENT
    ignorable: Any = None


STRUCTURED = (
    *(UserMessage, SteeringMessage, SystemMessage, AssistantMessage, AssistantAttempt),
    *(StreamEvent, TextRun, ReasoningRun, ToolCallRun),
    *(ToolCall, ToolResult, NestedCall, EarlyNestedCall, NestedResult, EarlyNestedResult),
    *(StepStart, StepEnd),
)

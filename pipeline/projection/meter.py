"""One row per model call. Usage is logged in up to three places, and must count once."""

from msgspec import Struct, field

from ..dsh.log.events import Chunk, Event, Output, Route, Step, StreamEvent, Usage
from ..dsh.log.notes import Summarised
from .rows import ModelCallRow

Calls = list[ModelCallRow]


def _set_usage(call: ModelCallRow, usage: Usage) -> None:
    call.input_tokens = fresh = usage.input_tokens or 0
    call.output_tokens = output = usage.output_tokens or 0
    call.cache_read_tokens = read = usage.cache_read_tokens or 0
    call.cache_write_tokens = written = usage.cache_write_tokens or 0
    call.reasoning_tokens = usage.reasoning_tokens or 0
    call.total_tokens = fresh + output + read + written  # reasoning is part of the output


def _observe(call: ModelCallRow, chunk: Chunk | None, time: int | None) -> None:
    """A packed run of deltas has no chunk."""
    if chunk is None or chunk.type.endswith("-delta"):
        if call.first_token_at is None:
            call.first_token_at = time
    elif chunk.usage:
        _set_usage(call, chunk.usage)
    elif chunk.type == "finish":
        call.finish_reason = (chunk.reason and chunk.reason.kind) or "unknown"
        call.error_code = chunk.reason.error_code() if chunk.reason else None


class Meter(Struct):
    session_key: str
    route: Route = field(default_factory=Route)
    started_at: int | None = None
    streaming: ModelCallRow | None = None

    def _call(self, seq: int | None, time: int | None, at: Step) -> ModelCallRow:
        route = self.route
        return ModelCallRow(
            self.session_key,
            seq,
            time,
            at.turn,
            at.step,
            "attempt",
            route.provider,
            route.model,
            route.context_window,
            self.started_at,
        )

    def reroute(self, route: Route) -> None:
        """A request header repeats the route without the context window."""
        if route.context_window is not None or (route.provider, route.model) != (self.route.provider, self.route.model):
            self.route = route

    def restart(self, time: int | None, calls: Calls) -> None:
        """Whatever was streaming got no message, and the next call starts now."""
        if self.streaming:
            calls.append(self.streaming)
            self.streaming = None
        self.started_at = time

    def stream(self, event: StreamEvent, calls: Calls) -> None:
        data, call = event.data, self.streaming
        if call is None or call.finish_reason or call.step != data.step or call.turn != data.turn:
            if call:
                self.restart(call.time, calls)
            call = self.streaming = self._call(None, None, data)
        if event.seq0 is None:
            call.seq, call.time = event.seq, event.time
        else:
            call.seq, call.time = event.seq0, event.time0
        if data.chunk is not None or call.first_token_at is None:
            _observe(call, data.chunk, call.time)

    def end_call(self, event: Event, data: Output, is_message: bool, calls: Calls) -> None:
        """A message or a failed attempt ends one call, and overrides what its stream said."""
        call = self.streaming
        if call and (
            (call.turn, call.step) != (data.turn, data.step) or (call.finish_reason == "error" and not data.interrupted)
        ):
            self.restart(call.time, calls)
        call = self.streaming or self._call(None, None, data)
        call.seq, call.time, self.streaming, self.started_at = event.seq, event.time, None, event.time
        for record in data.stream:
            _observe(call, record.chunk, record.time0 or record.time)
        if data.usage:
            _set_usage(call, data.usage)
        if is_message:
            call.purpose = "chat"
            if (source := data.route()) and isinstance(source.model, str):
                call.provider, call.model = source.provider or call.provider, source.model
                call.served_model = source.served_model()
            if data.interrupted and call.finish_reason is None:
                call.finish_reason = "interrupted"
        calls.append(call)

    def side_call(self, seq: int | None, time: int | None, at: Step, purpose: str, route: Route | None) -> ModelCallRow:
        """A call beside the conversation. Only compaction logs its usage."""
        route = route or Route()
        call = ModelCallRow(self.session_key, seq, time, at.turn, at.step, purpose, route.provider, route.model)
        call.started_at = self.started_at if isinstance(route, Summarised) else time
        if isinstance(route, Summarised) and route.usage:
            _set_usage(call, route.usage)
        return call

"""Payloads of the small events that are both kept whole and read."""

import msgspec
from msgspec import Raw

from .events import ABSENT, Part, Payload, Reason, Route, Source, Step, Usage
from .mend import decode_mended, decoder_for


class TurnStarted(Step):
    pass


class TurnEnded(Step):
    reason: Reason | None = None


class RetryStarted(Step):
    pass


class Titled(Payload):
    title: str = ""
    source: Source | None = None


class Labelled(Payload):
    label: str | None = None


class SeedEnded(Payload):
    inherited: bool = False


class RequestHeader(Payload):
    config: Route | None = None
    system: Raw = ABSENT  # formats 0 to 2 keep the system prompt here
    tools: Raw = ABSENT


class Requested(Payload):
    header: RequestHeader | None = None


class CompactionStarted(Payload):
    pass


class CompactionEnded(Payload):
    pass


class Summarised(Route):
    summary: tuple[Part, ...] = ()
    usage: Usage | None = None


class TitleRequested(Payload):
    route: Route | None = None


class SearchRequested(Payload):
    body: Route | None = None


class ApprovalAsked(Payload):
    id: str = ""
    call_id: str = ""


class ApprovalDecided(Payload):
    id: str = ""


class Schedule(Payload):
    id: str = ""
    kind: str = ""


class ScheduleChanged(Payload):
    operation: str = ""
    id: str = ""
    schedule: Schedule | None = None


SEED_END = "session/end-seed"

PAYLOADS: dict[str, type[Payload]] = {
    "turn/start": TurnStarted,
    "turn/end": TurnEnded,
    "llm/retry-started": RetryStarted,
    "session/title": Titled,
    "subagent/descriptor": Labelled,
    "request/header": Requested,
    "request/context": Route,
    "compaction/start": CompactionStarted,
    "compaction/end": CompactionEnded,
    "compaction/summary": Summarised,
    "compact/start": CompactionStarted,
    "compact/end": CompactionEnded,
    "compact/summary": Summarised,
    "session/title-llm-request": TitleRequested,
    "web/deepseek-search-llm-request": SearchRequested,
    "approval/asked": ApprovalAsked,
    "approval/decided": ApprovalDecided,
    "schedule/change": ScheduleChanged,
}
_DECODERS = {name: decoder_for(payload) for name, payload in PAYLOADS.items()}


def decode_payload(event_type: str, data: Raw) -> Payload:
    """A change to the schedules is never mended: a schedule keeps its session from being deleted."""
    try:
        payload: Payload = _DECODERS[event_type].decode(data)
    except msgspec.ValidationError:
        if PAYLOADS[event_type] is ScheduleChanged:
            return ScheduleChanged(schedule=Schedule(id="one that cannot be read"))
        return decode_mended(data, PAYLOADS[event_type])
    return payload


def without_tool_schemas(request: Raw) -> Raw:
    """A request header without the tool definitions, which repeat in every log."""
    fields = msgspec.json.decode(request, type=dict[str, Raw])
    try:
        header = msgspec.json.decode(fields["header"], type=dict[str, Raw])
    except (KeyError, msgspec.ValidationError):
        return request
    header.pop("tools", None)
    return Raw(msgspec.json.encode({**fields, "header": header}))

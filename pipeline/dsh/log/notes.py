"""Payloads of the small events that are both kept whole and read."""

from typing import Any

import msgspec
from msgspec import Raw

from .events import ABSENT, Part, Payload, Reason, Route, Source, Step, Usage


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
    "schedule/change": ScheduleChanged,
}
DECODERS: dict[str, msgspec.json.Decoder[Any]] = {
    name: msgspec.json.Decoder(payload, strict=False) for name, payload in PAYLOADS.items()
}


def without_tool_schemas(request: Raw) -> Raw:
    """A request header without the tool definitions, which repeat in every log."""
    fields = msgspec.json.decode(request, type=dict[str, Raw])
    header = msgspec.json.decode(fields.get("header", b"null"), type=dict[str, Raw] | None)
    if not header:
        return request
    header.pop("tools", None)
    return Raw(msgspec.json.encode({**fields, "header": header}))

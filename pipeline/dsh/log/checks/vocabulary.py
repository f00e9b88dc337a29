"""The events that the host knows in each format, and what it asks of each."""

from . import old_payloads
from .faults import Event
from .shapes import (
    OpenRecord,
    Place,
    Record,
    Shape,
    Variants,
    anything,
    array,
    count,
    flag,
    integer,
    misfits,
    name,
    never,
    true,
)

# What only hosts after 0.2.1rc2 write.
NEWER_TYPES = frozenset({"workspace-root/change", "action-cards/decision"})
NEWER_SOURCE_KINDS = frozenset({"im"})

OLD_SOURCE_KINDS = frozenset(old_payloads.SOURCES)
PACKED_TYPES = frozenset({"text-chunks", "reasoning-chunks", "tool-call-chunks"})
SURFACE_TYPES = frozenset({"system/message", "developer/message", "user/message", "assistant/message", "tool/result"})
# The earliest hosts' names, which the host translates.
EARLY_TYPES = {
    "steering/message": "user/message",
    **{f"compact/{part}": f"compaction/{part}" for part in ("start", "summary", "end", "prune")},
}

_ENVELOPE: dict[str, Shape] = {"type": name, "seq": count, "time": integer, "data": anything, "ignorable_": true}
LOG_ENVELOPE = Record(**_ENVELOPE)
SURFACE_ENVELOPE = Record(**_ENVELOPE, surfaceOp=anything, sourceEventSeqs_=array)
UNKNOWN_ENVELOPE = Record(**_ENVELOPE, surfaceOp_=anything, sourceEventSeqs_=anything)

_TYPES_OF_3 = (old_payloads.FORMAT_2.keys() - {"tool/code-dispatch", "tool/code-dispatch-start"}) | {
    "deliverables/presented",
    "image/offload",
    "subagent/catalog",
    "system/message",
    "tool/ptc-dispatch",
    "tool/ptc-dispatch-start",
    "workspace/changes",
}
_TYPES_OF_4 = _TYPES_OF_3 | {"developer/message", "job/registered", "job/settled", "working-directory/change"}
_ANY_SOURCE = OpenRecord(kind=name)


def _message(role: str, source: Shape = _ANY_SOURCE, content: Shape = array, **more: Shape) -> Record:
    return OpenRecord(id=name, role={role}, source=source, content=content, **more)


_TOOL_SOURCE = OpenRecord(kind={"tool"}, callId=name)
_BLOCKS: Shape = [Variants("type", {"tool-call": OpenRecord(id=name)}, otherwise=OpenRecord())]
_FORMAT_3: dict[str, Shape] = dict.fromkeys(_TYPES_OF_3, anything) | {
    "user/message": _message("user"),
    "system/message": OpenRecord(message=_message("system")),
    "assistant/message": OpenRecord(
        message=_message("assistant", OpenRecord(kind={"model"}, provider=name, model=name), _BLOCKS), stream=array
    ),
    "assistant/attempt": OpenRecord(stream=array),
    "tool/call": OpenRecord(callId=name),
    "tool/result": OpenRecord(message=_message("user", _TOOL_SOURCE, [OpenRecord(toolCallId=name)])),
    "agent/inbox/spliced": OpenRecord(inserted=[OpenRecord(id=name, source=_ANY_SOURCE)]),
    "request/header": OpenRecord(
        header=OpenRecord(config=OpenRecord(provider=name, model=name, reasoningEffort_=name), system_=never),
        reason={"initial", "resume", "change", "series"},
        startsSeries_=true,
    ),
}
_FORMAT_4: dict[str, Shape] = {
    **dict.fromkeys(_TYPES_OF_4, anything),
    **_FORMAT_3,
    "system/message": OpenRecord(message=_message("system", OpenRecord(kind={"system-prompt"}))),
    "developer/message": OpenRecord(message=_message("developer")),
    "tool/result": OpenRecord(message=_message("tool", _TOOL_SOURCE, toolCallId=name, isError_=flag)),
}
PAYLOADS = (old_payloads.FORMAT_0, old_payloads.FORMAT_0, old_payloads.FORMAT_2, _FORMAT_3, _FORMAT_4)


def known_types(version: int) -> frozenset[str]:
    return frozenset(PAYLOADS[version]) | (PACKED_TYPES.union(EARLY_TYPES) if version < 2 else frozenset())


def unexpected_members(event: Event, version: int) -> list[Place]:
    """The path from the event to each member for which the host refuses it."""
    if event["type"] not in PAYLOADS[version]:
        return []
    envelope = SURFACE_ENVELOPE if event["type"] in SURFACE_TYPES else LOG_ENVELOPE
    found = misfits(event, envelope) + misfits(event.get("data"), PAYLOADS[version][event["type"]], ("data",))
    return [misfit.place for misfit in found if misfit.is_extra]

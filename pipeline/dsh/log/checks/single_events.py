"""What can be wrong with one event, whatever comes before it."""

from typing import Any

from . import vocabulary
from .faults import NEWER_HOST, Event, Faults
from .shapes import Misfit, misfits

_CALL_IDS = {"callId", "toolCallId", "rootCallId", "parentCallId"}
_MESSAGE_LISTS = {"agent/inbox/spliced": "inserted", "session/title-llm-request": "messages"}


def messages_in(event: Event) -> list[Any]:
    kind, data = event["type"], event["data"]
    if kind in vocabulary.SURFACE_TYPES:
        return [data if kind == "user/message" else data["message"]]
    return list(data[_MESSAGE_LISTS[kind]]) if kind in _MESSAGE_LISTS else []


def in_later_form(event: Event) -> Event:
    """An event of the earliest hosts, which logged a message's parts loose, as the host translates it."""
    kind, data = vocabulary.EARLY_TYPES.get(event["type"], event["type"]), event.get("data")
    if type(data) is not dict:
        return event
    if event["type"] == "steering/message":
        data = data.get("message") or {key: value for key, value in data.items() if key != "turn"}
    if "content" in data and not data.keys() & {"id", "role", "message"}:
        rest = {key: value for key, value in data.items() if key not in ("content", "provenance", "callId", "isError")}
        message = {"id": "early", "role": "user", "content": data["content"]}
        if kind == "user/message":
            data = data | message
        elif kind == "assistant/message" and type(data.get("provenance")) is dict:
            data = rest | {"message": message | {"role": "assistant", "source": data["provenance"] | {"kind": "model"}}}
        elif kind == "tool/result" and data.keys() >= {"callId", "isError"}:
            block = {"type": "tool-result", "toolCallId": data["callId"], "content": data["content"]}
            data = rest | {
                "message": message | {"content": [block], "source": {"kind": "tool", "callId": data["callId"]}}
            }
    return event | {"type": kind, "data": data}


def check_event(event: Event, version: int, faults: Faults) -> None:
    kind = event["type"]
    if (payload := vocabulary.PAYLOADS[version].get(kind)) is None:
        _note_misfits(event, misfits(event, vocabulary.UNKNOWN_ENVELOPE), faults)
        if kind in vocabulary.NEWER_TYPES:
            faults.add_in(event, NEWER_HOST, name=kind)
        elif version < 3 or event.get("ignorable") is not True:
            faults.add_in(event, "unknown_event")
        return
    envelope = vocabulary.SURFACE_ENVELOPE if kind in vocabulary.SURFACE_TYPES else vocabulary.LOG_ENVELOPE
    if found := misfits(event, envelope) + misfits(event.get("data"), payload, ("data",)):
        _note_misfits(event, found, faults)
    elif kind == "tool/result" and (member := _odd_part_of_result(event["data"], version)):
        faults.add_in(event, "bad_event", member=member)
    if kind == "subagent/descriptor" and version < 3 and event["data"]["version"] != 3:
        faults.add_in(event, "old_descriptor", version=str(event["data"]["version"]))
    for message in messages_in(event):
        _check_source(event, message["source"]["kind"], version, faults)


def _note_misfits(event: Event, found: list[Misfit], faults: Faults) -> None:
    for place, is_extra in sorted(found, key=str):
        member = ".".join(map(str, place))
        if is_extra:
            faults.add_in(event, "extra_member", member=member)
        elif place[-1] in _CALL_IDS or (place[-1] == "id" and "content" in place):
            faults.add_in(event, "empty_call_id")
        elif place[-1] == "id" and (event["type"] in vocabulary.SURFACE_TYPES or event["type"] in _MESSAGE_LISTS):
            faults.add_in(event, "no_message_id")
        else:
            faults.add_in(event, "bad_event", member=member)


def _odd_part_of_result(data: dict[str, Any], version: int) -> str | None:
    message = data["message"]
    outcomes = [message] if version >= 4 else message["content"]
    if len(outcomes) != 1 or outcomes[0].get("toolCallId") != message["source"]["callId"]:
        return "toolCallId"
    return "isError" if "error" in data and outcomes[0].get("isError") is not True else None


def _check_source(event: Event, kind: str, version: int, faults: Faults) -> None:
    if kind in vocabulary.NEWER_SOURCE_KINDS:
        if version < 3:  # later formats take any kind
            faults.add_in(event, NEWER_HOST, name=kind)
    elif (version < 3 and kind not in vocabulary.OLD_SOURCE_KINDS) or (version >= 4 and kind == "plugin"):
        faults.add_in(event, "source_kind", source=str(kind))

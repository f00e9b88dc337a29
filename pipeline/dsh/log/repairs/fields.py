"""The repairs that change one event in its place."""

import uuid
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from typing import Any

import msgspec

from ..checks import vocabulary
from .report import Report, refusal
from .rows import Json, Row, blocks_in

_ID_SPACE = uuid.UUID("5d0f3c1e-6b1a-4f0e-9a57-2c8e7b4d9f13")
_HOSTS_OWN_SOURCES = {"@deepseek-ai/dsh-system-prompt": "system-prompt", "compact": "compact-checkpoint"}
_MISSING_IMAGE = "[An image was here, but its file is missing.]"


class Fields:
    def __init__(self, header: Json, missing_images: Collection[str], report: Report) -> None:
        self._header, self._version = header, header["version"]
        self._missing_images, self._report = missing_images, report
        self._known_types = vocabulary.known_types(self._version)
        self._sandbox_mode: Json | None = None
        self._is_compacting = False
        self._queued_ids: defaultdict[bytes, list[str]] = defaultdict(list)  # by the message's content
        self._result_ids: dict[int | None, str] = {}  # those that were made up here, by seq
        self._without_images: set[int | None] = set()

    def mended(self, rows: Iterable[Row]) -> Iterator[Row]:
        for row in rows:
            if row.type in self._known_types:
                self._mend(row)
            else:
                self._mend_plugin_event(row)
            yield row

    def _mend_plugin_event(self, row: Row) -> None:
        row.is_a_plugins = True
        if self._version >= 3:
            if row.event.get("ignorable") is not True:
                row.event["ignorable"] = True
                self._report.changes["mark_ignorable"] += 1
            return
        # Older formats allow no unknown event at all. One that changes nothing keeps the numbers as they are.
        self._report.changes["replace_plugin_events"] += 1
        row.event = {"type": "sandbox/mode", "seq": row.seq, "time": row.time, "data": self._sandbox_mode}
        if self._sandbox_mode is None:
            row.event |= {"type": "session/end-seed", "data": {}}
            row.is_dropped = self._is_compacting or "parentSession" in self._header  # there it would mean something

    def _mend(self, row: Row) -> None:
        if row.type == "sandbox/mode":
            self._sandbox_mode = row.data
        elif row.type in ("compaction/start", "compaction/end"):
            self._is_compacting = row.type == "compaction/start"
        elif row.type == "subagent/descriptor" and row.data.get("version") == 2 and self._version < 3:
            row.data["version"] = 3
            self._report.changes["descriptor"] += 1
        elif row.type == "image/offload" and any(t["seq"] in self._without_images for t in row.data["targets"]):
            raise refusal("offloaded")
        for place, message in enumerate(_messages_in(row)):
            self._mend_source(message)
            self._mend_images(message.get("content"), row)
            if not message.get("id"):
                message["id"] = self._new_id(message, row, place)
                self._report.changes["message_ids"] += 1
        for name in ("content", "summary", "rawOutput"):  # of nested calls and compactions
            self._mend_images(row.data.get(name), row)
        for holder, name in _unexpected_members(row, self._version):
            del holder[name]
            self._report.changes["remove_members"] += 1

    def _mend_source(self, message: Json) -> None:
        source = message.get("source")
        kind = source.get("kind") if isinstance(source, dict) else None
        if not kind or not isinstance(source, dict):
            return
        if self._version < 3 and kind not in vocabulary.OLD_SOURCE_KINDS:
            message["source"] = {"kind": "plugin", "plugin": kind}
        elif self._version >= 4 and kind == "plugin":
            plugin = source.pop("plugin", "unknown")
            source["kind"] = _HOSTS_OWN_SOURCES.get(plugin, f"plugin:{plugin}")
        else:
            return
        self._report.changes["sources"] += 1

    def _mend_images(self, content: object, row: Row) -> None:
        for block in blocks_in(content) if self._missing_images else ():
            if block.get("type") == "image" and block.get("attachment", {}).get("attachmentId") in self._missing_images:
                self._report.missing_images.add(block["attachment"]["attachmentId"])
                self._report.losses["images"] = len(self._report.missing_images)
                self._report.changes["images"] += 1
                self._without_images.add(row.seq)
                block.clear()
                block.update(type="text", text=_MISSING_IMAGE)

    def _new_id(self, message: Json, row: Row, place: int) -> str:
        """A queued prompt and a shortened result are logged twice, and need the same id both times."""
        new_id = str(uuid.uuid5(_ID_SPACE, f"{row.seq}/{row.time}/{place}"))
        content = msgspec.json.encode(message.get("content"))
        if row.type == "agent/inbox/spliced":
            self._queued_ids[content].append(new_id)
        elif row.type == "user/message" and self._queued_ids.get(content):
            return self._queued_ids[content].pop(0)
        elif row.type == "tool/result":
            earlier = self._result_ids.get(next(row.cited(), -1)) if row.replaces else None
            return self._result_ids.setdefault(row.seq, earlier or new_id)
        return new_id


def _messages_in(row: Row) -> list[Json]:
    if row.type == "agent/inbox/spliced":
        return list(row.data["inserted"])
    if row.type == "session/title-llm-request":
        return list(row.data["messages"])
    return [row.message] if "content" in row.message and "source" in row.message else []


def _unexpected_members(row: Row, version: int) -> list[tuple[Json, str]]:
    """Each as the object that holds it, and its name."""
    found = []
    for *path, name in vocabulary.unexpected_members(row.event, version):
        holder: Any = row.event
        for part in path:
            holder = holder[part]
        found.append((holder, str(name)))
    return found

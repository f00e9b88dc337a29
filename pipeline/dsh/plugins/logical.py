"""A log as the decoded header and events that dsh-chat-prune imports from."""

from typing import Any, BinaryIO

import msgspec
from msgspec import Raw

from .. import layout
from ..log.decode import UNDECODABLE, find_cut
from ..log.frames import LogStream
from ..log.header import NEWEST_FORMAT
from ..log.limits import Limits, OverLimit
from .package import MAX_EXPANDED, Logical


def logical_form(file: BinaryIO, name: str) -> Logical | None:
    """None for an older format, which only the host can migrate, and for a log that does not decode exactly."""
    if layout.log_version(name) != NEWEST_FORMAT:
        return None
    try:
        text = b"".join(LogStream(file, layout.is_zstd(name), Limits(None, MAX_EXPANDED, None)).complete())
        first, _, body = text.partition(b"\n")
        header = msgspec.json.decode(first, type=dict[str, Any])
        events: list[dict[str, Any]] = msgspec.json.Decoder(dict[str, Raw]).decode_lines(body)
        for event in events:
            if "sourceEventSeqs" in event:  # ranges are how the log stores them, not what the host hands out
                cited = msgspec.json.decode(event["sourceEventSeqs"], type=list[int | tuple[int, int]])
                spans = (
                    range(item, item + 1) if isinstance(item, int) else range(item[0], item[1] + 1) for item in cited
                )
                event["sourceEventSeqs"] = [seq for span in spans for seq in span[: len(events)]]
    except (OverLimit, *UNDECODABLE):
        return None
    del header["type"]
    cut = find_cut(iter([body])) if header.get("isSeeded") else None
    return Logical(header, cut or 0, Raw(msgspec.json.encode(events)))

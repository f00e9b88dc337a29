"""The text and the attachments in a message's parts."""

import re
from collections.abc import Iterator
from typing import Any

import msgspec
import stringzilla
import xxhash
from msgspec import Raw

from ..dsh.log.events import Part
from ..dsh.log.text import repair

_ATTACHMENT_ID = re.compile(r"sha256:[0-9a-f]{64}")
_STARTS_VISIBLY = re.compile(rb'"[!#-\[\]-~\xe4-\xe9]').match  # printable ASCII or a Chinese character
_is_string = re.compile(b'"').match
_decode_any = msgspec.json.Decoder(float_hook=str).decode
EMPTY = Raw(b'""')

Attachment = tuple[str, dict[str, Any]]


def is_blank(text: Raw) -> bool:
    if _STARTS_VISIBLY(text):
        return False
    return not (_is_string(text) and msgspec.json.decode(text).strip())


def text_hash(text: Raw) -> str:
    """Of the text itself, since JSON can spell one character in several ways."""
    return xxhash.xxh3_128_hexdigest(msgspec.json.decode(text, type=str).encode())


def joined(texts: list[Raw]) -> Raw:
    """JSON strings joined by newlines, without decoding them."""
    inner = [memoryview(text)[1:-1] for text in texts if _is_string(text)]
    return Raw(b'"' + rb"\n".join(inner) + b'"') if inner else EMPTY


def split(parts: list[Part]) -> tuple[Raw, list[Attachment]]:
    """The text of some parts, and their attachments."""
    if len(parts) == 1 and (only := parts[0]).type == "text" and _is_string(only.text) and not only.content:
        return only.text, []  # nearly always
    return joined([part.text for part in parts if part.type == "text" and part.text]), attachments_of(parts)


def _is_attachment(kind: object, attachment: Any) -> bool:
    if kind not in ("image", "file") or not isinstance(attachment, dict):
        return False
    attachment_id = attachment.get("attachmentId")
    return isinstance(attachment_id, str) and bool(_ATTACHMENT_ID.fullmatch(attachment_id))


def attachments_of(parts: list[Part]) -> list[Attachment]:
    found = []
    for part in parts:
        if part.attachment and _is_attachment(part.type, part.attachment):
            found.append((part.type, part.attachment))
        elif isinstance(part.content, list):
            found += attachments_of(part.content)
    return found


def attachments_in(json: Raw) -> Iterator[Attachment]:
    """Attachment parts at any depth of a payload whose shape is not known."""
    if len(json) < 100 or not stringzilla.contains(memoryview(json), b"attachmentId"):
        return
    try:
        pending = [_decode_any(json)]
    except msgspec.DecodeError:  # a huge integer, which nothing has had to decode so far
        pending = [_decode_any(repair(bytes(json)))]
    while pending:
        value = pending.pop()
        if isinstance(value, list):
            pending += reversed(value)
        elif isinstance(value, dict) and _is_attachment(value.get("type"), value.get("attachment")):
            yield value["type"], value["attachment"]
        elif isinstance(value, dict):
            pending += reversed(value.values())

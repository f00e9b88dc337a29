"""Masking any text that the user wants to share."""

from ...masking.masker import Masked, Masker
from ..context import Call, service
from ..results import Answer


class Redacted(Answer):
    text: str
    masked: Masked


@service
def redact(call: Call, text: str, *, cwd: str | None = None) -> Redacted:
    """Any text, masked as a conversation is. `cwd` is a directory that shows one more home to hide."""
    masker = Masker([cwd])
    return Redacted(masker.text(text), masker.masked)

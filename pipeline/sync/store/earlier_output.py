"""Tells from an existing file's name and first bytes whether it could be an earlier output of the same kind."""

import codecs
from pathlib import Path

from ...notices import Notice, notice

TEXT, PAGE, PLAN = "text", "page", "plan"
START_BYTES = 4096

_SOURCE_ENDINGS = """
    bat c cc cjs cmd cpp cs css go h hpp ini ipynb java js jsx kt lua mjs php pl ps1 py r rb rs scala sh sql swift ts
    tsx vue yaml yml
"""


def kind_of(content: bytes) -> str:
    """TEXT, PAGE or PLAN. Anything else goes by its first bytes, which is where file formats put their signature."""
    start = content[:START_BYTES]
    is_utf16 = start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))  # as Windows PowerShell's `>` writes
    try:  # an incremental decoder lets the last character be cut short
        text = codecs.getincrementaldecoder("utf-16" if is_utf16 else "utf-8-sig")().decode(start).lstrip()
    except UnicodeError:
        return start[:3].hex()
    if "\0" in text or text.startswith("%PDF-"):
        return start[:3].hex()
    if text.lower().startswith(("<!doctype html", "<html")):
        return PAGE
    return PLAN if text.startswith("{") else TEXT


def why_not_replaceable(file: Path, start: bytes, kind: str | None) -> Notice | None:
    """What the file is instead. Without a `kind`, only its name and a script's first line count."""
    if not start:
        return None
    if file.name.startswith("."):
        return notice("file.kind_hidden")
    if file.suffix[1:].lower() in _SOURCE_ENDINGS.split() or start.startswith(b"#!"):
        return notice("file.kind_source")
    fitting = (TEXT, PAGE, PLAN) if kind == TEXT else (kind,)
    return None if kind is None or kind_of(start) in fitting else notice("file.kind_other")

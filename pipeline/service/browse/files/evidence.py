"""What one call of a file tool shows of a file, whichever tool it was."""

import re
from contextlib import suppress
from typing import Any, Literal, TypeVar

import msgspec
from msgspec import Struct

from ...results import Row

T = TypeVar("T")

_PATCH_HEADER = re.compile(r"^\*\*\* (?:(?:Add|Update|Delete) File: (.*)|End Patch.*)\n?", re.MULTILINE)


class Hunk(Struct, rename="camel"):
    """Some whole lines before and after a change, with those around them."""

    old_text: str | None = None
    new_text: str = ""


class Line(Struct):
    number: int
    text: str


class _Meta(Struct, rename="camel"):
    diffs: list[Hunk] = []
    lines: list[Line] = []
    total_lines: int | None = None


class _Arguments(Struct):
    content: str | None = None
    old_string: str | None = None
    new_string: str = ""
    replace_all: bool = False
    # As the tool str_replace_editor calls them.
    file_text: str | None = None
    old_str: str | None = None
    new_str: str = ""
    insert_line: int | None = None


class Evidence(Struct):
    operation: Literal["write", "edit", "delete", "read", "shell"]
    source: str | None = None  # the home, since one path on two machines is two files
    content: str | None = None  # all that was written
    is_new: bool = False
    replacement: tuple[str, str] | None = None
    replaces_all: bool = False
    insertion: tuple[int, str] | None = None  # after this many lines
    hunks: list[Hunk] = []
    lines: list[Line] = []  # that were read
    total_lines: int | None = None


def evidence_of(row: Row) -> Evidence:
    """From a row of `_file_evidence`, with its JSON decoded. An odd field leaves the text unknown."""
    if row["patch"] is not None:
        return _of_patch(row)
    given, meta = _understood(row["args"], _Arguments), _understood(row["meta"], _Meta)
    found = Evidence(row["operation"], row["source"], is_new=bool(row["is_new"]), replaces_all=given.replace_all)
    found.hunks, found.lines, found.total_lines = meta.diffs, meta.lines, meta.total_lines
    found.content = given.file_text if given.content is None else given.content
    if given.old_string:
        found.replacement = given.old_string, given.new_string
    elif given.old_str:
        found.replacement = given.old_str, given.new_str
    elif given.insert_line is not None:
        found.insertion = given.insert_line, given.new_str
    return found


def _understood(value: Any, kind: type[T]) -> T:
    with suppress(msgspec.ValidationError):
        return msgspec.convert(value, kind)
    return kind()


def _of_patch(row: Row) -> Evidence:
    """A patch has a section for each file, whose lines start with a space, + or -, and whose hunks start with @@."""
    _, *parts = _PATCH_HEADER.split(row["patch"].replace("\r\n", "\n"))
    sections = zip(parts[::2], parts[1::2], strict=True)
    section = next((text for name, text in sections if (name or "").strip() == row["named_path"]), "")
    found = Evidence(row["operation"], row["source"])
    for part in re.split(r"^@@.*\n", section, flags=re.MULTILINE):
        lines = part.removesuffix("\n").split("\n")
        old, new = ([line[1:] for line in lines if line[:1] in ("", " ", sign)] for sign in "-+")
        if found.operation == "write":
            found.content = "".join(f"{line}\n" for line in new if part)
        elif old != new:
            found.hunks.append(Hunk("\n".join(old) if old else None, "\n".join(new)))
    if re.search(r"^\*\*\* Move to: ", section, re.MULTILINE):
        found.operation = "delete"
    return found

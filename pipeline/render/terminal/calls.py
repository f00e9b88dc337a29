"""What a tool call was, read from its arguments: a question, an edit, or something with a gist. Pages use it too."""

import difflib
import json
from collections.abc import Iterator
from typing import Any, NamedTuple

from ...service.results import Row
from ..text import inert

# A search is known by its pattern, and not by the folder that it looked in.
_GIST = ("description", "pattern", "file_path", "path", "command", "query", "url")
_OLD_AND_NEW = (("old_string", "new_string"), ("old_str", "new_str"))
_MOST_LINES_COMPARED = 2_000


class Option(NamedTuple):
    label: str
    description: str
    is_chosen: bool


class Question(NamedTuple):
    text: str
    options: list[Option]
    typed: str  # what the user wrote, in place of an option or beside it


def fields_of(text: str | None) -> dict[str, Any] | None:
    try:
        fields = json.loads(text or "")
    except (ValueError, RecursionError):
        return None
    return fields if isinstance(fields, dict) else None


def gist(arguments: str) -> str:
    """What the call is about, for the line that stands for it while it is folded."""
    fields = fields_of(arguments) or {}
    return next((fields[name] for name in _GIST if isinstance(fields.get(name), str)), arguments)


def file_of(arguments: str | None) -> str | None:
    """The file that the call is about, if that is its gist."""
    fields = fields_of(arguments) or {}
    path = fields.get("file_path", fields.get("path"))
    return path if isinstance(path, str) and path == gist(arguments or "") else None


def questions(block: Row) -> list[Question]:
    """Empty for any other block, and for a call that cannot be understood, which is then shown as it was logged."""
    if block["name"] != "ask_user_question":
        return []
    asked = _objects(fields_of(block["arguments"]), "questions")
    answers = {str(answer.get("id")): answer for answer in _objects(fields_of(block["result"]), "answers")}
    if not all(_text(each, "question") for each in asked):
        return []
    return [_question(each, answers.get(str(each.get("id")), {})) for each in asked]


def _question(asked: dict[str, Any], answer: dict[str, Any]) -> Question:
    selected = answer.get("selected")
    chosen = [str(label) for label in selected] if isinstance(selected, list) else []
    offered = {_text(option, "label"): _text(option, "description") for option in _objects(asked, "options")}
    options = [Option(label, offered.get(label, ""), label in chosen) for label in dict.fromkeys([*offered, *chosen])]
    return Question(_text(asked, "question"), options, _text(answer, "custom"))


def other_reply(block: Row) -> str | None:
    """The result of a question that holds no answers, such as that the user dismissed it."""
    return None if _objects(fields_of(block["result"]), "answers") else block["result"]


def _objects(fields: dict[str, Any] | None, name: str) -> list[dict[str, Any]]:
    listed = (fields or {}).get(name)
    return [each for each in listed if isinstance(each, dict)] if isinstance(listed, list) else []


def _text(fields: dict[str, Any], name: str) -> str:
    return text if isinstance(text := fields.get(name), str) else ""


def split_edit(tool: str, fields: dict[str, Any]) -> tuple[dict[str, Any], list[str]]:
    """The call's other fields, and its edit as lines that start with a space, `-` or `+`."""
    for names in _OLD_AND_NEW:
        old, new = (fields.get(name) for name in names)
        if isinstance(old, str) and isinstance(new, str):
            return {name: value for name, value in fields.items() if name not in names}, list(_difference(old, new))
    for name in ("input", "patch") if tool == "apply_patch" else ():
        if patch := _text(fields, name):
            return {other: value for other, value in fields.items() if other != name}, inert(patch).split("\n")
    return fields, []


def _difference(old: str, new: str) -> Iterator[str]:
    before, after = (inert(text).split("\n") if text else [] for text in (old, new))
    steps: list[tuple[Any, int, int, int, int]] = [("replace", 0, len(before), 0, len(after))]
    if len(before) + len(after) <= _MOST_LINES_COMPARED:
        steps = list(difflib.SequenceMatcher(None, before, after).get_opcodes())
    for step, old_start, old_end, new_start, new_end in steps:
        if step == "equal":
            yield from (f"  {line}" for line in before[old_start:old_end])
        else:
            yield from (f"- {line}" for line in before[old_start:old_end])
            yield from (f"+ {line}" for line in after[new_start:new_end])

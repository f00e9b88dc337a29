"""A tool call's arguments as HTML: a command as code, an edit as a difference, a new file in its language."""

import difflib
import json
from collections.abc import Iterator
from typing import Any

from markupsafe import Markup

from ..text import inert, one_line
from .markup import code_html, markdown_html

_GIST = ("description", "file_path", "path", "command", "pattern", "query", "url")
_SHELLS = {"bash": "bash", "pwsh": "powershell", "powershell": "powershell"}
_MOST_LINES_COMPARED = 2_000


def _fields(arguments: str) -> dict[str, Any] | None:
    try:
        fields = json.loads(arguments)
    except (ValueError, RecursionError):
        return None
    return fields if isinstance(fields, dict) else None


def gist(arguments: str) -> str:
    """What the call is about, for the line that stands for it while it is folded."""
    fields = _fields(arguments) or {}
    return next((fields[name] for name in _GIST if isinstance(fields.get(name), str)), arguments)


def arguments_html(tool: str, arguments: str) -> Markup:
    fields = _fields(arguments)
    return code_html(arguments) if fields is None else Markup().join(_parts(tool, fields))


def _parts(tool: str, fields: dict[str, Any]) -> Iterator[Markup]:
    old, new = fields.get("old_string"), fields.get("new_string")
    difference = Markup()
    if isinstance(old, str) and isinstance(new, str):
        difference = _difference(old, new)
        del fields["old_string"], fields["new_string"]
    for name, value in fields.items():
        text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, indent=2)
        label = Markup('<p class="field"><span>{}</span> {}</p>')
        if name == "command":
            yield code_html(text, _SHELLS.get(tool, ""))
        elif name == "content" and isinstance(value, str):
            yield code_html(text, file_name=str(fields.get("file_path", "")))
        elif "\n" not in text:
            yield label.format(one_line(name), one_line(text))
        else:
            yield label.format(one_line(name), "")
            yield markdown_html(text) if name == "prompt" else code_html(text, "" if text is value else "json")
    yield difference


def _difference(old: str, new: str) -> Markup:
    before, after = (inert(text).split("\n") if text else [] for text in (old, new))
    steps: list[tuple[Any, int, int, int, int]] = [("replace", 0, len(before), 0, len(after))]
    if len(before) + len(after) <= _MOST_LINES_COMPARED:
        steps = list(difflib.SequenceMatcher(None, before, after).get_opcodes())
    lines = []
    for step, old_start, old_end, new_start, new_end in steps:
        if step == "equal":
            lines += [Markup("<span>  {}</span>").format(line) for line in before[old_start:old_end]]
        else:
            lines += [Markup("<del>- {}</del>").format(line) for line in before[old_start:old_end]]
            lines += [Markup("<ins>+ {}</ins>").format(line) for line in after[new_start:new_end]]
    return Markup('<pre class="difference">{}</pre>').format(Markup().join(lines))

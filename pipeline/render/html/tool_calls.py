"""A tool call's arguments as HTML: a command as code, an edit as a difference, a new file in its language."""

import json
from collections.abc import Iterator
from typing import Any

from markupsafe import Markup

from ...service.results import Row
from ..terminal import calls
from ..text import inert, one_line
from .markup import code_html, markdown_html

_SHELLS = {"bash": "bash", "pwsh": "powershell", "powershell": "powershell"}
_TAGS = {"-": "del", "+": "ins"}


def arguments_html(tool: str, arguments: str) -> Markup:
    fields = calls.fields_of(arguments)
    return code_html(arguments) if fields is None else Markup().join(_parts(tool, fields))


def _parts(tool: str, fields: dict[str, Any]) -> Iterator[Markup]:
    fields, edit = calls.split_edit(tool, fields)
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
    yield _difference(edit)


def _difference(lines: list[str]) -> Markup:
    tagged = (Markup("<{0}>{1}</{0}>").format(_TAGS.get(line[:1], "span"), line) for line in lines)
    return Markup('<pre class="difference">{}</pre>').format(Markup().join(tagged)) if lines else Markup()


def questions_html(block: Row) -> Markup:
    """Each question with its options, the chosen ones marked, and what the user typed."""
    parts = []
    for question in calls.questions(block):
        options = Markup().join(map(_option_html, question.options))
        parts.append(Markup('<p class="typed">{}</p><ul class="options">{}</ul>').format(inert(question.text), options))
        if question.typed:
            parts.append(Markup('<p class="typed chosen">✓ {}</p>').format(inert(question.typed)))
    if reply := calls.other_reply(block):
        parts.append(Markup('<p class="field"><span>{}</span></p>').format(inert(reply)))
    return Markup().join(parts)


def _option_html(option: calls.Option) -> Markup:
    item = '<li class="chosen">✓ {} <span>{}</span></li>' if option.is_chosen else "<li>○ {} <span>{}</span></li>"
    return Markup(item).format(inert(option.label), inert(option.description))

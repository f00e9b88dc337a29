"""One block of a conversation as HTML, for the page to share and for the window."""

import re

from markupsafe import Markup

from ...service.results import Row
from ..terminal import calls
from ..terminal.transcript import speaker
from ..text import inert
from . import tool_calls
from .markup import code_html, markdown_html

_FENCE = re.compile(r"^ {0,3}(?:```|~~~)", re.MULTILINE)
_LONGEST_GIST = 160


def is_message(block: Row) -> bool:
    """Any other block is folded."""
    return speaker(block) is not None


def text_html(block: Row) -> Markup:
    if calls.questions(block):
        return tool_calls.questions_html(block)
    if not (text := block["text"]):
        return Markup()
    if block["kind"] in ("assistant", "reasoning", "compaction"):
        return markdown_html(text)
    if not is_message(block):
        return code_html(text)
    # People paste logs and paths, which Markdown would mangle. A fence shows that they meant Markdown.
    return markdown_html(text) if _FENCE.search(text) else Markup('<p class="typed">{}</p>').format(inert(text))


def gist(block: Row) -> str:
    """The line that stands for the block while it is folded."""
    text = calls.gist(block["arguments"] or "") if block["kind"] == "tool" else block["text"] or ""
    return " ".join(text[: 4 * _LONGEST_GIST].split())[:_LONGEST_GIST]

"""A conversation as one self-contained HTML page."""

import base64
import hashlib
import re

from markupsafe import Markup

from ..service.reading import Transcript
from . import tool_calls, transcript
from .markup import code_html, markdown_html
from .pages import shipped, template
from .text import inert

_FENCE = re.compile(r"^ {0,3}(?:```|~~~)", re.MULTILINE)
_CHINESE = re.compile("[\u4e00-\u9fff]")
_KANA_OR_HANGUL = re.compile("[\u3040-\u30ff\uac00-\ud7af]")
_LONGEST_GIST = 160


def conversation_page(page: Transcript, expand: bool = False) -> str:
    """The policy allows this one style sheet and embedded pictures, so nothing else can run or load."""
    style = "".join(map(shipped, ("page.css", "code.css", "conversation.css")))
    said = "".join(block["text"] or "" for block in page.rows if block["kind"] in ("user", "assistant"))
    return template(
        "conversation.html.jinja",
        markdown=markdown_html,
        code=code_html,
        prompt=_prompt,
        gist=_gist,
        tool_gist=tool_calls.gist,
        describe=transcript.describe,
    ).render(
        page=page,
        expand=expand,
        style=Markup(style),
        style_hash=base64.b64encode(hashlib.sha256(style.encode()).digest()).decode(),
        # Without a language, Windows draws Chinese in a mixture of fonts.
        language="zh-Hans" if _CHINESE.search(said) and not _KANA_OR_HANGUL.search(said) else "en",
        facts=list(transcript.facts(page.summary)),
        notices=list(transcript.notices(page)),
        pictures=transcript.shown_pictures(page),
        arguments_html=tool_calls.arguments_html,
    )


def _prompt(text: str) -> Markup:
    """People paste logs and paths, which Markdown would mangle. A fence shows that they meant Markdown."""
    return markdown_html(text) if _FENCE.search(text) else Markup('<p class="typed">{}</p>').format(inert(text))


def _gist(text: str) -> str:
    return " ".join(text[: 4 * _LONGEST_GIST].split())[:_LONGEST_GIST]

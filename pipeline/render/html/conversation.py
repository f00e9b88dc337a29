"""A conversation as one self-contained HTML page."""

import base64
import hashlib
import re

from markupsafe import Markup

from ...service.browse.reading import Transcript
from ..terminal import transcript
from ..words import language
from . import blocks, tool_calls
from .markup import code_html
from .pages import shipped, template

_CHINESE = re.compile("[\u4e00-\u9fff]")
_KANA_OR_HANGUL = re.compile("[\u3040-\u30ff\uac00-\ud7af]")


def conversation_page(page: Transcript, expand: bool = False) -> str:
    """The policy allows this one style sheet and embedded pictures, so nothing else can run or load."""
    style = "".join(map(shipped, ("page.css", "code.css", "conversation.css")))
    said = "".join(block["text"] or "" for block in page.rows if block["kind"] in ("user", "assistant"))
    is_chinese = language() == "zh" or (_CHINESE.search(said) and not _KANA_OR_HANGUL.search(said))
    return template(
        "conversation.html.jinja",
        code=code_html,
        text_html=blocks.text_html,
        gist=blocks.gist,
        is_message=blocks.is_message,
        speaker=transcript.speaker,
        describe=transcript.describe,
    ).render(
        page=page,
        expand=expand,
        style=Markup(style),
        style_hash=base64.b64encode(hashlib.sha256(style.encode()).digest()).decode(),
        # Without a language, Windows draws Chinese in a mixture of fonts.
        language="zh-Hans" if is_chinese else "en",
        facts=list(transcript.facts(page.summary)),
        notices=list(transcript.notices(page)),
        pictures=transcript.shown_pictures(page),
        remarks=transcript.remarks(page),
        arguments_html=tool_calls.arguments_html,
    )

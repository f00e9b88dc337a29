"""Markdown and code from a conversation as HTML that runs nothing and fetches nothing."""

import re
from collections.abc import Sequence
from functools import cache, lru_cache
from html import escape
from typing import Any

import pygments
from markdown_it import MarkdownIt
from markdown_it.renderer import RendererHTML
from markdown_it.token import Token
from markupsafe import Markup
from pygments.formatters.html import HtmlFormatter
from pygments.lexer import Lexer
from pygments.lexers import get_lexer_by_name, get_lexer_for_filename
from pygments.util import ClassNotFound

from ..text import inert

# Longer texts are shown plain, since both libraries take seconds for a megabyte.
_LONGEST_CODE, _LONGEST_MARKDOWN = 50_000, 300_000
_SAFE_LINK = re.compile(r"https?://|mailto:", re.IGNORECASE)
_LINK = '<a href="{0}" title="{0}" rel="noopener noreferrer nofollow">'
# CommonMark does not end bold text between Chinese punctuation and the next character, where models often end it.
_CHINESE_BOLD = re.compile(r"\*\*(?=[^*]*[\u3000-\u9fff\uff00-\uffef\u201c\u201d])([^*\s][^*]*)\*\*")
_FORMATTER = HtmlFormatter(nowrap=True)


def markdown_html(text: str) -> Markup:
    """HTML in the text is shown as typed, an image becomes a link, and only web and mail links can be followed."""
    if len(text) > _LONGEST_MARKDOWN:
        return code_html(text)
    return Markup(_parser().render(inert(text)))


def code_html(code: str, language: str = "", file_name: str = "") -> Markup:
    """Highlighted, if the language or the file's name is known. `code.css` has the colours."""
    code = inert(code)
    lexer = _lexer(language, re.sub(r".*[\\/]", "", file_name)) if len(code) <= _LONGEST_CODE else None
    body = pygments.highlight(code, lexer, _FORMATTER) if lexer else escape(code)
    return Markup(f'<pre class="code"><code>{body}</code></pre>\n')


@lru_cache(maxsize=1_024)
def _lexer(language: str, file_name: str) -> Lexer | None:
    try:
        if language:
            return get_lexer_by_name(language, stripnl=False)
        return get_lexer_for_filename(file_name, stripnl=False) if file_name else None
    except ClassNotFound:
        return None


class _Renderer(RendererHTML):
    """markdown-it calls the method that is named after each token's type."""

    def fence(self, tokens: Sequence[Token], idx: int, *_: Any) -> str:
        return str(code_html(tokens[idx].content, "".join(tokens[idx].info.split()[:1])))

    def code_block(self, tokens: Sequence[Token], idx: int, *_: Any) -> str:
        return str(code_html(tokens[idx].content))

    def text(self, tokens: Sequence[Token], idx: int, *_: Any) -> str:
        return _CHINESE_BOLD.sub(r"<strong>\1</strong>", escape(inert(tokens[idx].content)))

    def link_open(self, tokens: Sequence[Token], idx: int, *_: Any) -> str:
        return _link(str(tokens[idx].attrs["href"]))

    def image(self, tokens: Sequence[Token], idx: int, *_: Any) -> str:
        label = f"[image: {tokens[idx].content}]" if tokens[idx].content else "[image]"
        return f"{_link(str(tokens[idx].attrs['src']))}{escape(label)}</a>"

    def table_open(self, *_: Any) -> str:
        return '<div class="wide"><table>\n'

    def table_close(self, *_: Any) -> str:
        return "</table></div>\n"

    def td_open(self, tokens: Sequence[Token], idx: int, *_: Any) -> str:
        """A class for the alignment, since the page's policy forbids a style attribute."""
        side = str(tokens[idx].attrs.get("style", "left")).removeprefix("text-align:")
        return f'<{tokens[idx].tag} class="{side}">'

    th_open = td_open


def _link(target: str) -> str:
    return (_LINK if _SAFE_LINK.match(target) else '<a title="{0}">').format(escape(target))


@cache
def _parser() -> MarkdownIt:
    return MarkdownIt("js-default", {"html": False, "breaks": True}, renderer_cls=_Renderer)

"""A conversation as a file to send to somebody."""

from pathlib import Path

from ..service.browse.reading import Transcript
from .terminal import transcript
from .text import inert

_HTML, _MARKDOWN = (".html", ".htm"), (".md", ".markdown")


def is_document(path: Path) -> bool:
    return path.suffix.lower() in (*_HTML, *_MARKDOWN)


def is_page(path: Path) -> bool:
    return path.suffix.lower() in _HTML


def document(page: Transcript, path: Path, expand: bool = False) -> str:
    """A web page if the file's name says so, and otherwise Markdown."""
    if is_page(path):
        from .html.conversation import conversation_page  # here, since it loads a Markdown parser and a highlighter

        return conversation_page(page, expand)
    return "".join(map(inert, transcript.markdown(page)))

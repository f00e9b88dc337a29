"""Labels, headings and help in the reader's language. Reasons, warnings and errors are notices instead.

English stands in the source, marked with `_`, `counted` or `pgettext`. Chinese is in the .po files beside this one,
which `python -m tests.words` checks and compiles into zh.mo.
"""

import functools
import gettext
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from importlib import resources

from ...notices import Language, Notice, word

_language: ContextVar[Language] = ContextVar("language", default="en")


@contextmanager
def speaking(chosen: Language) -> Iterator[None]:
    """The language of what is rendered within, in this thread or task only."""
    token = _language.set(chosen)
    try:
        yield
    finally:
        _language.reset(token)


def language() -> Language:
    return _language.get()


def told(said: Notice) -> str:
    """A notice for the person at the terminal."""
    return word(said, language(), "terminal")


@functools.cache
def _translations(chosen: Language) -> gettext.NullTranslations:
    if chosen == "en":
        return gettext.NullTranslations()
    with resources.files(__name__).joinpath(f"{chosen}.mo").open("rb") as file:
        return gettext.GNUTranslations(file)


def _(english: str, /, **values: object) -> str:
    """The text in the reader's language, with `values` in its {placeholders}."""
    text = english and _translations(language()).gettext(english)  # the empty text stands for the file's header
    return text.format(**values) if values else text


def counted(one: str, several: str, count: int, /, **values: object) -> str:
    """Like `_`, for a text that holds {count}."""
    return ngettext(one, several, count).format(count=f"{count:,}", **values)


def listed(items: Iterable[str]) -> str:
    return pgettext("between the items of a list", ", ").join(items)


def sentences(*parts: str) -> str:
    """Chinese puts no space between them."""
    return (" " if language() == "en" else "").join(filter(None, parts))


def ngettext(one: str, several: str, count: int) -> str:
    return _translations(language()).ngettext(one, several, count)


def pgettext(context: str, english: str) -> str:
    """For a word whose translation depends on where it stands."""
    return _translations(language()).pgettext(context, english)


def N_(english: str) -> str:
    """Marks a text that is translated later, with `_`, when the language is known."""
    return english

"""Everything that dshdb tells a person: each reason, warning, error and remedy is a code with parameters.

The code `TOPIC.NAME` is worded under `[NAME]` in TOPIC.toml, once for each language. `terminal` and `window` may each
add what to do next there, and `next` says it for both.

    [no_catalog]
    en = "there is no catalog at {path} yet."
    zh = "{path} 处还没有数据库。"
    terminal.en = "Run `dshdb sync`."
    terminal.zh = "请运行 `dshdb sync`。"

A parameter is a text, a number, another notice, or a list of these. `{count:log|logs}` gives "1 log" or "2 logs", and
`{count:=is|are}` gives only the word.
"""

import functools
import re
from importlib import resources
from typing import Any, Literal

from msgspec import UNSET, Struct, UnsetType

from ..path_text import for_people, printable

Language = Literal["en", "zh"]
FrontEnd = Literal["terminal", "window"]  # the plugin inside DSH counts as a window
LANGUAGES: tuple[Language, ...] = ("en", "zh")

_CONVERSATION = "common.conversation"
_PLACEHOLDER = re.compile(r"\{(\w+)(?::(=?)([^|{}]*)\|([^{}]*))?\}")
_LIST_SEPARATORS = {"en": ", ", "zh": "、"}
_FULL_STOPS = {"en": ".", "zh": "。"}
_SENTENCE_SEPARATORS = {"en": " ", "zh": ""}


class Notice(Struct):
    code: str
    params: "dict[str, Parameter]" = {}
    text: dict[Language, str] | UnsetType = UNSET  # only the server fills this in, for the window

    def __str__(self) -> str:
        """For programs and logs: in English, with keys for conversations, and with no front end's advice."""
        return word(self)


Parameter = str | int | float | Notice | list[str | int | Notice] | None


class NoticeError(Exception):
    """An error that may end up in front of a person."""

    def __init__(self, said: Notice) -> None:
        super().__init__(said)
        self.notice = said

    def __str__(self) -> str:
        return str(self.notice)


def notice(code: str, /, **params: object) -> Notice:
    """An error of ours stands for its notice. Any other kind of value, such as a path, is kept as its text."""
    return Notice(code, {name: _parameter(value) for name, value in params.items()})


def conversation(key: str, title: str | None = None) -> Notice:
    """A parameter that programs see as the key, and people as the title."""
    return Notice(_CONVERSATION, {"key": key, "title": title})


def word(said: Notice, language: Language = "en", front_end: FrontEnd | None = None) -> str:
    """The notice as a sentence. With a front end it is for a person, and goes on to say what to do next."""
    if said.code == _CONVERSATION and not (front_end and said.params.get("title")):
        return str(said.params["key"])
    if (entry := entry_of(said.code)) is None:  # a later release stored it
        return said.code
    text = _filled(entry[language], said, language, front_end)
    if front_end and (advice := entry.get(front_end) or entry.get("next")):
        text += "\n" if "\n" in text else _SENTENCE_SEPARATORS[language]
        text += _filled(advice[language], said, language, front_end)
    return text


def entry_of(code: str) -> dict[str, Any] | None:
    topic, _, name = code.partition(".")
    return entries(topic).get(name)


@functools.cache
def entries(topic: str) -> dict[str, dict[str, Any]]:
    import tomllib  # most commands have nothing to say

    file = resources.files(__name__) / f"{topic}.toml"
    return tomllib.loads(file.read_text("utf-8")) if topic.isidentifier() and file.is_file() else {}


def _parameter(value: object) -> Any:
    if isinstance(value, list | tuple):
        return [_parameter(item) for item in value]
    if isinstance(value, NoticeError):
        return value.notice
    return value if value is None or isinstance(value, int | float | Notice) else printable(for_people(str(value)))


def _filled(template: str, said: Notice, language: Language, front_end: FrontEnd | None) -> str:
    def shown(value: Parameter) -> str:
        if isinstance(value, Notice):
            return word(value, language, front_end)
        if isinstance(value, list):
            return _LIST_SEPARATORS[language].join(map(shown, value))
        return f"{value:,}" if isinstance(value, int) else str(value)

    def fill(placeholder: re.Match[str]) -> str:
        name, word_only, one, several = placeholder.groups()
        value = said.params.get(name)
        if isinstance(value, Notice) and template.startswith(_FULL_STOPS[language], placeholder.end()):
            return shown(value).removesuffix(_FULL_STOPS[language])  # it may bring one of its own
        if one is None:
            return shown(value)
        noun = one if value == 1 else several
        return noun if word_only else f"{shown(value)} {noun}"

    return _PLACEHOLDER.sub(fill, template)

"""The one place where the server words its notices. The window and the plugin only display the text."""

from typing import Any

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from ..notices import LANGUAGES, Notice, word


def as_json(answer: object) -> bytes:
    return msgspec.json.encode(_worded(answer))


def _worded(value: Any) -> Any:
    """A copy with the text of every notice in it. The original stays as it is, since a plan may yet be journalled."""
    if isinstance(value, Notice):
        return replace(value, text={language: word(value, language, "window") for language in LANGUAGES})
    if isinstance(value, Struct):
        return replace(value, **{name: _worded(getattr(value, name)) for name in value.__struct_fields__})
    if isinstance(value, list):
        return [_worded(item) for item in value]
    if isinstance(value, dict):
        return {key: _worded(item) for key, item in value.items()}
    return value

"""Reads and sets a policy's general keys for a form, and leaves its comments and exceptions as they are."""

from collections.abc import Mapping

import tomlkit
from msgspec import Struct
from tomlkit.exceptions import TOMLKitError
from tomlkit.items import Bool, Float, Integer, Item, String

from ...errors import BadInput, Refused
from ...notices import notice
from ..context import Context
from .policies import policy_text

_ONE_VALUE = (String, Integer, Float, Bool)


class EditedPolicy(Struct):
    text: str
    values: dict[str, str] | None  # the general keys as a person types them, or None if the text is not TOML
    has_exceptions: bool = False


def edit_policy(text: str, typed: Mapping[str, str]) -> EditedPolicy:
    """An empty value removes its key. Whether the result is a valid policy is not judged here."""
    if (document := _parsed(text)) is None:
        if typed:
            raise BadInput(notice("policy.keys_need_toml"))
        return EditedPolicy(text, None)
    for key, value in typed.items():
        if not value.strip():
            document.pop(key, None)
            continue
        if key not in document:
            document = _with_line_for(key, document.as_string())
        document[key] = _as_toml(value.strip())
    values = {key.key: _as_typed(item) for key, item in document.body if key and isinstance(item, _ONE_VALUE)}
    return EditedPolicy(document.as_string(), values, "workspace" in document)


def require_saved(context: Context, text: str) -> None:
    """Edits of an older policy lack whatever was saved since, such as an exception."""
    if policy_text(context).text != text:
        raise Refused(notice("policy.draft_outdated"))


def _parsed(text: str) -> tomlkit.TOMLDocument | None:
    try:
        return tomlkit.parse(text)
    except (TOMLKitError, RecursionError):
        return None


def _with_line_for(key: str, text: str) -> tomlkit.TOMLDocument:
    """Takes up the key's example in a comment, or else puts the key first.

    tomlkit would put it last, where it joins the example of an exception as soon as somebody uncomments that.
    """
    lines = text.split("\n")
    for number, line in enumerate(lines):
        uncommented = line.lstrip("# \t")
        if uncommented.startswith("["):
            break
        if uncommented.partition("=")[0].strip() == key:
            document = _parsed("\n".join([*lines[:number], uncommented, *lines[number + 1 :]]))
            if document and key in document:
                return document
    line_end = "\r\n" if "\r\n" in text else "\n"
    return tomlkit.parse(f'{key} = ""{line_end}{text}')


def _as_toml(typed: str) -> str | int | bool:
    if typed in ("true", "false"):
        return typed == "true"
    return int(typed) if typed.isascii() and typed.isdigit() else typed


def _as_typed(value: Item) -> str:
    return str(value) if isinstance(value, str) else value.as_string()

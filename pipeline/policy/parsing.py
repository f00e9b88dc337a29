"""Reads a policy as people write it. Whatever is not understood is refused, since a policy decides what is deleted."""

import difflib
import io
import os
import re
import tomllib
from collections.abc import Callable
from importlib import resources
from typing import Any, get_args

from .. import user_files
from ..catalog.filters import AgeBy
from ..errors import BadInput
from ..notices import Language, Notice, NoticeError, notice
from ..units import parse_age, parse_count, parse_size_with_unit
from .rules import Policy, WorkspaceRules

MOST_BYTES = 1 << 20


class _Mistake(NoticeError, ValueError):
    """What is wrong with a policy, without the policy's name."""


def _switch(text: str) -> bool:
    if text.lower() not in ("true", "false"):
        raise _Mistake(notice("policy.not_a_switch", text=repr(text)))
    return text.lower() == "true"


def _age_by(text: str) -> str:
    if text.lower() not in get_args(AgeBy):
        raise _Mistake(notice("policy.not_a_choice", text=repr(text), choices=get_args(AgeBy)))
    return text.lower()


def _size(text: str) -> int:
    if text.strip() == "0":
        raise _Mistake(notice("policy.zero_size"))
    return parse_size_with_unit(text)


def _time_in_the_trash(text: str) -> float:
    """In many programs 0 means never. Here it would destroy all that the trash holds."""
    if (age := parse_age(text)) == 0 and text.strip()[-1].isdigit():
        raise _Mistake(notice("policy.zero_age", text=repr(text)))
    return age


def _pattern(text: str) -> str:
    if re.search(r"[\x00-\x1f]", text):  # "C:\temp\new" is valid TOML, with a tab and a line break in it
        raise _Mistake(notice("policy.control_character", text=repr(text), advice=notice("policy.windows_paths")))
    if not text.strip():
        raise _Mistake(notice("policy.empty_value"))
    return os.path.expanduser(text.strip())


_Parsers = dict[str, Callable[[str], Any]]
_RULES: _Parsers = {
    "keep": lambda text: parse_count(text, 0, 2**53),
    "older_than": parse_age,
    "max_size": _size,
    "compress_after": parse_age,
    "empty_trash_after": _time_in_the_trash,
}
_GENERAL: _Parsers = _RULES | {"collect_orphans": _switch, "age_by": _age_by}
_IN_A_WORKSPACE: _Parsers = _RULES | {"match": _pattern, "optional": _switch}


def starter_text(language: Language = "en") -> str:
    name = "starter.zh.toml" if language == "zh" else "starter.toml"
    return resources.files(__package__).joinpath(name).read_text("utf-8")


def parse_policy(content: bytes, name: Notice | str) -> Policy:
    try:
        return _policy(_document(content))
    except (ValueError, BadInput) as error:
        raise BadInput(notice("policy.unusable", name=name, cause=error)) from None


def _document(content: bytes) -> dict[str, Any]:
    if len(content) > MOST_BYTES:
        raise _Mistake(notice("policy.too_large"))
    text = io.StringIO(
        user_files.decode(content, notice("policy.it")), newline=None
    ).read()  # with any kind of line ending
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        number = re.search(r"at line (\d+)", str(error))
        line = text.rstrip().split("\n")[-1] if number is None else text.split("\n")[int(number[1]) - 1]
        raise _Mistake(
            notice("policy.not_toml", detail=error, line=line.strip()[:200], advice=_advice_on(line))
        ) from None


def _advice_on(line: str) -> Notice:
    if "\0" in line:
        return notice("policy.save_as_utf8")
    if '"' in line and "\\" in line:
        return notice("policy.windows_paths")
    if re.search("[\u2018\u2019\u201c\u201d\u3000\uff01-\uff5e\xa0]", line):
        return notice("policy.wide_signs")
    return notice("policy.quotes")


def _policy(document: dict[str, Any]) -> Policy:
    tables = document.pop("workspace", [])
    if not isinstance(tables, list) or not all(isinstance(table, dict) for table in tables):
        raise _Mistake(notice("policy.single_brackets"))
    general = _values(document, _GENERAL, None)
    policy = Policy(**general, workspaces=tuple(_workspace(table, number) for number, table in enumerate(tables, 1)))
    if policy.is_empty():
        raise _Mistake(notice("policy.no_step", keys=list(_RULES)))
    return policy


def _workspace(table: dict[str, Any], number: int) -> WorkspaceRules:
    values = _values(table, _IN_A_WORKSPACE, number)
    if "match" not in values:
        raise _Mistake(notice("policy.no_match", number=number))
    if not values.keys() & _RULES.keys():
        raise _Mistake(notice("policy.only_match", number=number, keys=list(_RULES)))
    return WorkspaceRules(**values)


def _values(table: dict[str, Any], parsers: _Parsers, number: int | None) -> dict[str, Any]:
    values = {}
    for key, value in table.items():
        if key not in parsers:
            raise _Mistake(
                notice("policy.unknown_key", key=_placed(repr(key), number), advice=_advice_on_key(key, parsers))
            )
        try:
            if not isinstance(value, str | int | float):
                raise _Mistake(notice("policy.not_one_value"))
            values[key] = parsers[key](str(value))
        except ValueError as error:
            raise _Mistake(notice("policy.bad_value", key=_placed(key, number), cause=error)) from None
    return values


def _placed(key: str, workspace: int | None) -> Notice | str:
    return key if workspace is None else notice("policy.key_in_workspace", key=key, number=workspace)


def _advice_on_key(key: str, parsers: _Parsers) -> Notice:
    if key in _GENERAL:
        return notice("policy.general_key")
    if key in _IN_A_WORKSPACE:
        return notice("policy.workspace_key")
    nearest = difflib.get_close_matches(key.lower(), [*parsers, "workspace"], n=1)
    return notice("policy.did_you_mean", name=nearest[0]) if nearest else notice("policy.keys", keys=list(parsers))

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
from ..units import parse_age, parse_count, parse_size_with_unit
from .rules import Policy, WorkspaceRules

MOST_BYTES = 1 << 20
_WINDOWS_PATHS = "In double quotes a backslash starts an escape, so put a Windows path in single quotes: 'C:\\work\\*'."


def _switch(text: str) -> bool:
    if text.lower() not in ("true", "false"):
        raise ValueError(f"{text!r} is neither true nor false.")
    return text.lower() == "true"


def _age_by(text: str) -> str:
    if text.lower() not in get_args(AgeBy):
        raise ValueError(f"{text!r} is not one of: {', '.join(get_args(AgeBy))}.")
    return text.lower()


def _size(text: str) -> int:
    if text.strip() == "0":
        raise ValueError("'0' has no unit. For no limit, leave the key out.")
    return parse_size_with_unit(text)


def _time_in_the_trash(text: str) -> float:
    """In many programs 0 means never. Here it would destroy all that the trash holds."""
    if (age := parse_age(text)) == 0 and text.strip()[-1].isdigit():
        raise ValueError(
            f'{text!r} has no unit. Write "0d" to empty the trash at every run, or leave the key out for never.'
        )
    return age


def _pattern(text: str) -> str:
    if re.search(r"[\x00-\x1f]", text):  # "C:\temp\new" is valid TOML, with a tab and a line break in it
        raise ValueError(f"{text!r} holds a control character. {_WINDOWS_PATHS}")
    if not text.strip():
        raise ValueError("it is empty.")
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


def starter_text() -> str:
    return resources.files(__package__).joinpath("starter.toml").read_text("utf-8")


def parse_policy(content: bytes, name: str) -> Policy:
    try:
        return _policy(_document(content))
    except (ValueError, BadInput) as error:
        raise BadInput(f"cannot use the policy {name}: {error}") from None


def _document(content: bytes) -> dict[str, Any]:
    if len(content) > MOST_BYTES:
        raise ValueError("it is larger than 1 MiB.")
    text = io.StringIO(user_files.decode(content, "it"), newline=None).read()  # with any kind of line ending
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        number = re.search(r"at line (\d+)", str(error))
        line = text.rstrip().split("\n")[-1] if number is None else text.split("\n")[int(number[1]) - 1]
        raise ValueError(f"it is not valid TOML: {error}.\n  {line.strip()[:200]}\n{_advice_on(line)}") from None


def _advice_on(line: str) -> str:
    if "\0" in line:
        return "Save it as UTF-8."
    if '"' in line and "\\" in line:
        return _WINDOWS_PATHS
    if re.search("[\u2018\u2019\u201c\u201d\u3000\uff01-\uff5e\xa0]", line):
        return "It has a curly quote, or a full-width sign or space. Type the plain one."
    return 'Each key stands once, and ages, sizes and paths are in quotes, as in older_than = "30d".'


def _policy(document: dict[str, Any]) -> Policy:
    tables = document.pop("workspace", [])
    if not isinstance(tables, list) or not all(isinstance(table, dict) for table in tables):
        raise ValueError("each workspace starts with the line [[workspace]], in double brackets.")
    general = _values(document, _GENERAL, "")
    policy = Policy(**general, workspaces=tuple(_workspace(table, number) for number, table in enumerate(tables, 1)))
    if policy.is_empty():
        raise ValueError(f"it is empty: it takes no step. Set one of {', '.join(_RULES)} or collect_orphans.")
    return policy


def _workspace(table: dict[str, Any], number: int) -> WorkspaceRules:
    values = _values(table, _IN_A_WORKSPACE, f" in workspace {number}")
    if "match" not in values:
        raise ValueError(f"workspace {number} has no match, which says where it applies.")
    if not values.keys() & _RULES.keys():
        raise ValueError(f"workspace {number} sets nothing but match. Give it one of: {', '.join(_RULES)}.")
    return WorkspaceRules(**values)


def _values(table: dict[str, Any], parsers: _Parsers, where: str) -> dict[str, Any]:
    values = {}
    for key, value in table.items():
        if key not in parsers:
            raise ValueError(f"unknown key {key!r}{where}. {_advice_on_key(key, parsers)}")
        try:
            if not isinstance(value, str | int | float):
                raise ValueError("it must be one text or number.")
            values[key] = parsers[key](str(value))
        except ValueError as error:
            raise ValueError(f"{key}{where}: {error}") from None
    return values


def _advice_on_key(key: str, parsers: _Parsers) -> str:
    if key in _GENERAL:
        return "It applies to the whole home, so put it above the first [[workspace]]."
    if key in _IN_A_WORKSPACE:
        return "It belongs below a line [[workspace]]."
    nearest = difflib.get_close_matches(key.lower(), [*parsers, "workspace"], n=1)
    return f"Did you mean {nearest[0]}?" if nearest else f"The keys are: {', '.join(parsers)}."

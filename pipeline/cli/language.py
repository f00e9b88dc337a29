"""Chooses the language of a command: --lang, else $DSHDB_LANG, else the locale."""

import os
import sys
import unicodedata
from collections.abc import Sequence

from ..notices import Language

# $LANGUAGE is a list of preferences, such as zh_CN:en_US.
_LOCALE_VARIABLES = ("LC_ALL", "LC_MESSAGES", "LANG", "LANGUAGE")
_WINDOWS_CHINESE = 0x04  # the low ten bits of a language id, whatever the country
_NAMES: dict[str, Language] = {"zh": "zh", "chinese": "zh", "中文": "zh", "en": "en", "english": "en", "英文": "en"}


def language_named(name: str) -> Language | None:
    """zh_CN.UTF-8, zh-Hans and zh_TW all name Chinese."""
    plain = unicodedata.normalize("NFKC", name).strip().lower()
    return _NAMES.get(plain.translate(str.maketrans("_-.@:(", "      ")).partition(" ")[0])


def chosen_language(arguments: Sequence[str]) -> Language:
    """This looks ahead of the parser, whose own help and errors need the language."""
    named = (language_named(name) for name in (_option_value(arguments), os.environ.get("DSHDB_LANG", "")))
    return next(filter(None, named), None) or _language_of_locale()


def _option_value(arguments: Sequence[str]) -> str:
    value, remaining = "", iter(arguments)
    for argument in remaining:
        if argument == "--":
            break
        if argument == "--lang":
            value = next(remaining, "")
        elif argument.startswith("--lang="):
            value = argument.removeprefix("--lang=")
    return value


def _language_of_locale() -> Language:
    for variable in _LOCALE_VARIABLES:
        if name := os.environ.get(variable, "").strip():
            return language_named(name) or "en"
    if sys.platform == "win32":
        import ctypes

        if ctypes.WinDLL("kernel32").GetUserDefaultUILanguage() & 0x3FF == _WINDOWS_CHINESE:
            return "zh"
    return "en"

"""Keeps conversation text from acting on a terminal, and measures and wraps it."""

import os
import re
import shutil

_UNSAFE = r"\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff"
_IN_TEXT = re.compile(f"[{_UNSAFE}]")
_IN_LINE = re.compile(f"[\\t\\n{_UNSAFE}]")

_WIDE = r"\u2e80-\u9fff\uff00-\uffef"
_OPENING, _CLOSING = "（「“《", "，。、；：？！）」”》…"
# What stays on one line: a word or one Chinese character, with the punctuation that leans on it.
# It is slow to compile, so that waits for its first use.
_UNBROKEN = rf"(\s*)([{_OPENING}]*(?:[^\s{_WIDE}]+|\S)[{_CLOSING}]*)"


def _spell_out(match: re.Match[str]) -> str:
    return match[0].encode("unicode_escape").decode()


def inert(text: str) -> str:
    """Control characters spelt out. Lines and tabs stay."""
    return _IN_TEXT.sub(_spell_out, text.replace("\r\n", "\n"))


def one_line(text: str) -> str:
    return _IN_LINE.sub(_spell_out, text)


def inert_json(json: str) -> str:
    """The same value, with the control characters that JSON allows written as escapes too."""
    return _IN_TEXT.sub(lambda match: f"\\u{ord(match[0]):04x}", json)


def line_width(is_terminal: bool) -> int | None:
    """How wide a line may be. A pipe or a file has no limit, unless $COLUMNS sets one."""
    asked = os.environ.get("COLUMNS", "").strip()
    return shutil.get_terminal_size().columns if is_terminal or (asked.isdecimal() and int(asked)) else None


def width_of(text: str) -> int:
    """On a terminal, where a Chinese character takes two columns."""
    if text.isascii():
        return len(text)
    from rich.cells import cell_len  # here, so that English help does not wait for it

    return cell_len(text)


def padded(text: str, width: int) -> str:
    return text + " " * (width - width_of(text))


def wrapped(text: str, width: int) -> list[str]:
    """Broken between words or Chinese characters. A word that is wider than a line stays whole."""
    lines: list[str] = []
    for space, word in re.findall(_UNBROKEN, text):
        if lines and width_of(longer := lines[-1] + space[:1] + word) <= width:
            lines[-1] = longer
        else:
            lines.append(word)
    return lines

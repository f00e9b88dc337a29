"""JSON as JavaScript writes it: strings may hold lone surrogates, which msgspec and DuckDB reject."""

import re
from typing import TypeVar

import msgspec

T = TypeVar("T")

# Escaped backslashes and whole pairs are matched too, so that they are stepped over.
_ESCAPE = re.compile(rb"(?i)\\(?:\\|ud[89ab][0-9a-f]{2}\\ud[c-f][0-9a-f]{2}|(ud[89a-f][0-9a-f]{2}))")


def repair(json: bytes | bytearray) -> bytes:
    """Turn lone surrogates and invalid UTF-8 into U+FFFD."""
    valid = json.decode(errors="replace").encode()
    return _ESCAPE.sub(lambda escape: rb"\ufffd" if escape[1] else escape[0], valid)


def decode_json(json: bytes | bytearray, kind: type[T]) -> T:
    try:
        return msgspec.json.decode(json, type=kind, strict=False)
    except (msgspec.DecodeError, UnicodeError):
        return msgspec.json.decode(repair(json), type=kind, strict=False)

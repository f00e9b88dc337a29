"""JSON that the host accepts and Python does not: lone surrogates, huge integers and very deep nesting."""

import re
from typing import TypeVar

import msgspec

T = TypeVar("T")

# Escaped backslashes and whole pairs are matched too, so that they are stepped over.
_ESCAPE = re.compile(rb"(?i)\\(?:\\|ud[89ab][0-9a-f]{2}\\ud[c-f][0-9a-f]{2}|(ud[89a-f][0-9a-f]{2}))")
_TOKEN = re.compile(rb'"(?:[^"\\]++|\\.)*+"?|[\[\]{}]|-?\d[\d.eE+-]*')
_MAX_DEPTH, _MAX_DIGITS = 200, 1_000


def valid_unicode(json: bytes | bytearray) -> bytes:
    """Turn lone surrogates and invalid UTF-8 into U+FFFD."""
    valid = json.decode(errors="replace").encode()
    return _ESCAPE.sub(lambda escape: rb"\ufffd" if escape[1] else escape[0], valid)


def repair(json: bytes | bytearray) -> bytes:
    """One JSON value, as valid Unicode, and with null for each number or nested value that is too large to decode."""
    valid, depth = valid_unicode(json), 0
    kept, kept_from = [], 0
    for token in _TOKEN.finditer(valid):
        first = valid[token.start() : token.start() + 1]
        if first in b"[{":
            depth += 1
            if depth == _MAX_DEPTH + 1:
                kept += [valid[kept_from : token.start()], b"null"]
                kept_from = len(valid)
        elif first in b"]}":
            depth -= 1
            if depth == _MAX_DEPTH:
                kept_from = token.end()
        elif first != b'"' and depth <= _MAX_DEPTH and len(token[0]) > _MAX_DIGITS:
            kept += [valid[kept_from : token.start()], b"null"]
            kept_from = token.end()
    return b"".join([*kept, valid[kept_from:]])


def decode_json(json: bytes | bytearray, kind: type[T]) -> T:
    try:
        return msgspec.json.decode(json, type=kind, strict=False)
    except (msgspec.DecodeError, UnicodeError, RecursionError):
        return msgspec.json.decode(repair(json), type=kind, strict=False)

"""Reads the files that people write or save themselves: lists of keys, SQL, prices, policies, plans and users."""

import os
from typing import BinaryIO

import webencodings

from .errors import BadInput

MIB = 1 << 20
TYPED_LIMIT = 16 * MIB  # for what a person types
LIST_LIMIT = 256 * MIB  # for what a program lists: keys, and plans

Source = str | os.PathLike[str] | BinaryIO


def read_text(source: Source, what: str, limit: int = TYPED_LIMIT) -> str:
    """The text of a file or of an open stream. `what` names it in errors, such as "the prices file prices.toml"."""
    return decode(read_bytes(source, what, limit), what)


def read_bytes(source: Source, what: str, limit: int = TYPED_LIMIT) -> bytes:
    if isinstance(source, str | os.PathLike):
        with open(source, "rb") as file:
            return read_bytes(file, what, limit)
    pieces, size = [], 0
    while piece := source.read(MIB):
        pieces.append(piece)
        size += len(piece)
        if size > limit:
            raise BadInput(f"{what} is larger than {limit // MIB} MiB, which is the most that dshdb reads.")
    return b"".join(pieces)


def decode(content: bytes, what: str) -> str:
    """UTF-8, or UTF-16 with a byte order mark, as Windows PowerShell's `>` writes it. Line endings are kept."""
    not_text = BadInput(f"{what} is not UTF-8 text. Save it as UTF-8.")
    try:
        text: str = webencodings.decode(content, "utf-8", errors="strict")[0]
    except UnicodeError:
        raise not_text from None
    if "\0" in text:
        raise not_text
    return text

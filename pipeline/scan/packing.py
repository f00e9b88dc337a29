"""Tells how a file is packed from its first bytes. Its name only says whether to expect packing."""

import codecs
import re
from typing import Literal

from ..dsh.log.frames import MAGIC

Packing = Literal["zstd", "gzip", "xz", "bzip2", "zip", "tar", "package", "plain", "unknown"]

HEAD_BYTES = 512

_SIGNATURES: dict[Packing, re.Pattern[bytes]] = {
    "tar": re.compile(rb".{257}ustar(\x0000|  \0)", re.DOTALL),
    "zstd": re.compile(re.escape(MAGIC) + rb"|[\x50-\x5f]\x2a\x4d\x18"),
    "gzip": re.compile(rb"\x1f\x8b\x08"),
    "xz": re.compile(rb"\xfd7zXZ\0"),
    "bzip2": re.compile(rb"BZh[1-9](1AY&SY|\x17rE8P\x90)"),
    "zip": re.compile(rb"PK(\x03\x04|\x05\x06|\x07\x08)"),
    "package": re.compile(rb'\s*\{.*"format"\s*:\s*"dsh-chat-prune"', re.DOTALL),
    # 7z, rar, lz4, lzip, Unix compress, a cabinet, and files that age or OpenSSL encrypted.
    "unknown": re.compile(
        rb"7z\xbc\xaf|Rar!\x1a|\x04\x22\x4d\x18|LZIP\x01|\x1f\x9d|MSCF\0\0\0\0|age-encryption\.org|Salted__"
    ),
}
_PACKED_ENDINGS = frozenset(
    {"7z", "age", "br", "bz2", "enc", "gpg", "gz", "lz4", "lzma", "rar", "tar", "tgz", "xz", "zip", "zst", "zstd"}
)


def packing_of(head: bytes, name: str) -> Packing:
    for packing, signature in _SIGNATURES.items():
        if signature.match(head):
            return packing
    endings = name.lower().split(".")[1:]
    if not head or not endings or head.removeprefix(codecs.BOM_UTF8).startswith(b"{"):
        return "plain"
    if endings[-1] == "tar":  # the oldest kind has no signature, and neither has an empty one
        return "tar"
    if endings[-1] in _PACKED_ENDINGS:
        return "unknown"
    # `log.jsonl.zstd.sha256` is a note about a log. `log.jsonl.zstd.corrupt` may be a log that lost its start.
    is_named_after_a_log = "jsonl" in endings or not _PACKED_ENDINGS.isdisjoint(endings)
    return "unknown" if is_named_after_a_log and not _is_text(head) else "plain"


def _is_text(head: bytes) -> bool:
    is_utf16 = head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    return is_utf16 or not re.search(rb"[\x00-\x08\x0e-\x1a]", head)

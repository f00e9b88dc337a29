"""Long random tokens. Each is a secret, unless its form or the words before it show that it is harmless."""

import re
import string
from collections.abc import Iterator
from itertools import pairwise

from .findings import Found

_SHORTEST = 16
_IN_TOKEN = (string.ascii_letters + string.digits + "+/_-").encode()
# Once every character of a token is an x, a search for a plain string finds the long ones, ten times as fast.
_AS_X = bytes(ord("x" if byte in _IN_TOKEN else " ") for byte in range(256))
_LONG_RUN = re.compile(b"x" * _SHORTEST + b"x*+")
_LONG_PART = re.compile(rf"[A-Za-z0-9]{{{_SHORTEST},}}+")
_LONG_NAME = re.compile(rf"[^/]{{{_SHORTEST},}}+")
_FOLDERS = re.compile(r"(?:[a-z_-]*+\d?/)*+")
_HEX = re.compile(r"(?:0x)?(?:[0-9a-f]++|[0-9A-F]++)")
_SHORT_HEX = re.compile(r"(?<![A-Za-z0-9])(?:[0-9a-f]++|[0-9A-F]++)(?![A-Za-z0-9])")
_COMMIT_LENGTH, _SHORTEST_HEX_KEY = 40, 32
_ENOUGH_TO_JUDGE = 400

# For each letter, those that often follow it in English, in pinyin or in code.
_FOLLOWERS = {
    "a": "bcdgiklmnoprstuvwxy", "b": "aeijlorsuy", "c": "acehiklorstu", "d": "abdeiorsu", "e": "abcdefgilmnpqrstvwxy",
    "f": "aefilortu", "g": "aehilnorsu", "h": "aeiortu", "i": "abcdefglmnoprstuvxz", "j": "aeiosu", "k": "aeisu",
    "l": "adeilostuy", "m": "abeilmopsu", "n": "acdefgiklnopstuvy", "o": "abcdfgiklmnoprstuvwx", "p": "adehiloprstuy",
    "q": "ilu", "r": "acdegiklmnorstuvy", "s": "acehiklopqstuy", "t": "acehilmoprstuy", "u": "abcdefgilmnoprst",
    "v": "aei", "w": "aehinors", "x": "aceiptu", "y": "aeilnopstu", "z": "aehio",
}  # fmt: skip
_USUAL_PAIRS = {
    spelt
    for first, followers in _FOLLOWERS.items()
    for second in followers
    for spelt in (first + second, first.upper() + second, (first + second).upper())
}
_WORD = re.compile(r"[A-Z]?[a-z]{4,}+")

_NAMED_HARMLESS = re.compile(
    r"""(?:
        (?: sha-?\d{0,3}(?:sum)? | md5(?:sum)? | hash(?:es)? | digest | checksum | integrity | etag | fingerprint | \bh1
          | (?<![a-z])(?:[ug]u)?ids? | commit | revision | cursor | nonce | public[_\ -]?key | pubkey | base64
          | \bssh-(?:rsa|ed25519) | -nistp\d{3} | 哈希值? | 校验和 )
        (?:\ is|[是为])? [\s\0"'`:：=,(\[/-]{0,12}
    )\Z""",
    re.VERBOSE | re.ASCII,
)
_CAMEL_CASE_ID = re.compile(r"""[a-z]I[dD]s?[\s\0"'`:=\[]{1,12}\Z""")
_HARMLESS_START = re.compile(
    r"(?:sha\d{1,3}|md5|call|toolu|tooluse|msg|req|resp|chatcmpl|session|task|run|job|thread|trace|file)[-_]"
)
_SPEAKS_OF_DIGESTS = re.compile(
    r"sha-?\d|md5|hash|digest|checksum|commit|etag|container|trace|request|(?<![a-z])(?:[ug]u)?id\b|哈希|校验|提交|摘要"
)
_FILE_AFTER = re.compile(r"\.[a-z][a-z0-9]{0,5}\b| [ *][\w./\\-]{1,200}+(?![ ][a-z])|[/\\]", re.ASCII)
# pnpm names a package's folder after it and a digest.
_PACKAGE_FOLDER = re.compile(r"@[\w.+@-]{1,80}_[0-9a-f]{32}\Z")
_START_OF_PATH = re.compile(r"(?:/[a-z_][a-z_-]++|/Users|[a-z_][a-z_-]{2,}+)/")
_IN_ADDRESS = re.compile(r"""(?:https?|wss?)://[^\s\0"'<>]*+\Z""")
_PUBLIC_ADDRESS = re.compile(r"gist\.|/commits?/|/blob/|/tree/|/packages/|/avatar/")


def random_tokens(text: str) -> Iterator[Found]:
    for run in _LONG_RUN.finditer(text.encode("ascii", "replace").translate(_AS_X)):
        follows_escape = text[run.start() - 1 : run.start()] == "%"  # as in a URL
        for start, end in _random_parts(text, run.start() + 2 * follows_escape, run.end()):
            if not _is_harmless(text, start, end):
                padding = len(after := text[end : end + 2]) - len(after.lstrip("="))
                yield Found(start, end + padding, "random_token", "shape")


def _random_parts(text: str, start: int, end: int) -> list[tuple[int, int]]:
    """A run with slashes is base64, or a path that may end in base64 or have random names."""
    if "/" not in (run := text[start:end]):
        return [(start, end)] if is_random(run) else []
    folders = _FOLDERS.match(run)
    for skipped in (0, folders.end() if folders else 0):
        if "/" in run[skipped:] and _is_base64(run[skipped:]):
            return [(start + skipped, end)]
    return [name.span() for name in _LONG_NAME.finditer(text, start, end) if is_random(name[0])]


def is_random(token: str) -> bool:
    """Whether it, or a long part of it, is neither words nor a number. A UUID has no such part."""
    token = token[:_ENOUGH_TO_JUDGE]
    for part in _LONG_PART.findall(token):
        if _HEX.fullmatch(part):
            if len(part) >= _SHORTEST_HEX_KEY and not part.isdigit() and len(set(part)) > 6:
                return True
        elif _is_jumbled(part):
            return True
    return not token.isalnum() and len(token) >= 20 and _is_jumbled(_SHORT_HEX.sub("", token))


def _is_base64(token: str) -> bool:
    """Its slashes may make it look like a path."""
    token = token[:_ENOUGH_TO_JUDGE]
    return not token.islower() and not _START_OF_PATH.match(token) and _is_jumbled(_SHORT_HEX.sub("", token))


def _is_jumbled(token: str) -> bool:
    """Of the neighbours in random text, a quarter are usual in words. In names it is three quarters."""
    pairs = [pair for pair in map("".join, pairwise(token)) if pair.isalnum() and not pair.isdigit()]
    if len(pairs) < 12 or len(set(token)) < 10 or "abcdefg" in token.lower():
        return False
    usual = sum(pair in _USUAL_PAIRS for pair in pairs) / len(pairs)
    in_words = sum(len(word) for word in _WORD.findall(token) if _is_spoken(word)) / len(token)
    # By chance, a short token can look more like a name than a long one can.
    return usual < (0.55 if len(pairs) >= 19 else 0.42) and in_words < 0.35


def _is_spoken(word: str) -> bool:
    return sum(first + second not in _USUAL_PAIRS for first, second in pairwise(word)) <= len(word) // 8


def _is_harmless(text: str, start: int, end: int) -> bool:
    token, before = text[start:end], text[max(0, start - 200) : start].rpartition("\n")[2]
    near = before[-40:].lower()
    if _HARMLESS_START.match(token) or _NAMED_HARMLESS.search(near) or _CAMEL_CASE_ID.search(before[-20:]):
        return True
    parts = _LONG_PART.findall(token)
    is_hex = bool(parts) and all(_HEX.fullmatch(part) or not _is_jumbled(part) for part in parts)
    is_hex = is_hex and any(map(_HEX.fullmatch, parts))
    if is_hex and (_SPEAKS_OF_DIGESTS.search(near) or (len(token) == _COMMIT_LENGTH and token.isalnum())):
        return True
    if is_hex and _PACKAGE_FOLDER.search(text, max(0, end - 120), end):
        return True
    if address := _IN_ADDRESS.search(before):  # whoever has a link with a token in it is let in
        return bool(_PUBLIC_ADDRESS.search(address[0])) or (is_hex and text[end : end + 1] == ".")
    is_in_path = before.endswith(("/", "\\", "/.", "\\."))
    follows = _FILE_AFTER.match(text, end)
    return is_in_path or bool(follows and (is_hex or not follows[0].startswith((" ", "\\"))))

"""Secrets that a name gives away: the value of `API_KEY`, or what a sentence calls a password."""

import re
from collections.abc import Iterator

from ahocorasick_rs import AhoCorasick, MatchKind

from .by_shape import is_random
from .findings import STAND_IN, Found

_PASSWORDS = (
    "pass",
    "password",
    "passwd",
    "passphrase",
    "passcode",
    "passwort",
    "pwd",
    "pw",
    "psk",
    "secret",
    "密码",
    "口令",
)
_TOKENS = (
    "token",
    "key",
    "credential",
    "credentials",
    "salt",
    "auth",
    "密钥",
    "秘钥",
    "私钥",
    "令牌",
    "凭证",
    "授权码",
)
_SIGNING_IN = (
    "login",
    "creds",
    "root /",
    "root/",
    "admin /",
    "admin/",
    "用户名",
    "log in",
    "logged in",
    "sign in",
    "signed in",
    "账号",
    "账户",
    "登录",
)
WORDS = (*_PASSWORDS, *_TOKENS, *_SIGNING_IN)
_FINDER = AhoCorasick(WORDS, matchkind=MatchKind.LeftmostLongest)

# What follows such a word in lower case. \0 stands where the text had an escape.
_ASSIGNMENT = re.compile(
    r"""
    (?P<suffix> (?:_[a-z0-9]{1,12}){0,2} | \d ) [\0"'`*\]]{0,8}+
    (?P<sign> [ \t]{0,20}+ (?: [:?]?= (?![=>]) | => | :[ ]?&?(?:str|string)[ ]?= | :(?!:)
        | ： | \uff1d | [是为][:：]? | is[ ] )
      | (?<=["']) , (?=[ ]?[\0"']) | \( (?=[\0"']) | [ ] )
    (?: \*\*(?=[ ]) )? [ \t]{0,20}+ (?: [bru](?=\0*+["']) )?
    (?: \0*+ " (?P<double> [^"\n]{1,4000}? ) \0*+ "
      | ' (?P<single> [^'"\n]{1,4000}+ ) '
      | [\0"'`“「]{0,8}+ (?P<bare> [!#-&(-_a-~]{1,200}+ )
    )
    """,
    re.ASCII | re.VERBOSE,
)
_NAME_BACKWARDS = re.compile(r"[\w.-]*+", re.ASCII)
_NAMES_IN_SUFFIX = ("_key", "_token", "_secret", "_password")
_DIGIT = re.compile(r"\d")
_KIND_OF_KEY = re.compile(
    r"(?:api|access|secret|private|account|auth|app|master|signing|encryption|license|subscription)[_.-]?$"
)
_NO_SECRET_SUFFIX = re.compile(r"_(?:ids?|hash|sha\d*|url|uri|file|path|dir|name|type|prefix|header|field|env)\b")
_OTHER_PASS = re.compile(r"(?:by|com|sur|tres|over|under|low|high|band|first|second|render|multi|one)[_-]?$")
_PLACE = re.compile(r"(?:~|\.{0,2})/[a-z._][\w.-]*+(?:/|$)|/Users/|[A-Za-z]:[\\/\0]|\w++://")
_CODE = re.compile(r"[&*!]?[A-Za-z_][\w:.?>-]*+[(\[<]|[A-Za-z_]++(?:(?:\??\.|->|::)[A-Za-z_]++\d{0,3})+!?$")
_LETTERS = re.compile(r"[A-Za-z_ -]+")
_BARE = re.compile(r"[!#-&(-_a-~]++")
_PASSPHRASE = re.compile(r"[a-z]++(?: [a-z]++){2,23}(?=[ \t]*+(?:[\r\n\0#]|$))")
_NEXT_PARAMETER = re.compile(r"&[\w.-]{1,80}+=|&&|;[A-Za-z ]{1,80}+=|,[a-z_]{1,80}+=")

_REST_OF_SENTENCE = re.compile(r"(?:[^\n\0。.{};=]|\.(?=\w)){0,48}+(?:(?<=[:：])[\s\0]{1,8}+.)?")
_CANDIDATE = re.compile(r"(?<![\w!@#$%^&*+.\\-])[\w!@#$%^&*+.-]{6,}+(?![(\\])", re.ASCII)
_UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_OF_SOMETHING_ELSE = re.compile(r"commit|hash|sha\d|digest|\bid\b|_id|session|request|提交|会话")
_LIKE_A_PASSWORD = re.compile(r"(?=.*\d)(?=.*[a-z])(?:(?=.*[A-Z])[^._-]+|(?=.+[!@#$%^&*])[^.]+)|[a-z]{3,}\d{3,}")
_NAME_WITH_NUMBER = re.compile(r"(?i:sha|aes|rsa|utf|base|oauth|argon|pbkdf|ed|hs|rs|es|win|int|http|python|ipv)-?\d")


def named_values(text: str, lower: str) -> Iterator[Found]:
    at = 0
    for index, start, end in _FINDER.find_matches_as_indexes(lower):
        if start < at:
            continue
        word = WORDS[index]
        span = None if word in _SIGNING_IN else _assigned(text, lower, start, end)
        if span:
            at = span[1]
        for found in [span] if span else _mentioned(text, lower, start, end):
            at = max(at, found[1])
            yield Found(*found, "named_token" if word in _TOKENS else "named_password", "name")


def _assigned(text: str, lower: str, word_start: int, word_end: int) -> tuple[int, int] | None:
    if not (match := _ASSIGNMENT.match(lower, word_end)):
        return None
    start, end = match.span(match.lastgroup or 0)
    backwards = _NAME_BACKWARDS.match(text[max(0, word_start - 40) : word_start][::-1])
    prefix = backwards[0][::-1] if backwards else ""
    value = _trimmed(text[start:end]) if match["bare"] else text[start:end]
    if not (
        _can_be_secret(prefix, lower[word_start:word_end], match, value)
        and _is_secret(text, word_start, prefix, match, value)
    ):
        return None
    is_setting = match["bare"] and match["sign"] == "=" and lower[word_start:word_end] in _PASSWORDS
    if is_setting and (words := _PASSPHRASE.match(text, start)):  # a file of settings needs no quotes around it
        return words.span()
    if match["bare"] and (whole := _BARE.match(text, start)) and len(value) >= 190:  # only its start was judged
        value = _trimmed(whole[0])
    return start, start + len(value)


def _trimmed(value: str) -> str:
    """A value without quotes ends at the next parameter, and before any closing punctuation."""
    return _NEXT_PARAMETER.split(value, maxsplit=1)[0].rstrip(",;:)}].\\")


def _can_be_secret(prefix: str, word: str, match: re.Match[str], value: str) -> bool:
    sign, suffix = match["sign"], match["suffix"]
    if (
        len(value) < 4
        or value[0] in " ,:"
        or STAND_IN.match(value)
        or (value.startswith("{") and "}" in match[0])
        or (_PLACE.match(value) and not _is_mixed(value))
    ):
        return False
    if sign == " " and word.isascii() and not prefix.startswith("-"):  # no option, but perhaps a setting
        return prefix.endswith("_") and _is_unlike_a_name(value)
    if sign == " " and value[0] == "-":
        return False
    if sign in (",", "(") and not _is_unlike_a_name(value):  # two names in a list, or a look-up
        return False
    if word == "pass" and (_OTHER_PASS.search(prefix.lower()) or (not prefix and value.isdigit())):
        return False
    # SECRET_KEY is judged when the search reaches KEY.
    return not (_NO_SECRET_SUFFIX.search(suffix) or suffix.endswith(_NAMES_IN_SUFFIX))


def _is_secret(text: str, word_start: int, prefix: str, match: re.Match[str], value: str) -> bool:
    """The surer the name, the less the value has to look like a secret. `token = next_token` is only code."""
    word, sign, is_bare = text[word_start : match.start()].lower(), match["sign"], bool(match["bare"])
    is_variable = (prefix + text[word_start : match.end("suffix")]).isupper() and word.isascii()
    # In an environment file, brackets and dots may well be part of a password.
    is_environment = is_variable and sign == "=" and not value.endswith(("(", "[")) and "env" not in value
    if is_bare and not is_environment and _CODE.match(value):
        return False
    has_digit = bool(_DIGIT.search(value))
    looks_random = len(value) >= 16 and has_digit and " " not in value and not value.isdigit()
    if word == "key" and not _KIND_OF_KEY.search(prefix.lower()):
        if prefix.lower().endswith(("public_", "public", "pub", "cache_", "cache", "session_")):
            return False
        return (is_variable and looks_random) or (value.isalnum() and is_random(value))
    if word == "auth" or (word in ("pass", "pw") and not prefix):
        return bool(_LIKE_A_PASSWORD.fullmatch(value)) or (is_environment and has_digit and not value.isdigit())
    if match["suffix"]:
        return looks_random or (word in _PASSWORDS and bool(_LIKE_A_PASSWORD.fullmatch(value)))
    if is_variable and sign in ("=", ":") and value.lower() != (prefix + word).lower():
        return True
    if word not in _PASSWORDS:
        return " " not in value and len(value) >= (12 if is_bare else 8) and (has_digit or _is_mixed(value))
    if not _LETTERS.fullmatch(value):
        return value.isascii() or (not is_bare and has_digit)
    if any(name in value.lower() for name in ("password", "passwd", "pwd")) or value.lower() == word:
        return False
    # Plain letters without quotes are a variable or prose, unless they fill a line of a configuration file.
    ends_line = text[match.end() : match.end() + 1] in ("", "\n", "\r", "\0")
    is_setting = sign in ("=", ":") and ends_line and match["bare"] == value and value.isalpha() and len(value) >= 6
    return not is_bare or is_setting


def _is_unlike_a_name(value: str) -> bool:
    return bool(_LIKE_A_PASSWORD.fullmatch(value) or _UUID.fullmatch(value)) or is_random(value)


def _is_mixed(value: str) -> bool:
    """Random characters change between cases and digits far more often than a name or a path does."""
    return len(value) >= 20 and len(re.findall(r"[a-z][A-Z]|[A-Za-z]\d", value)) >= len(value) / 6


def _mentioned(text: str, lower: str, word_start: int, word_end: int) -> Iterator[tuple[int, int]]:
    """Later in a sentence that speaks of a secret, whatever looks like one."""
    word, neighbours = lower[word_start:word_end], lower[word_start - 1 : word_start] + lower[word_end : word_end + 1]
    is_inside_a_name = word.isascii() and any(each.isascii() and each.isalpha() for each in neighbours)
    if is_inside_a_name or lower[word_end : word_end + 1] == "_" or word in ("pass", "auth"):
        return
    sentence = _REST_OF_SENTENCE.match(lower, word_end)
    last_start = sentence.end() if sentence else word_end
    for candidate in _CANDIDATE.finditer(text, word_end, last_start + 200):
        start, value = candidate.start(), candidate[0].rstrip(".")
        if start >= last_start or _OF_SOMETHING_ELSE.search(lower, word_start - 8, start):
            return
        if word in _TOKENS:  # what else is random is found by its shape
            is_secret = bool(_UUID.fullmatch(value)) or (value.isalnum() and is_random(value))
        else:
            is_secret = bool(_LIKE_A_PASSWORD.fullmatch(value)) and not _NAME_WITH_NUMBER.match(value)
        if is_secret and not STAND_IN.match(value):
            yield start, start + len(value)

"""Finds keys, tokens and passwords in a text.

The formats of vendors' tokens come from detect-secrets. Only its patterns are used: its scanner works line by line on
files, and can send a secret to the vendor to try it. The rules here add what it lacks and conversations are full of.
"""

import importlib
import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple


class Found(NamedTuple):
    start: int
    end: int
    is_by_context: bool = False  # only the words around it tell that it is a secret


# Each detector, with words of which a text must hold one to be worth searching. Those for entropy and for Azure are
# left out, because they take hashes for secrets.
_DETECTORS = {
    "artifactory.ArtifactoryDetector": ("akc", "artifactory", "jfrog"),
    "aws.AWSKeyDetector": ("aws", "a3t", "abia", "acca", "akia", "asia"),
    "cloudant.CloudantDetector": ("cloudant",),
    "discord.DiscordBotTokenDetector": (".",),
    "github_token.GitHubTokenDetector": ("ghp_", "gho_", "ghu_", "ghs_", "ghr_"),
    "ibm_cloud_iam.IbmCloudIamDetector": ("ibm",),
    "ibm_cos_hmac.IbmCosHmacDetector": ("hmac",),
    "jwt.JwtTokenDetector": ("eyj",),
    "mailchimp.MailchimpDetector": ("-us1", "-us2", "-us3", "-us4", "-us5", "-us6", "-us7", "-us8", "-us9"),
    "npm.NpmDetector": ("npm", "_authtoken"),
    "sendgrid.SendGridDetector": ("sg.",),
    "slack.SlackDetector": ("xox", "hooks.slack"),
    "softlayer.SoftlayerDetector": ("softlayer",),
    "square_oauth.SquareOAuthDetector": ("sq0csp-",),
    "stripe.StripeDetector": ("k_live_",),
    "twilio.TwilioKeyDetector": ("twilio",),
}
_MORE_TOKENS = {
    # DeepSeek, OpenAI, Anthropic and most others. The unbroken run tells a key from a name like sk-folding-cube.
    "sk-": r"sk-(?=[\w-]{0,60}?[A-Za-z0-9]{16})[\w-]+",
    "github_pat_": r"github_pat_\w{22,}",
    "glpat-": r"glpat-[\w-]{20,}",
    "hf_": r"hf_[A-Za-z0-9]{30,}",
    "aiza": r"AIza[\w-]{35}",
    "pypi-": r"pypi-AgE[\w-]{50,}",
    "ltai": r"LTAI[A-Za-z0-9]{12,}",  # Alibaba Cloud
    "akid": r"AKID[A-Za-z0-9]{32}",  # Tencent Cloud
}
_REST_OF_TOKEN = re.compile(r"\w*", re.ASCII)
_INSIDE_A_WORD = re.compile(r"(?<=[A-Za-z0-9])(?<!%[0-9A-Fa-f]{2})")
_ESCAPE = re.compile(r'\\(?:\\*+(?:[nrt"]|u001b\[[\d;]*m|u[0-9a-fA-F]{4})|\\*+)')
_COLOUR = re.compile(r"\x1b\[[\d;]*m")

# These are matched against the text in lower case.
_CREDENTIALS = [
    re.compile(pattern, re.ASCII)
    for pattern in (
        r"://[^\s\0:/@\"'<>]{0,200}:(?!\d+[?#,;])([^\s\0/\"'<>]{1,200})@(?=[\w\[])",
        r"authorization[\0\"'\]]*\s*[:=,][ \0\"'`]*(?:bearer|basic|token) +([\w.~+/-]{6,}=*)",
        r"bearer +(?=[\w.~+/-]*\d)([\w.~+/-]{12,}=*)",
        r"curl [^\n]{0,300}?(?:-u|--user) +[\0\"']*[\w.@-]*:([^\s\0\"']+)",
        r"mysql\w* [^\n|;&]{0,200}?(?<= )-p[\0\"']*([^\s\0\"']{4,})",
        r"sshpass(?: +-v)? +-p *(?:\0*\"([^\n\0\"]{1,200})|'([^\n']{1,200})|([^\s\0\"']+))",
        r"<[\w.:-]{0,40}password(?: [^<>\n]{0,200})?(?<!/)>[\s\0]{0,80}+"
        r"(?:<!\[cdata\[)?([^<\n]{1,200}?)(?:]]>)?[\s\0]{0,80}</[\w.:-]{0,40}password>",
        r"cookie[\0\"']*: *[\0\"']*(?=[\w.-]+=)([^\n\0\"']{16,})",
    )
]
_ASSIGNMENT = re.compile(
    r"""
    (?P<word> pass(?:word|wd|phrase)? | pwd | secret | token | key | credentials? | 密码 | 口令 | 密钥 | 秘钥 | 令牌 )
    (?P<suffix> (?:_[a-z0-9]{1,12}){0,2} ) [\0"'`*\]]{0,8}
    (?P<sign> [ \t]{0,20} (?: := | => | =(?!=) | :[ ]?(?:str|string)[ ]?= | :(?!:) | ： | [是为][:：]? | is[ ] ) | [ ] )
    (?: \*\*(?=[ ]) )? [ \t]{0,20}
    (?: \0* " (?P<double> [^"\n]{1,4000}? ) \0* "
      | ' (?P<single> [^'"\n]{1,4000} ) '
      | [\0"'`]* (?P<bare> [!#-&(-_a-~]{1,200} )
    )
    """,
    re.ASCII | re.VERBOSE,
)
_NAME_BEFORE = re.compile(r"[\w.-]*\Z", re.ASCII)
_PASSWORDS = ("pass", "password", "passwd", "passphrase", "pwd", "secret", "密码", "口令")
_NAMES_IN_SUFFIX = ("_key", "_token", "_secret", "_password")
_DIGIT = re.compile(r"\d")
_KIND_OF_KEY = re.compile(r"(?:api|access|secret|private|account|auth|app|master|signing|encryption|license)[_.-]?$")
_NO_SECRET_SUFFIX = re.compile(r"_(?:ids?|hash|sha\d*|url|uri|file|path|dir|name|type|prefix|header|field|env)\b")
_STAND_IN = re.compile(
    r"""
    \$[{(] | \$[A-Za-z_:]+$ | \$[A-Z_0-9]+$ | %\w+%$ | %[(s] | [{<\[(] | [*.…]{3} | (?:sk-)?(?i:x{3}|your|\.{3})
    | (?i: true | false | none | null | nil | undefined | required | optional | string | number | boolean )$
    """,
    re.VERBOSE,
)
_PLACE = re.compile(r"(?:~|\.{0,2})/[a-z._][\w.-]*(?:/|$)|/Users/|[A-Za-z]:[\\/\0]|\w+://")
_CODE = re.compile(r"[&*!]?[A-Za-z_][\w:.?>-]*[(\[<]|[A-Za-z_]+(?:(?:\??\.|->|::)[A-Za-z_]+\d{0,3})+!?$")
_WORDS = re.compile(r"[A-Za-z_ -]+")
_BARE = re.compile(r"[!#-&(-_a-~]+")
_NEXT_PARAMETER = re.compile(r"&[\w.-]+=|&&|;[A-Za-z]+=|,[a-z_]+=")

_KEY_EDGE = re.compile(r"-----(BEGIN|END) [A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)?-----")
_KEY_LINE = re.compile(r"[A-Za-z0-9+/=]{20,}")
_LONGEST_KEY = 16_000
_BETWEEN_KEY_LINES = 24  # room for a line number, quotes or indentation


def in_lower_case(text: str) -> str:
    """ASCII letters only, so that every character keeps its place."""
    return text.encode(errors="surrogatepass").lower().decode(errors="surrogatepass")


def find_secrets(text: str) -> Iterator[Found]:
    """In no order, and some may overlap."""
    plain = _without_escapes(text)
    lower = in_lower_case(plain)
    yield from _tokens(plain, lower)
    yield from _private_keys(plain)
    for pattern in _CREDENTIALS:
        for match in pattern.finditer(lower):
            start, end = match.span(match.lastindex or 0)
            if not _STAND_IN.match(plain[start:end]):
                yield Found(start, end, is_by_context=True)
    yield from _assigned(plain, lower)


def _without_escapes(text: str) -> str:
    """Tool arguments are JSON, where the `n` of a line break would seem to begin the next word. Lengths are kept."""

    def blank(match: re.Match[str]) -> str:
        if match[0].endswith("\\"):
            return match[0]
        return {"n": "\n", '"': '"'}.get(match[0][-1], "\0").rjust(len(match[0]), "\0")

    return _COLOUR.sub(blank, _ESCAPE.sub(blank, text))


@cache
def _token_rules() -> list[tuple[tuple[str, ...], list[re.Pattern[str]]]]:
    """ASCII mode makes a Chinese character end a word, as a space does."""
    rules: list[tuple[tuple[str, ...], list[re.Pattern[str]]]]
    rules = [((hint,), [re.compile(pattern, re.ASCII)]) for hint, pattern in _MORE_TOKENS.items()]
    for name, hints in _DETECTORS.items():
        module, detector = name.split(".")
        patterns = getattr(importlib.import_module(f"detect_secrets.plugins.{module}"), detector).denylist
        # Otherwise a long run of base64 would be searched to its end from every place where a JWT could begin.
        start = r"(?:(?<![A-Za-z0-9])|(?<=%..))" if module == "jwt" else ""
        compiled = [re.compile(start + each.pattern, each.flags & ~re.UNICODE | re.ASCII) for each in patterns]
        rules.append((hints, compiled))
    return rules


def _tokens(text: str, lower: str) -> Iterator[Found]:
    for hints, patterns in _token_rules():
        if not any(map(lower.__contains__, hints)):
            continue
        for match in (match for pattern in patterns for match in pattern.finditer(text)):
            # A long group is the secret within its context. A short one is only a token's prefix.
            group = next((at for at, part in enumerate(match.groups(""), 1) if len(part) >= 10), 0)
            secret = match[group].strip(' \t\r\n=:".')
            start = match.start(group) + match[group].index(secret)
            if not _INSIDE_A_WORD.match(text, start) and not _STAND_IN.match(secret):
                rest = _REST_OF_TOKEN.match(text, start + len(secret))
                yield Found(start, rest.end() if rest else match.end(), is_by_context=bool(group))


def _private_keys(text: str) -> Iterator[Found]:
    """What lies between the two marks, or beside one of them if `head` or `tail` cut the other off."""
    edges = list(_KEY_EDGE.finditer(text))
    for before, edge, after in zip([None, *edges], edges, [*edges[1:], None], strict=False):
        if edge[1] == "BEGIN":
            end = min(after.start() if after else len(text), edge.end() + _LONGEST_KEY)
            lines = [line.span() for line in _KEY_LINE.finditer(text, edge.end(), end)]
            if not lines or lines[0][0] - edge.end() > 200:  # code that only names the mark
                continue
            if after and after[1] == "END" and after.start() == end:
                yield Found(edge.start(), after.end())
            else:
                yield Found(edge.start(), _adjacent(lines)[-1][1])
        elif not (before and before[1] == "BEGIN"):
            start = max(before.end() if before else 0, edge.start() - _LONGEST_KEY)
            lines = [line.span() for line in _KEY_LINE.finditer(text, start, edge.start())]
            if lines and edge.start() - lines[-1][1] <= 20 + 2 * _BETWEEN_KEY_LINES:
                yield Found(_adjacent(lines[::-1])[-1][0], edge.end())


def _adjacent(lines: list[tuple[int, int]]) -> list[tuple[int, int]]:
    """The first lines, up to the first wide gap. They may run forwards or backwards."""
    run = lines[:1]
    for start, end in lines[1:]:
        if max(start - run[-1][1], run[-1][0] - end) > _BETWEEN_KEY_LINES:
            break
        run.append((start, end))
    return run


def _assigned(text: str, lower: str) -> Iterator[Found]:
    at = 0
    while match := _ASSIGNMENT.search(lower, at):
        start, end = match.span(match.lastgroup or 0)
        at = match.end("word")
        if _is_secret(text, match, _trimmed(text[start:end]) if match["bare"] else text[start:end]):
            if match["bare"] and (whole := _BARE.match(text, start)):  # only the start of a long one was judged
                end = start + len(_trimmed(whole[0]))
            yield Found(start, end, is_by_context=True)
            at = end


def _trimmed(value: str) -> str:
    """A value without quotes ends at the next parameter, and before any closing punctuation."""
    return _NEXT_PARAMETER.split(value, maxsplit=1)[0].rstrip(",;:)}].\\")


def _is_secret(text: str, match: re.Match[str], value: str) -> bool:
    """The surer the name, the less the value has to look like a secret. `token = next_token` is only code."""
    word, sign, is_bare = match["word"], match["sign"], bool(match["bare"])
    if len(value) < 4 or value[0] in " ,:" or (sign == " " and word.isascii() and value[0] == "-"):
        return False
    before = _NAME_BEFORE.search(text, max(0, match.start() - 40), match.start())
    prefix = before[0] if before else ""
    if sign == " " and word.isascii() and not prefix.startswith("--"):
        return False
    if _NO_SECRET_SUFFIX.search(match["suffix"]) or (word == "pass" and prefix[-1:] not in ("_", "-")):
        return False
    if _STAND_IN.match(value) or (_PLACE.match(value) and not _is_mixed(value)):
        return False
    is_variable = (prefix + text[match.start() : match.end("suffix")]).isupper() and word.isascii()
    # In an environment file, brackets and dots may well be part of a password.
    is_environment = is_variable and sign == "=" and not value.endswith(("(", "[")) and "env" not in value
    if is_bare and not is_environment and _CODE.match(value):
        return False
    has_digit = bool(_DIGIT.search(value))
    looks_random = len(value) >= 16 and has_digit and " " not in value and not value.isdigit()
    if match["suffix"].endswith(_NAMES_IN_SUFFIX):  # SECRET_KEY is judged when the search reaches KEY
        return False
    if word == "key" and not _KIND_OF_KEY.search(prefix.lower()):
        return is_variable and looks_random and not prefix.endswith(("PUBLIC_", "CACHE_"))
    if match["suffix"]:
        return looks_random
    if is_variable and sign in ("=", ":") and value.lower() != (prefix + word).lower():
        return True
    if word not in _PASSWORDS:
        return " " not in value and len(value) >= (12 if is_bare else 8) and (has_digit or _is_mixed(value))
    if not _WORDS.fullmatch(value):
        return value.isascii() or (not is_bare and has_digit)
    if any(name in value.lower() for name in ("password", "passwd", "pwd")) or value.lower() == word:
        return False
    # Plain letters without quotes are a variable or prose, unless they fill a line of a configuration file.
    ends_line = text[match.end() : match.end() + 1] in ("", "\n", "\r", "\0")
    is_setting = sign in ("=", ":") and ends_line and match["bare"] == value and value.isalpha() and len(value) >= 6
    return not is_bare or is_setting


def _is_mixed(value: str) -> bool:
    """Random characters change between cases and digits far more often than a name or a path does."""
    return len(value) >= 20 and len(re.findall(r"[a-z][A-Z]|[A-Za-z]\d", value)) >= len(value) / 6

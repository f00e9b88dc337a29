"""What the rules for secrets report, and what they all take for no secret."""

import re
from typing import Literal, NamedTuple


class Found(NamedTuple):
    start: int
    end: int
    kind: str  # the rule's name, such as `github_token` or `url_password`
    # A vendor's own format, the words around it, or only that it looks random.
    evidence: Literal["vendor", "name", "shape"]


# A variable, a placeholder or a type, where a secret could have stood.
STAND_IN = re.compile(
    r"""
    \$[{(] | \$[A-Za-z_:]+$ | \$[A-Z_0-9]+$ | %\w+%$ | %\(\w+\)s | %s$
    | \{\{ | \{[\w.\[\]'" ()-]*\} | \{[A-Za-z_.\[\]'" ()-]*$ | <[^\d<>]*(?:>|$)
    | \[(?:REDACTED|[A-Za-z_. ]*(?:[\],]|$)) | \([A-Za-z_. !]*(?:[(),:]|$)
    | [*.…•]{3} | (?:[a-z]{2,4}[-_])?(?i:x{3}|your|\.{3}|\*{3})
    | (?i: true | false | none | null | nil | undefined | required | optional | string | number | boolean )$
    """,
    re.VERBOSE,
)


def in_lower_case(text: str) -> str:
    """ASCII letters only, so that every character keeps its place."""
    return text.encode(errors="surrogatepass").lower().decode(errors="surrogatepass")

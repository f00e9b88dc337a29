"""Tokens whose own format tells who issued them. Those of other vendors are found by their name or their shape."""

import re
from collections.abc import Iterator

from .findings import STAND_IN, Found

# For each kind: how its tokens begin, and a pattern for the rest.
_FORMATS = {
    # DeepSeek, OpenAI, Anthropic and most others. The unbroken run tells a key from a name like sk-folding-cube.
    "sk_key": ("sk-", r"(?=[\w-]{0,60}?[A-Za-z0-9]{16})[\w-]++"),
    "alibaba_cloud_key": ("LTAI", r"[A-Za-z0-9]{12,}+"),
    "age_key": ("AGE-SECRET-KEY-1", r"[A-Z0-9]{40,}+"),
    "artifactory_token": ("AKCp", r"[A-Za-z0-9]{10,}+"),
    "atlassian_token": ("ATATT3", r"[\w=-]{30,}+"),
    "aws_key": ("AKIA ASIA ABIA ACCA", r"[A-Z0-9]{16}\b"),
    "baidu_cloud_key": ("bce-v3/", r"[\w/-]{30,}+"),
    "databricks_token": ("dapi", r"[0-9a-f]{32}[\w-]*+"),
    "digitalocean_token": ("dop_v1_ doo_v1_ dor_v1_", r"\w{30,}+"),
    "docker_token": ("dckr_pat_ dckr_oat_", r"[\w-]{20,}+"),
    "github_token": ("ghp_ gho_ ghu_ ghs_ ghr_ github_pat_", r"\w{22,}+"),
    "gitlab_token": ("glpat- glrt- gldt- glptt-", r"[\w-]{20,}+"),
    "google_key": ("AIza GOCSPX- ya29.", r"[\w-]{24,}+"),
    "groq_key": ("gsk_", r"[A-Za-z0-9]{20,}+"),
    "hugging_face_token": ("hf_", r"[A-Za-z0-9]{30,}+"),
    "jwt": ("eyJ", r"[\w=-]{8,2000}+\.[\w=-]{2,}+(?:\.[\w=-]++){0,3}"),
    "npm_token": ("npm_", r"[A-Za-z0-9]{30,}+"),
    "nvidia_key": ("nvapi-", r"[\w-]{30,}+"),
    "perplexity_key": ("pplx-", r"[A-Za-z0-9]{30,}+"),
    "pypi_token": ("pypi-AgE", r"[\w-]{50,}+"),
    "sendgrid_key": ("SG.", r"[\w-]{20,24}\.[\w-]{30,}+"),
    "shopify_token": ("shpat_ shpss_ shpca_", r"[0-9a-fA-F]{32,}+"),
    "slack_token": ("xoxb- xoxp- xoxa- xoxr- xoxs- xoxo- xapp-", r"\d[\w-]{10,}+"),
    "square_token": ("sq0csp- sq0atp-", r"[\w-]{22,}+"),
    "stripe_key": ("sk_live_ rk_live_ sk_test_ rk_test_ whsec_", r"[A-Za-z0-9]{16,}+"),
    "tavily_key": ("tvly-", r"[\w-]{20,}+"),
    "tencent_cloud_key": ("AKID", r"[A-Za-z0-9]{32,}+"),
    "vault_token": ("hvs. hvb.", r"[\w-]{24,}+"),
    "volcengine_key": ("AKLT", r"[A-Za-z0-9]{30,}+"),
    "xai_key": ("xai-", r"[A-Za-z0-9]{30,}+"),
}


def _pattern(start: str, rest: str) -> re.Pattern[str]:
    """A token begins a word, or follows an escape of a URL. ASCII mode makes a Chinese character end a word."""
    start = re.escape(start)
    return re.compile(f"{start}(?:(?<![A-Za-z0-9]{start})|(?<=%[0-9A-Fa-f]{{2}}{start})){rest}", re.ASCII)


_RULES = {
    start.lower(): (kind, _pattern(start, rest))
    for kind, (starts, rest) in _FORMATS.items()
    for start in starts.split()
}
HINTS = _RULES.keys()


def tokens(text: str, hints: set[str]) -> Iterator[Found]:
    for hint in hints & HINTS:
        kind, pattern = _RULES[hint]
        for match in pattern.finditer(text):
            if not STAND_IN.match(match[0]):
                yield Found(*match.span(), kind, "vendor")

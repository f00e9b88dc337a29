"""A policy as people save it gives the same rules as a clean one, or a message that names the cause."""

import pytest
from dshdb import BadInput
from dshdb.policy.parsing import parse_policy, starter_text
from dshdb.policy.rules import Policy, WorkspaceRules

from ..builder import DAY

TEXT = """keep = 10  # 每个工作区
older_than = "30d"
max_size = "5GiB"
collect_orphans = true

[[workspace]]
match = 'C:\\Users\\李\\temp\\*'
keep = 0
"""
MEANT = Policy(
    keep=10,
    older_than=30 * DAY,
    max_size=5 << 30,
    collect_orphans=True,
    workspaces=(WorkspaceRules(match="C:\\Users\\李\\temp\\*", keep=0),),
)


@pytest.mark.parametrize(
    "content",
    [
        TEXT.encode(),
        TEXT.encode("utf-16"),
        TEXT.replace("\n", "\r").encode(),
        TEXT.replace("\n", "\r\n").encode("utf-8-sig"),
        TEXT.replace("\n", "  \n\n").rstrip().encode(),
        TEXT.replace('"30d"', "30").replace("5GiB", "5 gib").replace("10", '"10"').encode(),
    ],
)
def test_spellings_of_one_policy(content):
    assert parse_policy(content, "p") == MEANT


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (TEXT.encode("gbk"), "Save it as UTF-8"),
        ("keep = 1".encode("utf-16-le"), "Save it as UTF-8"),
        (TEXT.replace("'", '"'), "single quotes"),
        ('[[workspace]]\nkeep = 1\nmatch = "C:\\temp\\new"', "single quotes"),
        ('[[workspace]]\nkeep = 1\nmatch = "D:\\"', "single quotes"),
        ("older_than = \u201c30d\u201d", "curly quote"),
        ("older_than = 30d", "in quotes"),
        ("", "it is empty"),
        ("# keep = 1\ncollect_orphans = false", "it is empty"),
        ("keeep = 1", "unknown key 'keeep'. Did you mean keep?"),
        ("older-than = '1d'", "Did you mean older_than?"),
        ("KEEP = 1", "Did you mean keep?"),
        ("[[workspaces]]\nkeep = 1", "Did you mean workspace?"),
        ("keep = -1", "keep: '-1' is not a whole number"),
        ("max_size = 500", "max_size: '500' has no unit"),
        ("keep = true", "keep: 'True' is not a whole number"),
        ("older_than = '3m'", "older_than: '3m' is an ambiguous age"),
        ("older_than = 2026-01-01", "older_than: it must be one text or number"),
        ("[workspace]\nmatch = 'a'\nkeep = 1", "double brackets"),
        ("[[workspace]]\nkeep = 1", "workspace 1 has no match"),
        ("[[workspace]]\nmatch = ''\nkeep = 1", "match in workspace 1: it is empty"),
        ("keep = 1\n[[workspace]]\nmatch = 'a'", "sets nothing but match"),
        ("[[workspace]]\nmatch = 'a'\ncollect_orphans = true", "put it above the first"),
        pytest.param("#" * (1 << 21), "larger than 1 MiB", id="large"),
    ],
)
def test_a_refusal_names_its_cause(content, cause):
    with pytest.raises(BadInput, match="cannot use the policy p") as refusal:
        parse_policy(content if isinstance(content, bytes) else content.encode(), "p")
    assert cause in str(refusal.value)


def test_the_starter_destroys_nothing_and_its_comments_are_valid_too():
    assert parse_policy(starter_text().encode(), "p") == Policy(keep=10, older_than=30 * DAY, collect_orphans=True)
    lines = [line.removeprefix("# ") if " = " in line or "[[" in line else line for line in starter_text().splitlines()]
    assert parse_policy("\n".join(lines).encode(), "p").empties_trash()

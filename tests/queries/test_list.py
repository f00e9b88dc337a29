import random
from datetime import UTC, datetime

import pytest

from ..builder import Log


@pytest.fixture(autouse=True)
def sessions(home):
    big = Log("big").turn(random.Random(0).randbytes(9000).hex()).title("Zebra 缓存")
    logs = [big, big.subagent("helper"), Log("pinned").title("apple"), Log("archived", "/srv/site").title("Mango")]
    for log, day in zip(logs, (1, 4, 2, 3), strict=True):
        home.add(log.as_of(datetime(2026, 3, day, 1, tzinfo=UTC).timestamp()))
    home.index(pinned=["pinned"], archived=["archived"], app=["big", "pinned", "gone"], site=["archived"])


def test_subagents_fold_into_their_group(dsh, home):
    big, *rest = dsh.json("list")
    assert (big["session_key"], big["subagents"], big["last_active_at"][:10]) == ("big", 1, "2026-03-04")
    assert big["bytes"] == dsh.value("select sum(bytes) from sessions where session_key in ('big', 'helper')")
    assert [(row["session_key"], row["flags"]) for row in rest] == [
        ("archived", "archived"),
        ("pinned", "pinned"),
        ("gone", "missing"),
    ]


def test_filters_sorts_and_pages(dsh):
    for options, keys in {
        "--match 缓存": ["big"],
        "--match MANGO": ["archived"],
        "--match %": [],
        "--workspace Site": ["archived"],
        "--workspace /srv/site": ["archived"],
        "--status active": ["big", "pinned"],
        "--status pinned": ["pinned"],
        "--status missing": ["gone"],
        "--min-size 5KiB": ["big"],
        "--since 2026-03-02 --until 2026/3/4": ["archived", "pinned"],
        "--from 2026-03-04 --tz America/New_York": [],
        "--older-than 1d --sort oldest": ["pinned", "archived", "big"],
        "--sort title": ["pinned", "gone", "archived", "big"],
        "--sort largest --limit 1": ["big"],
        "--limit 3 --page 2": ["gone"],
    }.items():
        assert dsh.ids("list", *options.split()) == keys, options


def test_counts_per_workspace(dsh):
    counts = dsh.json("list", "--by-workspace")
    assert [(row["workspace"], row["conversations"], row["subagents"]) for row in counts] == [
        ("app", 3, 1),
        ("site", 1, 0),
    ]

"""How long a new user waits for the first answers, and for the same ones later."""

import json
import sys
from functools import partial

from . import peer
from .corpus import MIB
from .meters import beside_import, cold, dshdb, output_of, seconds, seconds_and_memory, side_by_side, timed

_SEARCH = ("search", "return")  # a word with hits: without any, dshdb goes on to a second, ranked search
_KINDS = ("input", "output", "cache read", "cache write")


def first_memory(home, db):
    """The peaks of a first `usage` and of the search after it, in MiB."""
    usage = seconds_and_memory(cold(home, db, "usage"))[1]
    search = seconds_and_memory(dshdb(home, db, *_SEARCH))[1]
    return ("First `usage`", usage / MIB), ("The first `search` after it", search / MIB)


def _tokens(home, db):
    days = json.loads(output_of(dshdb(home, db, "usage", "--format", "json")))
    return {kind: sum(day[f"{kind.replace(' ', '_')}_tokens"] or 0 for day in days) for kind in _KINDS}


def compared_tokens(ours, theirs):
    gaps = [f"{theirs[kind] - ours[kind]:+,} {kind}" for kind in ours if theirs[kind] != ours[kind]]
    verdict = f"tokscale differs: {', '.join(gaps)}" if gaps else "the same as tokscale"
    return "Tokens", ", ".join(f"{count:,} {kind}" for kind, count in ours.items()), verdict


def _beside_tokscale(home, db, runs, tokscale):
    def first_usage():
        return seconds(cold(home, db, "usage"))

    if obstacle := peer.obstacle(tokscale):
        (taken,) = side_by_side(runs, first_usage)
        yield "First `usage`", f"{taken:.2f} s", obstacle
        return
    times = side_by_side(runs, first_usage, partial(peer.first_seconds, tokscale, home))
    yield timed("First `usage`", *times, "tokscale")
    yield compared_tokens(_tokens(home, db), peer.tokens(tokscale, home))


def _beside_release(home, db, runs, release):
    sides = [(db, sys.executable), *([(db.with_name("release.duckdb"), release)] if release else [])]

    def usage_then_search(db, python):
        return seconds(cold(home, db, "usage", python=python)) + seconds(dshdb(home, db, *_SEARCH, python=python))

    def full_sync(db, python):
        return seconds(cold(home, db, python=python))

    for what, measure in (("First `usage`, then first `search`", usage_then_search), ("First `sync`", full_sync)):
        times = side_by_side(runs, *(partial(measure, *side) for side in sides))
        yield timed(what, *times, "the release") if release else (what, f"{times[0]:.2f} s", "")


def _warm(home, db, runs):
    seconds(dshdb(home, db, "sync"))
    query = "select session_key from sessions order by bytes, session_key"
    keys = output_of(dshdb(home, db, "sql", query, "--format", "ids")).decode().splitlines()
    commands = {
        "Warm `usage`": ["usage"],
        "Warm `list`": ["list"],
        "Warm `show` of the median log": ["show", keys[len(keys) // 2]],
        "Warm `show` of the largest log": ["show", keys[-1]],
        "`dshdb` alone": [],
    }
    for what, arguments in commands.items():
        yield beside_import(what, runs, partial(seconds, dshdb(home, db, *arguments)))


def first(home, scratch, runs, tokscale=None, release=None):
    db = scratch / "first.duckdb"
    yield from _beside_tokscale(home, db, runs, tokscale)
    for what, peak in first_memory(home, db):
        yield f"{what}: peak memory", f"{peak:.0f} MiB", ""
    yield from _beside_release(home, db, runs, release)
    yield from _warm(home, db, runs)

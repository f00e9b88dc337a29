"""The conversations that a release is recorded with."""

import os

from ..builder import DAY, Log

START = 1_736_164_800_000  # Monday 2025-01-06 12:00 UTC


def chat(name, day, workspace="app", *parts, **header):
    log = Log(f"session-{name}", f"/srv/{workspace}", at=START + day * DAY * 1000, **header)
    return talk(log, f"Hello from {name}", *parts).title(f"The {name} one")


def talk(log, prompt, *parts):
    """One call of 6,300 tokens."""
    usage = {"inputTokens": 1000, "outputTokens": 200, "cacheReadTokens": 5000, "cacheWriteTokens": 100}
    log.start_turn().say(prompt, *parts).answer("Hi", usage | {"reasoningTokens": 50}, "Thinking.")
    return log.tool("a.txt\n[exit code: 1]").end_turn()


def add(home, log, **options):
    """The file is as old as its last event, so its age is the same by either."""
    os.utime(home.add(log, **options), (log.time / 1000,) * 2)

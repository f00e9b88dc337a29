"""What is measured. Each suite yields rows of: what, its figure, and what that is compared with."""

import os
import shutil
import sys
from functools import partial
from itertools import count

import dshdb as api

from ..builder import Home
from . import corpus
from .checking import doctor
from .corpus import MIB
from .explaining import why
from .first_answers import first, first_memory
from .meters import (
    bare_renames,
    beside_import,
    cold,
    decompress_all,
    dshdb,
    seconds,
    seconds_and_memory,
    side_by_side,
    timed,
)
from .serving import live, serve, soak


def _cold_with_memory(what, home, db):
    taken, peak = seconds_and_memory(cold(home, db))
    yield timed(what, taken, decompress_all(home)[0], "floor")
    yield f"{what}: peak memory", f"{peak / MIB:.0f} MiB", ""


def sync(home, scratch, runs):
    db, compressed = scratch / "sync.duckdb", sum(log.stat().st_size for log in corpus.logs_of(home))
    yield (
        "Home",
        f"{len(corpus.logs_of(home))} logs",
        f"{compressed / 1e6:.0f} MB, {decompress_all(home)[1] / 1e6:.0f} MB of text",
    )
    taken, floor = side_by_side(runs, lambda: seconds(cold(home, db)), lambda: decompress_all(home)[0])
    yield timed("Cold sync", taken, floor, "floor")
    yield "Cold sync: peak memory", f"{seconds_and_memory(cold(home, db))[1] / MIB:.0f} MiB", ""
    yield "Catalog", f"{db.stat().st_size / 1e6:.0f} MB", f"{db.stat().st_size / compressed:.2f} × the logs"
    yield beside_import("Idle sync", runs, partial(seconds, dshdb(home, db, "sync")))


def reads(home, scratch, runs):
    db = scratch / "reads.duckdb"
    seconds(dshdb(home, db, "sync"))
    yield beside_import("`retention`", runs, partial(seconds, dshdb(home, db, "retention")))
    seconds(orphans := dshdb(home, db, "orphans", "attachments"))
    yield beside_import("`orphans attachments`, a second time", runs, partial(seconds, orphans))
    yield beside_import("`--help`", runs, partial(seconds, [sys.executable, "-m", "dshdb", "--help"]))
    for options in ([], ["--tools", "--reasoning"]):
        search = partial(seconds, dshdb(home, db, "search", "no-such-words", *options))
        taken, floor = side_by_side(runs, search, lambda: decompress_all(home)[0])
        yield timed(f"`{' '.join(['search', *options])}`, no hit", taken, floor, "floor")
    for which, words in (("absent", "no-such-word 没有"), ("common", "the self return")):
        search = partial(seconds, dshdb(home, db, "search", "--words", words))
        taken, floor = side_by_side(runs, search, lambda: decompress_all(home)[0])
        yield timed(f"`search --words`, {which} words", taken, floor, "floor")


def release(python, home, scratch, runs):
    """This version and an earlier one take turns on an unchanged home. The suite `first` compares first runs."""
    sides = [(scratch / "new.duckdb", sys.executable), (scratch / "old.duckdb", python)]
    for db, side in sides:
        seconds(dshdb(home, db, "sync", python=side))
    for command in ("sync", "list", "usage", "retention", "du"):
        commands = (dshdb(home, db, command, python=python) for db, python in sides)
        times = side_by_side(3 * runs, *(partial(seconds, command) for command in commands))
        yield timed(f"`{command}`, with nothing changed", *times, "the release")


def many(home, scratch, runs):
    small, db, numbers = corpus.small_sessions(scratch / "home", 20_000), scratch / "many.duckdb", count()
    taken, peak = seconds_and_memory(cold(small, db))
    yield "20,000 small sessions: first sync", f"{taken:.2f} s, {peak / MIB:.0f} MiB", ""
    log = corpus.logs_of(small)[0]

    def after_a_turn(command):
        corpus.append_turn(log, next(numbers))
        return seconds(dshdb(small, db, command))

    for command in ("list", "sync"):
        yield beside_import(f"… `{command}`, with nothing changed", runs, partial(seconds, dshdb(small, db, command)))
        yield beside_import(f"… `{command}`, after one more turn", runs, partial(after_a_turn, command))


def append(home, scratch, runs):
    copy, db, numbers = Home(shutil.copytree(home, scratch / "home")), scratch / "append.duckdb", count()
    log = corpus.long_log(home, copy, 31 * MIB, 63 * MIB, 19_500)
    seconds(cold(copy, db))

    def append_and_sync():
        corpus.append_turn(log, next(numbers))
        return seconds(dshdb(copy, db, "sync"))

    yield beside_import("Sync after an append to a log of 31 MiB", runs, append_and_sync)


def growth(home, scratch, runs):
    small, db, sizes = Home(scratch / "home"), scratch / "growth.duckdb", []
    log = corpus.long_log(home, small, MIB)
    for number in range(1_000):
        corpus.append_turn(log, number)
        api.connect(small, db).close()
        sizes.append(db.stat().st_size / 1e6)
    quarters = ", ".join(f"{max(sizes[start : start + 250]):.1f}" for start in range(0, 1_000, 250))
    yield "Catalog over 1,000 appends: largest in each quarter", f"{quarters} MB", f"{sizes[0]:.1f} MB at first"


def scale(home, scratch, runs):
    large, db = corpus.multiplied(home, scratch / "ten", 10), scratch / "scale.duckdb"
    yield from _cold_with_memory("Ten times the sessions", large, db)
    for what, peak in first_memory(large, db):
        yield f"… {what}: peak memory", f"{peak:.0f} MiB", ""


def long(home, scratch, runs):
    db = scratch / "long.duckdb"
    corpus.long_log(home, large := Home(scratch / "large"), 160_000_000)
    yield from _cold_with_memory("One 160 MB log", large, db)
    few, many = (corpus.streamed_log(scratch / str(frames), frames) for frames in (115_000, 1_150_000))
    yield from _cold_with_memory("One log of 115,000 frames", few, db)
    times = side_by_side(runs, lambda: seconds(cold(many, db)), lambda: seconds(cold(few, db)))
    yield timed("Ten times the frames", *times, "115,000 frames")
    yield "Ten times the frames: peak memory", f"{seconds_and_memory(cold(many, db))[1] / MIB:.0f} MiB", ""


def trash(home, scratch, runs):
    for sessions in (1_000, 10_000):
        ours, bare = (corpus.small_sessions(scratch / f"{name}{sessions}", sessions) for name in "ab")
        db = scratch / "trash.duckdb"
        synced = seconds(cold(ours, db))
        os.sync()
        renames = bare_renames(bare)
        taken = seconds(dshdb(ours, db, "delete", "-", "--yes"), "\n".join(ours.present()).encode())
        against = f"{(taken - synced) / renames:.1f} × bare renames ({renames:.2f} s) plus a cold sync ({synced:.2f} s)"
        yield f"Trashing {sessions:,} sessions", f"{taken:.2f} s", against


SUITES = {
    suite.__name__: suite
    for suite in (first, sync, reads, append, many, growth, scale, long, trash, serve, live, soak, why, doctor)
}

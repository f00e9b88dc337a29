"""Stopwatches, the memory sampler, and the floors that the figures are compared with."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from functools import partial

import psutil
import zstandard
from dshdb.sync.ingest.workers import worker_count

from .corpus import logs_of

IMPORT_DUCKDB = [sys.executable, "-c", "import duckdb"]


def dshdb(home, db, *arguments, python=sys.executable):
    return [python, "-m", "dshdb", "--home", os.fspath(home), "--db", str(db), *arguments]


def cold(home, db, command="sync", **which):
    """Removes the catalog, and gives a command that will have to make it again."""
    db.unlink(missing_ok=True)
    return dshdb(home, db, command, **which)


def output_of(command, stdin=b""):
    finished = subprocess.run(command, input=stdin, capture_output=True)
    if finished.returncode:
        raise SystemExit(f"{' '.join(command)} failed:\n{finished.stderr.decode()}")
    return finished.stdout


def seconds(command, stdin=b""):
    started = time.perf_counter()
    output_of(command, stdin)
    return time.perf_counter() - started


def side_by_side(runs, *measures):
    """The median of each measure. They take turns, so that a noisy moment hits them alike."""
    rounds = [[measure() for measure in measures] for _ in range(runs)]
    return [statistics.median(values) for values in zip(*rounds, strict=True)]


def timed(what, taken, base, base_name):
    return what, f"{taken:.2f} s", f"{taken / base:.2f} × {base_name} ({base:.2f} s)"


def beside_import(what, runs, measure):
    return timed(what, *side_by_side(3 * runs, measure, partial(seconds, IMPORT_DUCKDB)), "`import duckdb`")


def seconds_and_memory(command):
    """Peak resident bytes of a command and all its children together, sampled every 50 ms."""
    started, peak = time.perf_counter(), 0
    with tempfile.TemporaryFile() as remarks:  # not a pipe, which could fill while nobody reads it
        process = psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=remarks)
        while process.poll() is None:
            with suppress(psutil.Error):
                peak = max(peak, sum(each.memory_info().rss for each in (process, *process.children(recursive=True))))
            time.sleep(0.05)
        if process.returncode:
            remarks.seek(0)
            raise SystemExit(f"{' '.join(command)} failed:\n{remarks.read().decode()}")
    return time.perf_counter() - started, peak


def _text_bytes(path):
    buffer = bytearray(128 << 10)
    with open(path, "rb") as file, zstandard.ZstdDecompressor().stream_reader(file, read_across_frames=True) as reader:
        return sum(iter(lambda: reader.readinto(buffer), 0))


def decompress_all(home):
    """Seconds to decompress every log and do nothing else, on as many processes as a sync uses; and the text's size."""
    logs, started = logs_of(home), time.perf_counter()
    with ProcessPoolExecutor(worker_count()) as pool:
        size = sum(pool.map(_text_bytes, logs, chunksize=4))
    return time.perf_counter() - started, size


def bare_renames(home):
    """Seconds to move every session to the trash with one fsync each."""
    trash, folders = home / "session-trash", list(home.path.glob("sessions/*/*"))
    trash.mkdir()
    descriptor, started = os.open(trash, os.O_RDONLY), time.perf_counter()
    for folder in folders:
        folder.rename(trash / folder.name)
        os.fsync(descriptor)
    os.close(descriptor)
    return time.perf_counter() - started

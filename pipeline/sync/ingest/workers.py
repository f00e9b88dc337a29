"""Runs batches in worker processes.

They are plain subprocesses: multiprocessing would import the calling script again, and leave workers
behind when the parent is killed. These end when their input does.
"""

import gc
import os
import signal
import subprocess
import sys
from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from itertools import chain
from queue import SimpleQueue

import msgspec

from ...errors import DshdbError
from ...notices import notice
from .batches import Batch, Ingested, ingest

_MAX_WORKERS = 8
_AHEAD_PER_WORKER = 4  # bounds the spool on disk when loading is the slower side


class _Failure(msgspec.Struct):
    errno: int | None
    message: str | None
    filename: str | None


def worker_count() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(cores, _MAX_WORKERS)


@contextmanager
def ingesting(batches: list[Batch]) -> Iterator[Iterator[Ingested]]:
    """The parts of the batches' results, in order. Work starts at once. A single batch is not worth a process."""
    if len(batches) < 2:
        yield chain.from_iterable(map(ingest, batches))
        return
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join(filter(None, sys.path))}
    processes = [
        subprocess.Popen(
            [sys.executable, "-P", "-m", __name__], stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment
        )
        for _ in range(min(worker_count(), len(batches)))
    ]
    idle: SimpleQueue[subprocess.Popen[bytes]] = SimpleQueue()
    for process in processes:
        idle.put(process)

    threads, waiting = ThreadPoolExecutor(len(processes)), deque(batches)

    def run(batch: Batch, parts: SimpleQueue[Ingested | None]) -> None:
        process = idle.get()
        try:
            for part in _ask(process, batch):
                parts.put(part)
        finally:
            parts.put(None)
            idle.put(process)

    def start_next() -> tuple[Future[None], SimpleQueue[Ingested | None]]:
        parts: SimpleQueue[Ingested | None] = SimpleQueue()
        return threads.submit(run, waiting.popleft(), parts), parts

    running = deque(start_next() for _ in batches[: len(processes) * _AHEAD_PER_WORKER])

    def results() -> Iterator[Ingested]:
        while running:
            reading, parts = running.popleft()
            if waiting:
                running.append(start_next())
            yield from iter(parts.get, None)
            reading.result()  # raises what stopped it, if anything did

    try:
        yield results()
    finally:
        for process in processes:
            process.kill()
        threads.shutdown(cancel_futures=True)
        for process in processes:
            process.communicate()


def _ask(process: subprocess.Popen[bytes], batch: Batch) -> Iterator[Ingested]:
    assert process.stdin and process.stdout
    with suppress(BrokenPipeError):  # then no answer comes
        process.stdin.write(msgspec.json.encode(batch) + b"\n")
        process.stdin.flush()
    while (answer := process.stdout.readline()).endswith(b"\n"):
        part, failure = msgspec.json.decode(answer, type=tuple[Ingested | None, _Failure | None])
        if failure:
            raise OSError(failure.errno, failure.message, failure.filename)
        assert part
        yield part
        if part.is_last:
            return
    raise DshdbError(notice("log.worker_died", path=batch.tasks[0].path))


def _answer(part: Ingested | None, failure: _Failure | None) -> None:
    try:
        sys.stdout.buffer.write(msgspec.json.encode((part, failure)) + b"\n")
        sys.stdout.buffer.flush()
    except BrokenPipeError:
        os._exit(0)


def _serve() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent decides what Ctrl-C means
    bytes(16 << 20)  # once it has freed a large block, glibc keeps its heap instead of mapping each buffer anew
    gc.freeze()
    gc.set_threshold(50_000)  # events and rows hold no cycles
    for line in sys.stdin.buffer:
        try:
            for part in ingest(msgspec.json.decode(line, type=Batch)):
                _answer(part, None)
        except OSError as error:
            _answer(None, _Failure(error.errno, error.strerror, error.filename))


if __name__ == "__main__":
    _serve()

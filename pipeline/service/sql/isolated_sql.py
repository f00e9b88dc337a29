"""Running SQL that comes from a browser or a model: in a process of its own, which can only read the catalog."""

import os
import subprocess
import sys
import threading
import time
from collections.abc import Mapping
from contextlib import suppress

import msgspec
import psutil

from ...catalog.reach import names_reached
from ...errors import BadInput, Busy
from ...notices import notice
from ...scan.scope import LOGS, checking_that_fills, scope_that_fills
from ..context import Call, Opened, service
from ..results import Answer
from .extract import Extract
from .worker import Limits as Limits
from .worker import Question, Reply

_LONGEST_SQL = 100_000
_WAIT_SECONDS = 15
_STARTING_SECONDS = 10  # allowed on top of the time limit, should the worker's own clock fail
_MASKING_SECONDS = 30
_turns = threading.BoundedSemaphore(2)


class IsolatedResult(Answer):
    columns: list[str]
    types: list[str]
    rows: list[msgspec.Raw]  # each is a JSON array
    is_truncated: bool  # there were more rows, or more bytes, than the limits allow


@service
def isolated_sql(
    call: Call,
    text: str,
    parameters: Mapping[str, object] | None = None,
    *,
    limits: Limits | None = None,
    redact: bool = False,
) -> IsolatedResult:
    """`redact` masks secrets before the query runs. One that needs too much text for that is refused."""
    limits = limits or Limits()
    if len(text) > _LONGEST_SQL:
        raise BadInput(notice("sql.too_long", most=_LONGEST_SQL))
    with call.reading() as connection:
        reached = names_reached(connection, text)
        (zone,) = connection.execute("select current_setting('TimeZone')").fetchall()[0]
    scope, checking = scope_that_fills(reached), checking_that_fills(reached)
    if scope != LOGS or checking != "none":
        with call.reading(scope, warn=False, checking=checking):
            pass
    if not _turns.acquire(timeout=_WAIT_SECONDS):
        raise Busy(notice("sql.too_many_running"))
    try:
        with call.catalog.lending_file() as file:
            extract = Extract(sorted(reached), call.opened or Opened(), redact, text) if call.opened or redact else None
            reply = _ask(Question(str(file), text, dict(parameters or {}), zone, limits, extract), call)
    finally:
        _turns.release()
    if reply.error:
        raise (Busy if reply.is_busy else BadInput)(reply.error)
    return IsolatedResult(reply.columns, reply.types, reply.rows, reply.is_truncated)


def _ask(question: Question, call: Call) -> Reply:
    """DuckDB's own memory limit does not cover everything that a query can allocate, so the process is watched."""
    limits = question.limits
    deadline = time.monotonic() + limits.seconds + _STARTING_SECONDS + (_MASKING_SECONDS if question.extract else 0)
    kept = {name: value for name, value in os.environ.items() if name.upper() in ("SYSTEMROOT", "PATH", "TEMP")}
    environment = kept | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path)), "PYTHONUTF8": "1"}
    command = [sys.executable, "-P", "-m", Question.__module__]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(command, env=environment, **pipes) as worker:  # type: ignore[call-overload]
        answers: list[bytes] = []
        talk = threading.Thread(target=lambda: answers.append(worker.communicate(msgspec.json.encode(question))[0]))
        talk.start()
        try:
            while talk.is_alive():
                call.job.stop_if_cancelled()
                if _memory_of(worker.pid) > limits.memory_bytes:
                    return Reply(error=limits.out_of_memory())
                if time.monotonic() > deadline:
                    return Reply(error=limits.out_of_time())
                talk.join(0.02)
        finally:
            if worker.poll() is None:
                _kill(worker.pid)
            talk.join()
    try:
        return msgspec.json.decode(answers[0], type=Reply)
    except (IndexError, msgspec.DecodeError, RecursionError):
        return Reply(error=notice("sql.no_answer"))


def _family(pid: int) -> list[psutil.Process]:
    """On Windows, a virtual environment's Python only starts the real one."""
    process = psutil.Process(pid)
    return [*(process.children() if sys.platform == "win32" else ()), process]


def _memory_of(pid: int) -> int:
    with suppress(psutil.Error):
        return sum(process.memory_info().rss for process in _family(pid))
    return 0


def _kill(pid: int) -> None:
    with suppress(psutil.Error):
        for process in _family(pid):
            process.kill()

"""The process that answers one question of `isolated_sql`, on its standard streams, and ends."""

import os
import sys
import threading
from pathlib import Path
from typing import Any

import duckdb
import msgspec
from msgspec import Raw, Struct

from ..errors import BadInput, DshdbError
from ..sync import database
from .results import columns_of
from .sql import bound_parameters, distinct_names, fetch_rows

_READING = ("SELECT", "EXPLAIN", "MULTI")  # a PIVOT is several statements to DuckDB
_SEALED = """
    use catalog;
    set enable_external_access = false;
    set disabled_filesystems = 'LocalFileSystem';
    set lock_configuration = true
"""

_encode = msgspec.json.Encoder(decimal_format="number", enc_hook=str).encode


class Limits(Struct, frozen=True):
    seconds: float = 10
    memory_bytes: int = 1 << 30
    rows: int = 10_000
    result_bytes: int = 16 << 20

    def out_of_time(self) -> str:
        return f"the query was stopped at the limit of {self.seconds:g} seconds."


class Question(Struct):
    file: str
    sql: str
    parameters: dict[str, Any]
    zone: str
    limits: Limits


class Reply(Struct):
    columns: list[str] = []
    types: list[str] = []
    rows: list[Raw] = []
    is_truncated: bool = False
    error: str | None = None
    is_busy: bool = False


def _sealed_connection(question: Question) -> duckdb.DuckDBPyConnection:
    connection = duckdb.connect(
        config={
            "memory_limit": f"{question.limits.memory_bytes // 2}B",
            "threads": 2,
            "temp_directory": "",
            "autoinstall_known_extensions": False,
            "autoload_known_extensions": False,
            "allow_persistent_secrets": False,
            "python_enable_replacements": False,
        }
    )
    connection.execute("set enable_progress_bar = false").execute("set TimeZone = ?", [question.zone])
    database.patiently(lambda: database.attach_to_read(connection, Path(question.file), "catalog"))
    return connection.execute(_SEALED)


def _answer(connection: duckdb.DuckDBPyConnection, question: Question) -> Reply:
    statements = connection.extract_statements(question.sql)
    if len(statements) != 1 or statements[0].type.name not in _READING:
        raise BadInput("give one statement, and one that only reads, such as a SELECT.")
    connection.execute(statements[0], bound_parameters(statements, question.parameters) or None)
    reply = Reply(distinct_names(columns_of(connection)), [str(column[1]) for column in connection.description], [])
    room = question.limits.result_bytes
    for row in fetch_rows(connection):
        encoded = b"[" + b",".join(map(_cell, row)) + b"]"
        room -= len(encoded)
        if room < 0 or len(reply.rows) == question.limits.rows:
            reply.is_truncated = True
            break
        reply.rows.append(Raw(encoded))
    return reply


def _cell(value: object) -> bytes:
    try:
        return _encode(value)
    except TypeError:  # a map whose keys JSON cannot have
        return _encode(str(value))


def _reply_and_end(reply: Reply, replying: threading.Lock) -> None:
    with replying:
        sys.stdout.buffer.write(msgspec.json.encode(reply))
        sys.stdout.buffer.flush()
        os._exit(0)


def _serve() -> None:
    question, replying = msgspec.json.decode(sys.stdin.buffer.read(), type=Question), threading.Lock()
    try:
        connection = _sealed_connection(question)
        # The clock is here, so that the query also ends if whoever asked has been killed.
        out_of_time = Reply(error=question.limits.out_of_time())
        threading.Timer(question.limits.seconds, _reply_and_end, [out_of_time, replying]).start()
        reply = _answer(connection, question)
    except database.InUse:
        reply = Reply(error="the catalog is being written. Try again in a moment.", is_busy=True)
    except duckdb.OutOfMemoryException:
        reply = Reply(error="the query was stopped at the limit of its memory.")
    except (duckdb.Error, DshdbError, ValueError, OverflowError, RecursionError, TypeError) as error:
        reply = Reply(error=str(error)[:4_000])
    _reply_and_end(reply, replying)


if __name__ == "__main__":
    _serve()

"""The process that answers one question of `isolated_sql`, on its standard streams, and ends."""

import os
import sys
import threading
from functools import partial
from pathlib import Path
from typing import Any

import duckdb
import msgspec
from msgspec import Raw, Struct

from ...errors import BadInput, DshdbError
from ...masking.masker import Masker
from ...notices import Notice, notice
from ...sync.store import database
from ...units import format_size
from ..duckdb_errors import why_it_failed
from ..results import columns_of
from .extract import Copy, Extract, masked_json
from .statements import bound_parameters, distinct_names, fetch_rows

_READING = ("SELECT", "EXPLAIN", "MULTI")  # a PIVOT is several statements to DuckDB
_SEALED = """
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

    def out_of_time(self) -> Notice:
        return notice("sql.out_of_time", seconds=f"{self.seconds:g}")

    def out_of_memory(self) -> Notice:
        return notice("sql.out_of_memory", size=format_size(self.memory_bytes))


class Question(Struct):
    file: str
    sql: str
    parameters: dict[str, Any]
    zone: str
    limits: Limits
    extract: Extract | None  # without one, the query reads the catalog itself


class Reply(Struct):
    columns: list[str] = []
    types: list[str] = []
    rows: list[Raw] = []
    is_truncated: bool = False
    error: Notice | None = None
    is_busy: bool = False


def _connect(question: Question) -> duckdb.DuckDBPyConnection:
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
    return connection


def _attach(question: Question, connection: duckdb.DuckDBPyConnection) -> None:
    database.patiently(lambda: database.attach_to_read(connection, Path(question.file), "catalog"))
    connection.execute("use catalog")


def _answer_in_time(question: Question, replying: threading.Lock) -> Reply:
    connection, copy = _connect(question), None
    if question.extract:
        copy = Copy(connection, question.extract, partial(_attach, question), partial(_connect, question))
    else:
        _attach(question, connection)
    connection.execute(_SEALED)
    while True:
        # The clock is here, so that the query also ends if whoever asked has been killed.
        out_of_time = Reply(error=question.limits.out_of_time())
        clock = threading.Timer(question.limits.seconds, _reply_and_end, [out_of_time, replying])
        clock.start()
        try:
            return _answer(connection, question, copy.masker if copy else None)
        except duckdb.Error as error:
            clock.cancel()
            if not (copy and copy.add_text_for(error)):
                raise


def _answer(connection: duckdb.DuckDBPyConnection, question: Question, masker: Masker | None) -> Reply:
    statements = connection.extract_statements(question.sql)
    if len(statements) != 1 or statements[0].type.name not in _READING:
        raise BadInput(notice("sql.only_reading"))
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
    return _masked(reply, masker) if masker else reply


def _masked(reply: Reply, masker: Masker) -> Reply:
    """The texts were masked before the query ran. This is for a key in a name, such as a workspace's or a tag."""

    def masked(cell: Raw) -> object:
        json = bytes(cell).decode()
        if json.startswith('"'):
            return masker.text(msgspec.json.decode(json), by_shape=False)
        return Raw(masked_json(masker, json, by_shape=False))

    rows = [Raw(_encode([masked(cell) for cell in msgspec.json.decode(row, type=list[Raw])])) for row in reply.rows]
    return Reply(masker.value(reply.columns), masker.value(reply.types), rows, reply.is_truncated)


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
        reply = _answer_in_time(question, replying)
    except database.InUse:
        reply = Reply(error=notice("sql.being_written"), is_busy=True)
    except duckdb.OutOfMemoryException:
        reply = Reply(error=question.limits.out_of_memory())
    except DshdbError as error:
        reply = Reply(error=error.notice)
    except (duckdb.Error, ValueError, OverflowError, RecursionError, TypeError) as error:
        reply = Reply(error=why_it_failed(error))
    _reply_and_end(reply, replying)


if __name__ == "__main__":
    _serve()

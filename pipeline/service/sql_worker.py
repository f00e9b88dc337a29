"""The process that answers one question of `isolated_sql`, on its standard streams, and ends."""

import os
import sys
import threading
from itertools import chain
from pathlib import Path
from typing import Any

import duckdb
import msgspec
from msgspec import Raw, Struct

from ..errors import BadInput, DshdbError
from ..sync import database
from .masking import Masker
from .results import columns_of
from .sql import bound_parameters, distinct_names, fetch_rows
from .sql_extract import Extract, masked_json, replace_catalog

_READING = ("SELECT", "EXPLAIN", "MULTI")  # a PIVOT is several statements to DuckDB
_LONGEST_ERROR = 4_000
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

    def out_of_time(self) -> str:
        return f"the query was stopped at the limit of {self.seconds:g} seconds."


class Question(Struct):
    file: str
    sql: str
    parameters: dict[str, Any]
    zone: str
    limits: Limits
    extract: Extract


class Reply(Struct):
    columns: list[str] = []
    types: list[str] = []
    rows: list[Raw] = []
    is_truncated: bool = False
    error: str | None = None
    is_busy: bool = False


def _sealed_connection(question: Question, masker: Masker | None) -> duckdb.DuckDBPyConnection:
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
    replace_catalog(connection.execute("use catalog"), question.extract, masker)
    return connection.execute(_SEALED)


def _answer(connection: duckdb.DuckDBPyConnection, question: Question, masker: Masker | None) -> Reply:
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
    return _masked(reply, masker) if masker else reply


def _masked(reply: Reply, masker: Masker) -> Reply:
    """Names and types can be made from data too, as by a PIVOT."""

    def texts_of(row: Raw) -> list[tuple[str, bool]]:
        cells = (bytes(cell).decode() for cell in msgspec.json.decode(row, type=list[Raw]))
        return [(msgspec.json.decode(cell), True) if cell[0] == '"' else (cell, False) for cell in cells]

    def masked(name: str, text: str, is_string: bool) -> object:
        return masker.text(text, may_be_cut=name == "title") if is_string else Raw(masked_json(masker, text))

    table = list(map(texts_of, reply.rows))
    for text, _ in chain.from_iterable(table):
        masker.learn(text)
    rows = [[masked(name, *cell) for name, cell in zip(reply.columns, row, strict=True)] for row in table]
    names, types = masker.value(reply.columns), masker.value(reply.types)
    return Reply(names, types, [Raw(_encode(row)) for row in rows], reply.is_truncated)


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
    masker = Masker(hides_homes=False) if question.extract.redact else None
    try:
        connection = _sealed_connection(question, masker)
        # The clock is here, so that the query also ends if whoever asked has been killed.
        out_of_time = Reply(error=question.limits.out_of_time())
        threading.Timer(question.limits.seconds, _reply_and_end, [out_of_time, replying]).start()
        reply = _answer(connection, question, masker)
    except database.InUse:
        reply = Reply(error="the catalog is being written. Try again in a moment.", is_busy=True)
    except duckdb.OutOfMemoryException:
        reply = Reply(error="the query was stopped at the limit of its memory.")
    except (duckdb.Error, DshdbError, ValueError, OverflowError, RecursionError, TypeError) as error:
        reply = Reply(error=masker.text(str(error), _LONGEST_ERROR) if masker else str(error)[:_LONGEST_ERROR])
    _reply_and_end(reply, replying)


if __name__ == "__main__":
    _serve()

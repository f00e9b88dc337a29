"""Quick reads for a program that stays running. Starting DuckDB takes longer than most queries, and attaching does not.

The file is attached only while somebody reads, so that other programs still get it in between.
"""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from duckdb import DuckDBPyConnection

from . import database

_NAME = "catalog"


class Attached:
    def __init__(self, path: Path) -> None:
        self._path, self._lock = path, threading.Lock()
        self._instance: DuckDBPyConnection | None = None
        self._readers = 0

    @contextmanager
    def reading(self) -> Iterator[DuckDBPyConnection]:
        with self._lock:
            instance = self._instance = self._instance or database.empty()
            if not self._readers:
                database.attach_to_read(instance, self._path, _NAME)
            self._readers += 1
            connection = instance.cursor()
        try:
            with connection:
                yield connection.execute(f"use {_NAME}; set enable_progress_bar = false")
        finally:
            with self._lock:
                self._readers -= 1
                if not self._readers:
                    instance.execute(f"detach {_NAME}")

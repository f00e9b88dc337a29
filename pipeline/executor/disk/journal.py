"""Writes the journal, and keeps a little space in reserve so that it can be written on a full disk."""

import os
from contextlib import suppress
from pathlib import Path

from ...dsh.log.limits import MIB
from ...journal import places
from ...journal.records import VERSION, AnyRecord, Start, encode_record
from ...journal.state import read_journal
from . import fs

_RESERVE_BYTES = 2 * MIB


class Journal:
    def __init__(self, home: Path) -> None:
        self.state = read_journal(home)
        self._path, self._reserve = home / places.JOURNAL, home / places.RESERVE
        self._file: fs.Appender | None = None
        self._had_reserve = os.path.lexists(self._reserve)

    def write(self, record: AnyRecord, durable: bool = True) -> None:
        if self._file is None:
            self._file = fs.Appender(self._path, self.state.size)
        for entry in (record,) if self.state.size else (Start(VERSION), record):
            line = encode_record(entry)
            self._file.append(line, durable and entry is record)
            self.state.add(entry)
            self.state.size += len(line)

    def newly_reserved(self) -> int:
        """The bytes that `close` will take from the disk for good."""
        return 0 if self._had_reserve or self._file is None else _RESERVE_BYTES

    def spend_reserve(self) -> None:
        fs.remove(self._reserve)

    def close(self) -> None:
        if self._file is None:
            return
        try:
            self._file.sync()
        finally:
            self._file.close()
        with suppress(OSError):  # tried again after the next change
            if not self._reserve.exists() or self._reserve.stat().st_size < _RESERVE_BYTES:
                fs.remove(self._reserve)
                fs.write_new(self._reserve, [os.urandom(_RESERVE_BYTES)])  # zeros might be compressed away

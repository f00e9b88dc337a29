"""The text of every session in flat lower-case buffers, which can be searched between two keystrokes.

A large buffer is a file without a name, so the system can page it out, and nothing of it outlives the process.
"""

import bisect
import mmap
import tempfile
import threading
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
import stringzilla
import zstandard

from ...catalog.query import Row, quoted, rows, strings
from ..context import Call

_SAID, _WORK = ("title", "user", "assistant"), ("tool", "reasoning")
# A fork answers for the history that it copied once its source has gone, so it is read again then.
_SESSIONS = """
    select
        session_key, root_key, bytes, title, concat_ws(
            ' ', revision, log_status, parent_key in (select session_key from sessions where not is_incomplete)
        ) as version
    from sessions where state <> 'missing'
"""
_TEXTS = f"select session_key, position, kind, text from _searched_texts({strings('kinds')}, true, false)"
_PIECE_BYTES = 16 << 10  # how much has to be unpacked to show one hit
_BATCH_BYTES, _BATCH_SESSIONS = 8 << 20, 1_000  # of logs at a time, so that the catalog is never held for long
_FEW = 8
_LARGEST_IN_MEMORY = 1 << 20


class Text(msgspec.Struct, array_like=True):
    position: int | None
    kind: str
    text: str


class _Entry(NamedTuple):
    """One session. Its lower-case pieces lie in a row in the buffer, and so do the same pieces as written, packed."""

    version: str
    buffer: Any
    view: Any
    lowered: list[int]  # where each piece starts, and where the last one ends
    packed: list[int]

    def find(self, word: bytes) -> int:
        return int(self.view.find(word, self.lowered[0], self.lowered[-1])) if len(self.lowered) > 1 else -1

    def texts_at(self, offset: int) -> list[Text]:
        piece = bisect.bisect_right(self.lowered, offset) - 1
        unpacked = zstandard.decompress(self.buffer[self.packed[piece] : self.packed[piece + 1]])
        return msgspec.msgpack.decode(unpacked, type=list[Text])

    def erase(self) -> None:
        self.buffer[self.lowered[0] : self.packed[-1]] = bytes(self.packed[-1] - self.lowered[0])


class Place(NamedTuple):
    """Where a word was found."""

    session_key: str
    entry: _Entry
    offset: int


class TextIndex:
    """Hold `lock` from `refresh` until the places that a search gave have been read."""

    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.titles: dict[str, str] = {}  # of the conversations, in lower case
        self._sessions: dict[str, Row] = {}
        self._members: dict[str, list[str]] = {}
        self._entries: dict[Sequence[str], dict[str, _Entry]] = {_SAID: {}, _WORK: {}}
        self._generation = -1
        self._complete: set[Sequence[str]] = set()

    def drop_outdated(self, call: Call, generation: int) -> None:
        """Erases the text of every session that has changed or gone, a purged one above all."""
        if generation == self._generation:
            return
        with call.reading(warn=False) as connection:
            self._sessions = {row["session_key"]: row for row in rows(connection, _SESSIONS)}
        members = defaultdict(list)
        for key, session in sorted(self._sessions.items(), key=lambda pair: pair[0] != pair[1]["root_key"]):
            members[session["root_key"]].append(key)
        self._members, self._generation, self._complete = members, generation, set()
        self.titles = {key: (self._sessions[key]["title"] or "").lower() for key in members}
        for entries in self._entries.values():
            for key in [key for key in entries if entries[key].version != self._sessions.get(key, {}).get("version")]:
                entries.pop(key).erase()

    def refresh(self, call: Call, generation: int, with_work: bool) -> None:
        """Tools and reasoning are most of the text, so they are read only once somebody searches them."""
        self.drop_outdated(call, generation)
        for kinds in {_SAID, _WORK if with_work else _SAID} - self._complete:
            entries = self._entries[kinds]
            for batch in _batches([session for key, session in self._sessions.items() if key not in entries]):
                entries |= _read(call, batch, kinds)
            self._complete.add(kinds)

    def search(self, words: list[str], with_work: bool) -> dict[str, list[Place]]:
        """The conversations that hold every word, each with the first place of each."""
        needles = [word.lower().encode() for word in words]
        searched = [self._entries[_SAID], *([self._entries[_WORK]] if with_work else [])]
        found = {}
        for conversation, members in self._members.items():
            places = []
            for needle in needles:
                if not (place := _first_place(needle, members, searched)):
                    break
                places.append(place)
            else:
                found[conversation] = places
        return found


def _first_place(needle: bytes, members: list[str], searched: list[dict[str, _Entry]]) -> Place | None:
    for entries in searched:
        for key in members:
            if (offset := entries[key].find(needle)) >= 0:
                return Place(key, entries[key], offset)
    return None


def _batches(sessions: list[Row]) -> Iterator[list[Row]]:
    """DuckDB skips other sessions' text, without unpacking it, only for one key or for a range of keys."""
    batch, size = [], 0
    for session in sorted(sessions, key=lambda session: session["session_key"]):
        batch.append(session)
        size += session["bytes"] or 0
        if size >= _BATCH_BYTES or len(batch) >= _BATCH_SESSIONS or len(sessions) <= _FEW:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _read(call: Call, batch: list[Row], kinds: Sequence[str]) -> dict[str, _Entry]:
    texts = defaultdict(list)
    keys = [quoted(session["session_key"]) for session in batch]
    chosen = f"{_TEXTS} where session_key between {keys[0]} and {keys[-1]} and session_key in ({', '.join(keys)})"
    with call.reading(warn=False) as connection:
        for key, *text in connection.execute(chosen, {"kinds": msgspec.json.encode(kinds).decode()}).fetchall():
            if text[-1]:
                texts[key].append(Text(*text))
    content, offsets = bytearray(), {}
    for session in batch:
        # A title is shown anyway, so a hit in a message comes first.
        ordered = sorted(texts.pop(session["session_key"], ()), key=lambda text: (text.position is None, text.position))
        offsets[session["session_key"]] = session["version"], *_append(content, list(_pieces(ordered)))
    buffer = content if len(content) <= _LARGEST_IN_MEMORY else _mapped(content, call.catalog.path.parent)
    view = stringzilla.Str(memoryview(buffer))
    return {key: _Entry(version, buffer, view, lowered, packed) for key, (version, lowered, packed) in offsets.items()}


def _pieces(texts: list[Text]) -> Iterator[list[Text]]:
    piece, size = [], 0
    for text in texts:
        piece.append(text)
        size += len(text.text)
        if size >= _PIECE_BYTES:
            yield piece
            piece, size = [], 0
    if piece:
        yield piece


def _append(content: bytearray, pieces: list[list[Text]]) -> tuple[list[int], list[int]]:
    lowered, packer = [len(content)], zstandard.ZstdCompressor(level=1)
    for piece in pieces:
        content += "".join(f"{text.text}\n" for text in piece).lower().encode()
        lowered.append(len(content))
    packed = [len(content)]
    for piece in pieces:
        content += packer.compress(msgspec.msgpack.encode(piece))
        packed.append(len(content))
    return lowered, packed


def _mapped(content: bytearray, folder: Path) -> mmap.mmap:
    """Beside the catalog, since the temporary directory may itself be in memory."""
    with tempfile.TemporaryFile(dir=folder) as file:
        file.write(content)
        file.flush()
        return mmap.mmap(file.fileno(), len(content))

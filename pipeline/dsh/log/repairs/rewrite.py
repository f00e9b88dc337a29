"""Runs the repairs over one log, and writes the result as the host would."""

from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from typing import BinaryIO

import msgspec
import zstandard

from ..checks import check_log
from .branches import Branches
from .comparing import loses_something
from .fields import Fields
from .numbering import Numbering
from .reading import Source
from .report import Report, refusal
from .retries import without_orphaned_retries
from .rows import Json
from .turns import Turns

_FRAME_TEXT = 64 << 10  # small, so that a damaged byte costs little


class Rewriting:
    """Raises CannotRepair. `report` is complete once `content` has been read to its end."""

    def __init__(self, file: BinaryIO, is_zstd: bool, missing_images: Collection[str] = ()) -> None:
        self._source, self._missing_images = Source(file, is_zstd), missing_images
        self.report = Report()

    def content(self) -> Iterator[bytes]:
        with _refusing_odd_events():
            header = self._source.header()
            branches = Branches(self._source, self.report)
            if header.get("seedLength"):  # it comes first in the file, but depends on the new numbers
                numbering = Numbering(header, report := Report())
                for _ in self._events(header, branches, numbering, report):
                    pass
                new_header = header | {"seedLength": numbering.seed_length}
            else:
                new_header = header
            events = self._events(header, branches, Numbering(header, self.report), self.report)
            compressor = zstandard.ZstdCompressor(write_checksum=True, write_content_size=False)
            for text in _batches(new_header, events):
                yield compressor.compress(text) if self._source.is_zstd else text

    def _events(self, header: Json, branches: Branches, numbering: Numbering, report: Report) -> Iterator[Json]:
        rows = Fields(header, self._missing_images, report).mended(branches.rows())
        rows = without_orphaned_retries(rows, report)
        return numbering.numbered(Turns(header["version"], report).mended(rows))


def verify(original: BinaryIO, result: BinaryIO, is_zstd: bool) -> None:
    """Raises CannotRepair unless the host would open the result, and it holds all that the original does."""
    for fault in check_log(result, is_zstd):
        raise refusal("still_refused", why=fault.why)
    with _refusing_odd_events():
        if loses_something(Source(original, is_zstd), Source(result, is_zstd)):
            raise refusal("would_lose")


@contextmanager
def _refusing_odd_events() -> Iterator[None]:
    """A damaged log can hold any value in any place. What lacks the shape that the host gives it is not guessed at."""
    try:
        yield
    except (LookupError, TypeError, AttributeError, OverflowError, RecursionError):
        raise refusal("odd_event") from None


def _batches(header: Json, events: Iterable[Json]) -> Iterator[bytes]:
    yield msgspec.json.encode(header) + b"\n"
    batch = bytearray()
    for event in events:
        batch += msgspec.json.encode(event) + b"\n"
        if len(batch) >= _FRAME_TEXT:
            yield bytes(batch)
            batch.clear()
    if batch:
        yield bytes(batch)

"""Checks that a rewritten log has every message and every token count of the original."""

from collections.abc import Iterator

import msgspec
import xxhash

from .reading import Source
from .report import Report
from .rows import Row, blocks_in

_COUNTS = ("inputTokens", "outputTokens", "cacheReadTokens", "cacheWriteTokens", "reasoningTokens", "totalTokens")


def loses_something(original: Source, result: Source) -> bool:
    kept = set(_fingerprints(result))
    return any(fingerprint not in kept for fingerprint in _fingerprints(original))


def _fingerprints(source: Source) -> Iterator[int]:
    for row, _ in source.rows(Report()):
        for fact in _facts(row):
            yield xxhash.xxh3_64_intdigest(msgspec.json.encode(fact, order="sorted"))


def _facts(row: Row) -> Iterator[object]:
    """A result that a host made up after a supposed crash is not a message of the conversation."""
    if row.is_crash_result:
        return
    for block in blocks_in(row.message.get("content")):
        if words := [block[name] for name in ("text", "name", "arguments") if name in block]:
            yield row.type, row.time, words
    if row.type in ("assistant/message", "assistant/attempt", "compaction/summary", "assistant/chunk"):
        records = [row.data, *row.data.get("stream", [])]
        usages = [row.data.get("usage"), *(record.get("chunk", {}).get("usage") for record in records)]
        for usage in filter(None, usages):
            counts = [usage.get(name) for name in _COUNTS]
            yield counts
            if row.type != "assistant/chunk":  # which may go if its answer repeats the count
                yield row.type, row.time, counts

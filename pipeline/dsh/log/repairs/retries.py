"""Leaves out the notes about a retry whose beginning is lost. They hold no words and no token counts."""

from collections import Counter
from collections.abc import Iterable, Iterator

from .report import Report
from .rows import Row


def without_orphaned_retries(rows: Iterable[Row], report: Report) -> Iterator[Row]:
    provider, has_loss = None, False
    scheduled: Counter[str] = Counter()  # by the id of a chain of retries
    for row in rows:
        has_loss |= row.follows_loss
        fits = True
        if row.type == "request/header":
            provider = row.data["header"]["config"]["provider"]
        elif row.type == "llm/retry":
            fits = row.data["provider"] == provider and row.data["retry"] == scheduled[row.data["retryId"]] + 1
            scheduled[row.data["retryId"]] += fits
        elif row.type == "llm/retry-started":
            fits = row.data["retry"] <= scheduled[row.data["retryId"]]
        if has_loss and not fits:
            row.is_dropped = True
            report.changes["drop_retries"] += 1
        yield row

"""Numbers the rows from 0 again, and makes every reference follow the event that it meant."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from .report import Report, refusal
from .rows import PACKED, Json, Row, each_seq

_ID_WITH_SEQ = re.compile(r"((?:interrupted|forked)-tool-result-.*-)(\d*)")
_TITLES = ("session/title", "session/title-llm-request")


@dataclass
class _Stretch:
    """Events that all moved by the same amount."""

    start: int
    stop: int
    shift: int


class Numbering:
    def __init__(self, header: Json, report: Report) -> None:
        self._header, self._report = header, report
        self._stretches: list[_Stretch] = []
        self._next_seq = 0
        self._rebuilt_head: int | None = None  # the system message that stands in for a lost one
        self._has_loss = False
        self._is_past_inherited = not (header.get("isSeeded") or header.get("seedLength"))
        self.seed_length: int = header.get("seedLength", 0)

    def numbered(self, rows: Iterable[Row]) -> Iterator[Json]:
        for row in rows:
            self._check_inherited(row)
            if self._report.renumbers and not row.is_dropped and not row.is_a_plugins:
                self._follow_references(row)
            if row.is_dropped:
                self._report.renumbers = True
            else:
                self._number(row)
                yield row.event
            self._note_end_of_inherited(row)
        if not self._is_past_inherited:
            raise refusal("inherited")

    def _check_inherited(self, row: Row) -> None:
        """Without all of a fork's copied history, there is no telling where its own begins."""
        self._has_loss |= row.follows_loss
        self._report.renumbers |= row.seq != self._next_seq
        is_marker = row.type == "session/end-seed" and row.data.get("inherited")
        if self._has_loss and (is_marker or not self._is_past_inherited):
            raise refusal("inherited")

    def _note_end_of_inherited(self, row: Row) -> None:
        if self._is_past_inherited or row.seq is None:
            return
        if "seedLength" not in self._header:
            self._is_past_inherited = row.type == "session/end-seed" and bool(row.data.get("inherited"))
        elif (beyond := row.seq + row.size - self.seed_length) >= 0:
            self._is_past_inherited, self.seed_length = True, self._next_seq - beyond

    def _number(self, row: Row) -> None:
        seq = row.new_seq = self._next_seq
        self._next_seq += row.size
        row.event["seq0" if row.type in PACKED else "seq"] = seq
        if row.cites:
            row.event["sourceEventSeqs"] = [row.cites.new_seq]
        if row.type == "tool/result" and row.seq != seq and not row.replaces:
            found = _ID_WITH_SEQ.fullmatch(row.message["id"])
            if found and found[2] in ("", str(row.seq)):
                row.message["id"] = f"{found[1]}{seq}"
        if row.seq is None:
            self._rebuilt_head = seq if row.type == "system/message" else self._rebuilt_head
        elif self._stretches and (self._stretches[-1].stop, self._stretches[-1].shift) == (row.seq, seq - row.seq):
            self._stretches[-1].stop += row.size
        else:
            self._stretches.append(_Stretch(row.seq, row.seq + row.size, seq - row.seq))

    def _find(self, seq: int) -> int | None:
        """Where two hosts used one number, a reference means the later event."""
        return next((seq + each.shift for each in reversed(self._stretches) if each.start <= seq < each.stop), None)

    def _moved(self, seq: int, row: Row) -> int:
        found = self._find(seq)
        if found is None and row.type == "system/message":
            found = self._rebuilt_head
        if found is None:
            raise refusal("reference", type=row.type)
        return found

    def _follow_references(self, row: Row) -> None:
        event, data = row.event, row.data
        if row.type in _TITLES and any(self._find(seq) is None for seq in data["messageSeqs"]):
            row.is_dropped = row.type != "session/title"
            data.update(messageSeqs=[], source={"kind": "user"})  # only a user's title may cite no prompt
        if row.type == "command/done" and "sourceEventSeq" in data and self._find(data["sourceEventSeq"]) is None:
            del data["sourceEventSeq"]  # the host can do without it
        if "sourceEventSeqs" in event and not row.cites:
            moved = [self._moved(seq, row) for seq in each_seq(event["sourceEventSeqs"])]
            has_ranges = any(isinstance(entry, list) for entry in event["sourceEventSeqs"])
            event["sourceEventSeqs"] = _as_ranges(moved) if has_ranges else moved
        for name in {"messageSeqs", "shadowedSeqs"} & data.keys():
            data[name] = [self._moved(seq, row) for seq in data[name]]
        for holder, name in _single_references(row):
            holder[name] = self._moved(holder[name], row)
        if data.get("throughSeq", -1) >= 0:
            data["throughSeq"] = self._last_event_through(data["throughSeq"])

    def _last_event_through(self, seq: int) -> int:
        if (found := self._find(seq)) is not None:
            return found
        return next((each.stop - 1 + each.shift for each in reversed(self._stretches) if each.stop <= seq), 0)


def _single_references(row: Row) -> Iterator[tuple[Json, str]]:
    for span in (row.event.get("surfaceOp"), row.data.get("shadowedRange")):
        if isinstance(span, dict):
            yield from ((span, name) for name in ("start", "end", "startSeq", "endSeq") if name in span)
    yield from ((row.data, name) for name in ("sourceEventSeq", "headerSeq") if name in row.data)
    if row.type == "image/offload":
        yield from ((target, "seq") for target in row.data["targets"])


def _as_ranges(seqs: list[int]) -> list[Any]:
    """The host allows ranges only in a list that rises throughout."""
    if seqs != sorted(seqs):
        return seqs
    ranges: list[list[int]] = []
    for seq in seqs:
        if ranges and ranges[-1][1] == seq - 1:
            ranges[-1][1] = seq
        else:
            ranges.append([seq, seq])
    return [first if first == last else [first, last] for first, last in ranges]

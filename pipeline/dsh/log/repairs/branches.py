"""Puts the rows of two hosts that wrote to one log in one order, without what was written twice."""

from array import array
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice

import xxhash

from .reading import Source
from .report import Report
from .rows import Row

# What a row would be among the events with which a host closes a turn after a crash.
_OTHER, _CRASH_RESULT, _STEP_END, _INTERRUPTED, _SEED_END = range(5)


@dataclass
class _Run:
    """Rows that follow each other in the file and in their numbers."""

    first: int  # the place of its first row in the file
    stop: int
    seq: int
    end_seq: int
    follows_loss: bool = False
    starts_branch: bool = False


def _closing_role(row: Row) -> int:
    if row.is_crash_result:
        return _CRASH_RESULT
    if row.type == "turn/end" and row.data.get("reason") == {"kind": "interrupted"}:
        return _INTERRUPTED
    if row.type == "session/end-seed" and not row.data.get("inherited"):
        return _SEED_END
    return _STEP_END if row.type == "step/end" else _OTHER


class Branches:
    """Reads the log once to find the order, and keeps 17 bytes of each row."""

    def __init__(self, source: Source, report: Report) -> None:
        self._source, self._report = source, report
        self._seqs, self._hashes, self._roles = array("q"), array("Q"), bytearray()
        self._order = self._ordered(self._runs())

    def rows(self) -> Iterator[Row]:
        rows: Iterator[tuple[Row, bytes]] = iter(())
        place = None
        for run in self._order:
            if place is None or run.first < place:
                rows, place = self._source.rows(Report()), 0
            for number, (row, _) in enumerate(islice(rows, run.first - place, run.stop - place)):
                if number == 0:
                    row.follows_loss, row.starts_branch = run.follows_loss, run.starts_branch
                yield row
            place = run.stop

    def _runs(self) -> list[_Run]:
        runs: list[_Run] = []
        highest_seq = 0
        for place, (row, line) in enumerate(self._source.rows(self._report)):
            assert row.seq is not None
            self._seqs.append(row.seq)
            self._hashes.append(xxhash.xxh3_64_intdigest(line))
            self._roles.append(_closing_role(row))
            if row.seq < highest_seq and self._is_repeat(place, runs):
                self._report.changes["drop_repeats"] += 1
                continue
            if not runs or (runs[-1].stop, runs[-1].end_seq) != (place, row.seq):
                runs.append(_Run(place, place, row.seq, row.seq))
            runs[-1].stop, runs[-1].end_seq = place + 1, row.seq + row.size
            highest_seq = max(highest_seq, runs[-1].end_seq)
        return runs

    def _place_of(self, seq: int, run: _Run) -> int:
        return bisect_left(self._seqs, seq, run.first, run.stop - 1)

    def _is_repeat(self, place: int, runs: list[_Run]) -> bool:
        seq = self._seqs[place]
        holders = (run for run in reversed(runs) if run.seq <= seq < run.end_seq)
        return any(self._hashes[self._place_of(seq, run)] == self._hashes[place] for run in holders)

    def _ordered(self, runs: list[_Run]) -> list[_Run]:
        ordered: list[_Run] = []
        postponed: list[_Run] = []  # the turns of a host that took the other for dead
        ends = {0}
        for run in runs:
            expected = ordered[-1].end_seq if ordered else 0
            if run.seq == expected:
                ordered.append(run)
            elif postponed and run.seq == postponed[-1].end_seq:
                postponed.append(run)
            elif run.seq > expected and run.seq not in ends:
                self._report.changes["close_gap"] += 1
                self._report.losses["events"] += run.seq - expected
                ordered.append(replace(run, follows_loss=True))
            elif (rest := self._after_closers(run, run.seq)) is not None:
                postponed.append(rest)
            elif (closed := self._take_back_closers(ordered, run.seq)) is not None:
                postponed += closed
                ordered.append(run)
            else:
                ordered.append(replace(run, starts_branch=True))
            ends.add(run.end_seq)
        order = [run for run in (*ordered, *postponed) if run.first < run.stop]
        if branches := sum(run.starts_branch for run in order):
            self._report.changes["keep_branches"] = branches
        return order

    def _take_back_closers(self, ordered: list[_Run], seq: int) -> list[_Run] | None:
        """If closers begin at `seq`, cuts the order off there, and returns what followed them."""
        for index, run in reversed(list(enumerate(ordered))):
            if run.seq <= seq < run.end_seq:
                if (rest := self._after_closers(run, seq)) is None:
                    return None
                later = ordered[index + 1 :]
                ordered[index:] = [replace(run, stop=self._place_of(seq, run), end_seq=seq)]
                return [rest, *later]
        return None

    def _after_closers(self, run: _Run, seq: int) -> _Run | None:
        """The rest of a run, if its rows from `seq` on close a turn as after a crash."""
        start = place = self._place_of(seq, run)

        def is_next(role: int) -> bool:
            return place < run.stop and self._roles[place] == role

        while is_next(_CRASH_RESULT):
            place += 1
        place += is_next(_STEP_END)
        if self._seqs[start] != seq or not is_next(_INTERRUPTED):
            return None
        place += 1
        place += is_next(_SEED_END)
        self._report.changes["drop_closers"] += place - start
        return _Run(place, run.stop, seq + place - start, run.end_seq, starts_branch=True)

"""Projects one session's log into rows, going on from a checkpoint if the log has only grown.

A long log is read in passes. The functions here yield the offset at which each pass ends, so that the caller can load
its rows, show progress or stop. The next pass goes on from the position and the state that the last one left.
"""

import io
import os
from collections.abc import Generator, Iterator
from itertools import groupby
from pathlib import Path
from typing import Any, BinaryIO

import msgspec
from msgspec import Struct

from ...dsh import disk, layout
from ...dsh.log.decode import AnyEvent, decode_events, find_cut, find_unmarked_cut
from ...dsh.log.frames import LogStream, Position, UnreadableLog
from ...dsh.log.header import Header, read_header, unsupported
from ...dsh.log.limits import MIB, NO_LIMITS, Limits, OverLimit
from ...dsh.log.lines import MAX_LINE, LineJoiner
from ...dsh.plugins.package import read_archive
from ...notices import Notice, notice
from ...projection.fold import Projector, State
from ...projection.repeats import RepeatFinder
from ...scan.inventory import Task
from ...scan.mentions import Mentions
from .file_rows import FileRows

_ALL_INHERITED = 2**62


class _Checkpoint(Struct):
    position: Position
    state: State
    mentions: Mentions


def read_log(task: Task, limits: Limits, rows: FileRows, keeps_text: bool) -> Iterator[int]:
    try:
        yield from _LogReading(task, limits, rows, keeps_text).run()
    except OverLimit as limit:
        if not task.past_limits:
            raise
        # A removal must know the log's age, schedules, attachments and tokens. Its text stays out of the catalog.
        rows.start_over()
        from_the_start = msgspec.structs.replace(task, checkpoint=None)
        yield from _LogReading(from_the_start, NO_LIMITS, rows, keeps_text=False, is_past_limits=True).run()
        rows.note_status("over_limit", limit.notice)
        rows.facts["checkpoint"] = None


class _LogReading:
    def __init__(
        self, task: Task, limits: Limits, rows: FileRows, keeps_text: bool, is_past_limits: bool = False
    ) -> None:
        self._task, self._limits, self._rows = task, limits, rows
        self._keeps_text, self._is_past_limits = keeps_text, is_past_limits
        self._can_resume = True
        self._repeats: RepeatFinder | None = None

    def run(self) -> Iterator[int]:
        path = Path(self._task.file())
        self._rows.facts["format_version"] = layout.log_version(path.name)
        if not os.path.isfile(path):  # opening a pipe would wait for ever
            os.stat(path)
            raise UnreadableLog(notice("log.not_a_file"))
        if path.name == layout.ARCHIVE:
            packed = read_archive(path).newest_log()
            yield from self._project(io.BytesIO(packed.data()), packed.path, is_whole_file=False)
        else:
            with disk.open_to_read(path) as file:
                yield from self._project(file, path.name, is_whole_file=True)

    def _project(self, file: BinaryIO, name: str, is_whole_file: bool) -> Iterator[int]:
        rows, header = self._rows, read_header(file, layout.is_zstd(name))
        rows.facts |= {"format_version": layout.log_version(name), **(_header_facts(header) if header else {})}
        rows.facts["was_read"] = True
        if problem := unsupported(name, header):
            rows.gap(problem, hides_sessions=False)
            rows.note_status("unsupported", problem)
        elif header is None:
            rows.note_status("unreadable", notice("log.no_header"))
            rows.search(self._limits)
        else:
            self._can_resume = is_whole_file
            stream, state = yield from self._read_events(file, layout.is_zstd(name), header)
            self._conclude(stream, state, header.conflict_with(name, self._task.session_id or ""))
            if not is_whole_file:  # the archive can hold older generations and other files too
                rows.search(self._limits)
            elif stream.damage:
                rows.gap(stream.damage, hides_sessions=False)

    def _read_events(
        self, file: BinaryIO, is_zstd: bool, header: Header
    ) -> Generator[int, None, tuple[LogStream, State]]:
        stream, state = self._start(file, is_zstd, header)
        yield from self._fold(stream, state)
        if state.reuses_seqs:  # rare, so only such a log pays for a second reading that looks for repeats
            self._rows.start_over()
            self._can_resume, self._repeats = False, RepeatFinder()
            stream, state = self._start(file, is_zstd, header)
            yield from self._fold(stream, state)
        return stream, state

    def _start(self, file: BinaryIO, is_zstd: bool, header: Header) -> tuple[LogStream, State]:
        def stream_after(position: Position) -> LogStream | None:
            stream = LogStream(file, is_zstd, self._limits)
            return stream if stream.resume(position) else None

        if self._task.checkpoint and self._can_resume:
            saved = msgspec.json.decode(self._task.checkpoint, type=_Checkpoint)
            ahead = stream_after(saved.position) if header.marks_its_cut else None
            has_new_cut = ahead is not None and find_cut(ahead.text()) is not None
            if not has_new_cut and (resumed := stream_after(saved.position)):
                self._rows.is_resumed, self._rows.mentions = True, saved.mentions
                return resumed, saved.state
        assert self._task.session_key
        state = State.start(self._task.session_key, header.is_subagent, self._cut(file, is_zstd, header))
        return LogStream(file, is_zstd, self._limits), state

    def _cut(self, file: BinaryIO, is_zstd: bool, header: Header) -> int:
        """The seq at which the history that a fork copied ends."""
        if header.marks_its_cut:
            cut = find_cut(LogStream(file, is_zstd, self._limits).text())
            return _ALL_INHERITED if cut is None else cut
        if header.may_hide_a_seed and header.created_at:
            cut = find_unmarked_cut(LogStream(file, is_zstd, self._limits, first_run=1024).text(), header.created_at)
            self._can_resume &= cut is not None
            return cut or 0
        return header.seed_length

    def _fold(self, stream: LogStream, state: State) -> Iterator[int]:
        rows, projector, joiner = self._rows, Projector(state, self._keeps_text), LineJoiner()
        awaits_header = not rows.is_resumed

        def consume(texts: Iterator[bytes], is_provisional: bool) -> Iterator[int]:
            nonlocal awaits_header
            pass_start = stream.position
            for text in texts:
                rows.note_mentions(text)
                lines = joiner.feed(text)
                if awaits_header and lines:
                    awaits_header, lines = False, lines.partition(b"\n")[2]
                if lines:
                    self._feed(projector, decode_events(lines, projector.report))
                    self._write_rows(projector, is_provisional)
                if (position := stream.position).is_a_pass_after(pass_start):
                    yield position.offset
                    pass_start = position

        yield from consume(stream.complete(), is_provisional=False)
        if joiner.has_fragment and not stream.is_torn:
            projector.report(notice("log.ends_inside_line"))
        ends_cleanly = not (joiner.has_fragment or joiner.dropped_long_line or awaits_header or stream.damage)
        if self._can_resume and ends_cleanly and rows.holds_all_mentions:
            rows.facts["checkpoint"] = msgspec.json.encode(_Checkpoint(stream.position, state, rows.mentions)).decode()
        yield from consume(stream.tail(), is_provisional=True)
        if joiner.dropped_long_line:
            projector.report(notice("log.long_line", mib=MAX_LINE // MIB))
        projector.finish()
        self._write_rows(projector, is_provisional=True)

    def _feed(self, projector: Projector, events: list[AnyEvent]) -> None:
        if self._repeats is None:
            projector.feed(events)
            return
        for are_repeats, run in groupby(events, self._repeats.is_repeat):
            if are_repeats:
                projector.keep_repeats(run)
            else:
                projector.feed(run)

    def _write_rows(self, projector: Projector, is_provisional: bool) -> None:
        taken = projector.take_rows()
        if self._is_past_limits:
            calls = [msgspec.structs.asdict(call) for call in taken.model_calls]
            self._rows.write("_unloaded_calls", calls)
            return
        for table, rows in msgspec.structs.asdict(taken).items():
            if is_provisional:
                for row in rows:
                    row.is_provisional = True
            self._rows.write(table, rows)

    def _conclude(self, stream: LogStream, state: State, conflict: Notice | None) -> None:
        lost_cut = state.cut == _ALL_INHERITED and not stream.is_torn and state.event_count > 0
        damage = conflict or stream.damage or state.damage or (notice("log.unmarked_fork") if lost_cut else None)
        self._rows.note_status("damaged" if damage else "torn" if stream.is_torn else "ok", damage)
        self._rows.facts |= {
            "title": state.title,
            "title_source": state.title_source,
            "label": state.label,
            "opening": state.opening,
            "last_event_at": state.last_event_at,
            "last_active_at": state.last_active_at or self._rows.facts["created_at"],
            "has_logged_schedule": bool(state.schedules),
            "may_hide_events": bool(stream.damage or state.damage or lost_cut),
        }


def _header_facts(header: Header) -> dict[str, Any]:
    return {
        "header_id": header.id,
        "header_project_dir": layout.project_key(header.cwd),
        "created_at": header.created_at,
        "cwd": header.cwd,
        "parent_id": header.parent_session,
        "is_subagent": header.is_subagent,
        "depth": header.delegation_depth,
    }

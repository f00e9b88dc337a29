"""Reads a batch of files into a spool. Worker processes and cluster workers both run this."""

import errno
import io
from collections.abc import Iterator
from pathlib import Path
from typing import Any, BinaryIO

import msgspec
from msgspec import Struct

from ..dsh import disk, layout
from ..dsh.decode import decode_events, find_cut
from ..dsh.frames import LogStream, Position
from ..dsh.header import Header, read_header, unsupported
from ..dsh.limits import MIB, NO_LIMITS, Limits, OverLimit
from ..dsh.lines import MAX_LINE, LineJoiner
from ..dsh.package import BadPackage, read_archive
from ..projection.fold import Projector, State
from ..scan.inventory import Task
from ..scan.mentions import Mentions
from ..scan.search import Unsearchable, searchable_text
from .spool import Spool, Spooled

_ALL_INHERITED = 2**62
_MENTIONS_HELD = 20_000


class Batch(Struct):
    tasks: list[Task]
    limits: Limits
    spool_prefix: str


class Ingested(Struct):
    spooled: dict[str, Spooled]
    resumed: list[str]  # sessions whose settled rows still hold
    must_retry: bool


class _Checkpoint(Struct):
    position: Position
    state: State
    mentions: Mentions


def ingest(batch: Batch) -> Ingested:
    spool, resumed, must_retry = Spool(batch.spool_prefix), [], False
    for task in batch.tasks:
        reading = _Reading(task, batch.limits, spool)
        reading.run()
        must_retry |= not reading.file_row["token"]
        if reading.is_resumed and task.session_key:
            resumed.append(task.session_key)
    return Ingested(spool.close(), resumed, must_retry)


class _Reading:
    def __init__(self, task: Task, limits: Limits, spool: Spool) -> None:
        self._task, self._limits, self._spool = task, limits, spool
        self._path = Path(task.home, task.path)
        self._place = {"source": task.source, "path": task.path, "session_key": task.session_key}
        self._mentions, self._has_written_mentions = Mentions(), False
        self._mark = spool.mark()
        self.file_row: dict[str, Any] = {**self._place, "token": task.token}
        self.is_resumed = False

    def run(self) -> None:
        task = self._task
        try:
            if task.gap:
                self._gap(task.gap)
            elif task.session_id and not task.is_search_only:
                self.file_row |= {"is_log": True, "format_version": layout.log_version(self._path.name)}
                self._read_log(task.session_id)
            else:
                self._search()
        except OverLimit as limit:
            self._abandon("over_limit", str(limit), is_deferred=True)
        except BadPackage as error:
            self._abandon("unreadable", str(error))
        except OSError as error:
            if error.errno in (errno.ENOSPC, errno.EDQUOT):  # the spool's disk, not the log's fault
                raise
            self._abandon("unreadable", f"it cannot be read: {error.strerror or error}")
            if not isinstance(error, PermissionError) and not disk.is_link(self._path):
                self.file_row["token"] = ""  # may pass by itself, so the next sync tries again
        self._mentions.finish()
        self._write_mentions()
        if not task.is_search_only:
            self._spool.write("_files", [self.file_row])

    def _gap(self, why: str, is_deferred: bool = False) -> None:
        self._spool.write("scan_gaps", [{**self._place, "why": why, "is_deferred": is_deferred}])

    def _abandon(self, status: str, why: str, is_deferred: bool = False) -> None:
        self._spool.roll_back(self._mark)
        self._mentions, self.is_resumed = Mentions(), False
        self._gap(why, is_deferred)
        if self.file_row.get("is_log"):
            self.file_row |= {"log_status": status, "log_error": why, "checkpoint": None}

    def _note_mentions(self, text: bytes) -> None:
        self._mentions.feed(text)
        if len(self._mentions.digests) > _MENTIONS_HELD:
            self._write_mentions()
            self._has_written_mentions = True

    def _write_mentions(self) -> None:
        found, place = self._mentions, self._place
        self._spool.write(
            "digest_mentions", [{**place, "digest": d, "is_reference": r} for d, r in found.digests.items()]
        )
        self._spool.write(
            "spill_mentions", [{**place, "root": root, "folder": folder} for root, folder in found.spills]
        )
        found.digests, found.spills = {}, set()

    def _search(self) -> None:
        if layout.log_version(self._path.name) is not None and not self.file_row.get("is_log"):
            with open(self._path, "rb") as file:
                header = read_header(file, layout.is_zstd(self._path.name))
            self.file_row["header_id"] = header and header.id
        self._search_within(NO_LIMITS if self._task.is_search_only else self._limits)

    def _search_within(self, limits: Limits) -> None:
        try:
            for text in searchable_text(self._path, limits):
                self._note_mentions(text)
        except Unsearchable as error:
            self._gap(str(error))

    def _read_log(self, session_id: str) -> None:
        if self._path.name == layout.ARCHIVE:
            packed = read_archive(self._path).newest_log()
            self._project(io.BytesIO(packed.data()), packed.path, session_id, is_whole_file=False)
        elif not self._path.is_file():
            raise OSError("it is not a regular file")
        else:
            with open(self._path, "rb") as file:
                self._project(file, self._path.name, session_id, is_whole_file=True)

    def _project(self, file: BinaryIO, name: str, session_id: str, is_whole_file: bool) -> None:
        header = read_header(file, layout.is_zstd(name))
        self.file_row |= {"format_version": layout.log_version(name), **(_header_facts(header) if header else {})}
        if problem := unsupported(name, header):
            self._abandon("unsupported", problem)
        elif header is None:
            self.file_row |= {"log_status": "unreadable", "log_error": "it does not start with a whole session header"}
            self._search_within(self._limits)
        else:
            stream, state = self._start(file, layout.is_zstd(name), header)
            self._fold(stream, state, can_resume=is_whole_file)
            self._conclude(stream, state, header.conflict_with(name, session_id))
            if not is_whole_file:  # the archive can hold older generations and other files too
                self._search_within(self._limits)
            elif stream.damage:
                self._gap(stream.damage)

    def _start(self, file: BinaryIO, is_zstd: bool, header: Header) -> tuple[LogStream, State]:
        def stream(position: Position | None = None) -> LogStream | None:
            opened = LogStream(file, is_zstd, self._limits)
            return opened if position is None or opened.resume(position) else None

        if self._task.checkpoint:
            saved = msgspec.json.decode(self._task.checkpoint, type=_Checkpoint)
            ahead = stream(saved.position) if header.marks_its_cut else None
            if (ahead is None or find_cut(ahead.text()) is None) and (resumed := stream(saved.position)):
                self.is_resumed, self._mentions = True, saved.mentions
                return resumed, saved.state
        cut = header.seed_length
        if header.marks_its_cut:
            found = find_cut(LogStream(file, is_zstd, self._limits).text())
            cut = _ALL_INHERITED if found is None else found
        assert self._task.session_key
        return LogStream(file, is_zstd, self._limits), State.start(self._task.session_key, header.is_subagent, cut)

    def _fold(self, stream: LogStream, state: State, can_resume: bool) -> None:
        projector, joiner = Projector(state), LineJoiner()
        awaits_header = not self.is_resumed

        def consume(texts: Iterator[bytes], is_provisional: bool) -> None:
            nonlocal awaits_header
            for text in texts:
                self._note_mentions(text)
                lines = joiner.feed(text)
                if awaits_header and lines:
                    awaits_header, lines = False, lines.partition(b"\n")[2]
                if lines:
                    projector.feed(decode_events(lines, projector.report))
                    self._write_rows(projector, is_provisional)

        consume(stream.settled(), is_provisional=False)
        if joiner.has_fragment and not stream.is_torn:
            projector.report("its last frame ends inside a line")
        is_clean = not (joiner.has_fragment or awaits_header or stream.damage or self._has_written_mentions)
        if can_resume and is_clean and not joiner.dropped_long_line:
            self.file_row["checkpoint"] = msgspec.json.encode(
                _Checkpoint(stream.position, state, self._mentions)
            ).decode()
        consume(stream.tail(), is_provisional=True)
        if joiner.dropped_long_line:
            projector.report(f"a line is longer than {MAX_LINE // MIB} MiB")
        projector.finish()
        self._write_rows(projector, is_provisional=True)

    def _write_rows(self, projector: Projector, is_provisional: bool) -> None:
        for table, rows in msgspec.structs.asdict(projector.take_rows()).items():
            if is_provisional:
                for row in rows:
                    row.is_provisional = True
            self._spool.write(table, rows)

    def _conclude(self, stream: LogStream, state: State, conflict: str | None) -> None:
        lost_cut = state.cut == _ALL_INHERITED and not stream.is_torn and state.event_count > 0
        damage = (
            conflict or stream.damage or state.damage or ("it is a fork, but nothing marks where" if lost_cut else None)
        )
        self.file_row |= {
            "log_status": "damaged" if damage else "torn" if stream.is_torn else "ok",
            "log_error": damage,
            "title": state.title,
            "title_source": state.title_source,
            "label": state.label,
            "last_event_at": state.last_event_at,
            "has_logged_schedule": bool(state.schedules),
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

"""The rows that one file adds to the catalog, whether it is a session's log or is only searched."""

from collections.abc import Sequence
from typing import Any

from ...catalog.stored_notices import sentence_columns
from ...dsh import paths
from ...dsh.log.limits import NO_LIMITS, Limits
from ...journal import places
from ...notices import Notice
from ...scan.inventory import Task
from ...scan.mentions import Mentions
from ...scan.search import Finds
from ...scan.streams import Unsearchable
from .spool import Spool

_MENTIONS_HELD = 20_000


class FileRows:
    def __init__(self, task: Task, spool: Spool) -> None:
        self._task, self._spool, self._start = task, spool, spool.mark()
        self._place = {"source": task.source, "path": task.path, "session_key": task.session_key}
        self.facts: dict[str, Any] = {**self._place, "token": task.token, "is_log": task.session_id is not None}
        self.mentions = Mentions()
        self.holds_all_mentions = True  # none has had to be written out early
        self.is_resumed = False
        self.are_first = True  # none of the rows that still hold has left the spool

    @property
    def must_retry(self) -> bool:
        """Without a token, the next sync reads the file again."""
        return not self.facts["token"]

    def write(self, table: str, rows: Sequence[object]) -> None:
        self._spool.write(table, rows)

    def note_handed_over(self) -> None:
        self._start, self.are_first = {}, False

    def finish(self) -> None:
        self.mentions.finish()
        self._write_mentions(self.mentions)
        self.write("_files", [self.facts])

    def note_mentions(self, text: bytes) -> None:
        self.mentions.feed(text)
        if len(self.mentions.digests) > _MENTIONS_HELD:
            self._write_mentions(self.mentions)
            self.holds_all_mentions = False

    def search(self, limits: Limits) -> None:
        finds = Finds()
        try:
            finds.search(self._task.file(), NO_LIMITS if self._task.past_limits else limits)
        except Unsearchable as error:
            # The original of a repaired log is known to be damaged, and nothing can ever be read from the rest of it.
            if not places.is_below(self._task.path, places.ORIGINALS):
                self.gap(error.notice, hides_sessions=not (finds.is_one_log or self._task.session_id))
        self._write_mentions(finds.mentions)
        self.write("_headers", [{**self._place, "session_id": session_id} for session_id in finds.session_ids])

    def gap(
        self, why: Notice, hides_sessions: bool, is_deferred: bool = False, can_be_vouched_for: bool = True
    ) -> None:
        location = paths.location(self._task.file()) if can_be_vouched_for else None
        facts = {**sentence_columns("why", why), "is_deferred": is_deferred, "hides_sessions": hides_sessions}
        self.write("scan_gaps", [{**self._place, **facts, "location": location}])

    def start_over(self) -> None:
        self._spool.roll_back(self._start)
        self.mentions, self.holds_all_mentions, self.is_resumed = Mentions(), True, False
        self.facts["checkpoint"], self.are_first = None, True

    def abandon(self, status: str, why: Notice, is_deferred: bool = False) -> None:
        """Take back every row, and record the file as a gap. A log's own session is known all the same."""
        self.start_over()
        self.gap(why, hides_sessions=not self.facts["is_log"], is_deferred=is_deferred)
        if self.facts["is_log"]:
            self.note_status(status, why)
            self.facts["was_read"] = False

    def note_status(self, status: str, why: Notice | None) -> None:
        self.facts |= {"log_status": status, **sentence_columns("log_error", why)}

    def _write_mentions(self, found: Mentions) -> None:
        digests = [{"digest": digest, "is_reference": is_reference} for digest, is_reference in found.digests.items()]
        self.write("digest_mentions", [self._place | digest for digest in digests])
        self.write("spill_mentions", [{**self._place, "root": root, "folder": name} for root, name in found.spills])
        self.write("_output_mentions", [{**self._place, "name": name} for name in found.outputs])
        found.digests, found.spills, found.outputs = {}, set(), set()

"""Judging which conversations are old enough to go."""

from ...catalog.filter_names import explain_misses
from ...catalog.filters import AgeBy as AgeBy
from ...catalog.filters import Filters
from ...catalog.retention import file_time_note, judge_retention
from ...scan.scope import WHOLE_LOGS
from ...units import DAY
from ..browse.conversations import NO_FILTERS, understood
from ..context import Call, require_seconds, service
from ..results import Row, Rows, columns_of


class Retention(Rows):
    """Every conversation that passes the filters, oldest first, each with its `keep_reason`."""

    @property
    def candidates(self) -> list[Row]:
        return [row for row in self.rows if row["keep_reason"] is None]


@service
def retention(
    call: Call, keep: int = 10, older_than: float = 30 * DAY, filters: Filters = NO_FILTERS, age_by: AgeBy = "both"
) -> Retention:
    """The same rule as `requests.Prune`, with a reason for each conversation that stays."""
    require_seconds(older_than=older_than)
    with call.reading(WHOLE_LOGS, for_decisions=True) as connection:
        filters = understood(call, connection, filters)
        judged = judge_retention(connection, keep, older_than, age_by, filters)
        columns = columns_of(connection)
        explain_misses(connection, filters, call.job, is_empty=not judged)
    if note := file_time_note(judged):
        call.job.remark(note)
    return Retention(columns, judged)

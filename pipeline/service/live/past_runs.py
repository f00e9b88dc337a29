"""The runs in the journals, whichever program made them."""

from ...catalog.health import require_journals
from ...catalog.query import column, rows
from ...errors import NotFound
from ...executor.actions.undo import Standing, standing_of
from ...notices import notice
from ...scan.scope import LOGS
from ..cleanup import labels
from ..context import Call, service
from ..results import Row, Rows, query

_RUNS = "from _past_runs order by time desc, last_position desc limit $size offset $skipped"
_OPERATIONS = "from _past_operations where run = $run order by source, position"


class PastRuns(Rows):
    total: int


def _named(operation: Row) -> Row:
    """With a `title_notice` for what has no title of its own."""
    if operation["is_gone"]:
        return operation | {"title_notice": notice("run.gone_conversation")}
    return operation | {"title_notice": None if operation["kind"] == "conversation" else labels.kind(operation["kind"])}


@service
def past_runs(call: Call, *, limit: int, offset: int = 0) -> PastRuns:
    """The last one first."""
    with call.reading(LOGS, warn=False) as connection:
        require_journals(connection)
        found = query(connection, _RUNS, size=limit, skipped=offset)
        (total,) = column(connection, "select count(distinct run) from history")
        standing = standing_of(connection, [row["run"] for row in found.rows]) if found.rows else {}
    runs = [row | standing[row["run"]]._asdict() | {"first": _named(row["first"])} for row in found.rows]
    return PastRuns([*found.columns, *Standing._fields], runs, total)


@service
def operations_of(call: Call, run: str) -> Rows:
    with call.reading(LOGS, warn=False) as connection:
        found: list[Row] = list(map(_named, rows(connection, _OPERATIONS, run=run)))
    if not found:
        raise NotFound(notice("run.not_found", run=run))
    return Rows(list(found[0]), found)

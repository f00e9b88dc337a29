"""Takes back a delete that waits for the host."""

from collections.abc import Iterator

from duckdb import DuckDBPyConnection

from ...journal.records import Intent
from ...notices import notice
from ...scan.scope import WHOLE_LOGS
from ..requests import CancelDelete
from ..steps import waiting
from ..steps.action import Action, Reverse, always, titled
from ..steps.batch import Proposal
from ..steps.groups import Sessions, already_done
from ..steps.undoing import Undoing


def _propose(connection: DuckDBPyConnection, request: CancelDelete) -> list[Proposal]:
    sessions, waiting_keys = Sessions(connection), waiting.keys(connection)
    keys, failures = sessions.resolve(request)
    return failures + [waiting.propose_taking_back(sessions, key, waiting_keys) for key in keys]


def _reverse(undoing: Undoing, intent: Intent) -> Iterator[Proposal]:
    yield already_done(undoing.item_of(intent), notice("undo.stays"))


ACTION = Action(
    request=CancelDelete,
    title=titled("plan.cancel_delete"),
    scope=always(WHOLE_LOGS),
    propose=_propose,
    effect=always("lossless"),
    reverses=dict.fromkeys(("cancel-delete", "drop-delete"), Reverse(_reverse, always("lossless"))),
)

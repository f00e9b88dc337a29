"""Groups the journal's operations by the command that made them."""

import uuid

from .records import WRITING_INDEX, Intent
from .state import JournalState

_RUN_LENGTH = 8


def new_run() -> str:
    """It starts with a letter, so that no spreadsheet takes it for a number."""
    return "r" + uuid.uuid4().hex[: _RUN_LENGTH - 1]


def operations_with_runs(journal: JournalState) -> list[tuple[str, Intent]]:
    """Oldest first. Earlier releases noted no run, but what one command trashed shares the stamp of its entries."""
    run_of_stamp: dict[str, str] = {}
    found = []
    for intent in journal.intents.values():
        if intent.action == WRITING_INDEX:
            continue
        run = intent.run or "r" + intent.op[: _RUN_LENGTH - 1]
        if intent.trashed and not intent.run:
            run = run_of_stamp.setdefault(intent.trashed[0].entry.partition("-")[0], run)
        found.append((run, intent))
    return found

"""Groups the journal's operations by the command that made them."""

import uuid
from collections import defaultdict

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


def finished_runs(journal: JournalState) -> dict[str, list[Intent]]:
    """The operations that took place, by run, both oldest first."""
    runs = defaultdict(list)
    for run, intent in operations_with_runs(journal):
        if intent.op in journal.committed:
            runs[run].append(intent)
    return dict(runs)


def reversed_operations(journal: JournalState) -> set[str]:
    """Those that an undo has reversed, unless that undo was reversed in turn."""
    found = set()
    for intent in reversed(journal.committed.values()):
        if intent.undoes and intent.op not in found:
            found.add(intent.undoes)
    return found


def overridden_operations(journal: JournalState) -> set[str]:
    """The tags, pins and archivings that a later command, which still stands, has set or lifted again."""
    found, decided_later, reversed_ops = set(), set[tuple[str, str]](), reversed_operations(journal)
    for intent in reversed(journal.committed.values()):
        if intent.action.removeprefix("un") not in ("tag", "pin", "archive"):
            continue
        subjects = {(edit.session_id, edit.tag.lower()) for edit in intent.tags}
        subjects |= {(edit.session_id, "") for edit in (*intent.edits, *intent.host_edits)}
        if subjects & decided_later:
            found.add(intent.op)
        if not intent.undoes and intent.op not in reversed_ops:
            decided_later |= subjects
    return found

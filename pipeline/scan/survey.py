"""Takes the inventory of every home."""

import os
from pathlib import Path

import msgspec

from ..catalog.settings import LOCAL, Memory, Source
from ..dsh import layout
from ..dsh.journal import JournalState, read_journal
from ..dsh.workspace import Index
from ..errors import DshdbError
from .inventory import Inventory, Survey
from .survey_sessions import placed, survey_present, survey_shelves, survey_trash
from .survey_stores import survey_attachments, survey_side_chats, survey_spills, survey_storages


def take_inventory(home: Path, memory: Memory) -> Inventory:
    layout.require_home(home)
    settings, cited_spills = memory.settings, memory.progress.cited_spills
    inventory = Inventory(settings.limits)
    for source in (Source(LOCAL, str(home), is_writable=True), *settings.sources):
        survey = Survey(inventory, source)
        is_reachable = os.path.isdir(source.home)
        if is_reachable:
            pending_edits = _survey_home(survey, cited_spills)
        else:
            pending_edits = 0
            survey.problem("unreachable", source.home, "there is no such directory", hides_sessions=True)
        store = os.path.realpath(survey.absolute(f"{layout.STORE}/objects"))
        facts = {"is_writable": source.is_writable, "is_reachable": is_reachable, "pending_edits": pending_edits}
        survey.add("sources", home=source.home, store=store, **facts)
    return inventory


def _survey_home(survey: Survey, cited_spills: list[tuple[str, str]]) -> int:
    folders = survey_present(survey)
    present = {row["session_id"] for row in folders}
    journal, index = _journal_and_index(survey, present)
    for row in folders:
        survey.add("_folders", **row, **(placed(index.place(row["session_id"]), index) if index else {}))
    survey_trash(survey, journal, index)
    if index:
        for session_id in sorted(index.session_ids() - present - survey.session_keys.keys()):
            sizes = {"bytes": 0, "superseded_bytes": 0, "files": 0}
            identity = {"session_key": survey.new_key(session_id, "index"), "session_id": session_id}
            survey.add("_folders", **identity, state="missing", **sizes, **placed(index.place(session_id), index))
    survey_shelves(survey)
    survey_attachments(survey, journal)
    survey_storages(survey)
    survey_side_chats(survey)
    survey_spills(survey, _survey_journal(survey, journal), cited_spills)
    for category, totals in survey.disk_use.items():
        survey.add("_other_disk_use", category=category, **totals)
    return len(journal.pending_edits)


def _journal_and_index(survey: Survey, present: set[str]) -> tuple[JournalState, Index | None]:
    """The index with pending edits made. Without either file, pins are unknown."""
    try:
        journal = read_journal(survey.home)
    except DshdbError as error:
        survey.problem("bad_journal", layout.JOURNAL, str(error), hides_sessions=True)
        return JournalState(), None
    try:
        index = Index.read(survey.home)
    except DshdbError as error:
        survey.problem("bad_index", layout.INDEX, str(error))
        return journal, None
    for session_id in sorted(index.listed_twice):
        survey.problem("bad_index", layout.INDEX, f"it lists {session_id} twice")
    return journal, index.edited(journal.pending_edits, present.__contains__)


def _survey_journal(survey: Survey, journal: JournalState) -> set[str]:
    """Returns the ids that this home purged."""
    for position, intent in enumerate(journal.intents.values()):
        facts = {"op": intent.op, "time": intent.at, "action": intent.action, "key": intent.key, "bytes": intent.bytes}
        survey.add("history", position=position, outcome=journal.outcomes.get(intent.op, "unfinished"), **facts)
    if journal.unfinished:
        survey.problem("unfinished", layout.JOURNAL, "a change is under way or was interrupted", hides_sessions=True)
    purged_ids = set()
    for intent in journal.committed.values():
        for purged in intent.purged:
            survey.inventory.purges += 1
            purged_ids.add(purged.session_id)
            session = msgspec.structs.asdict(purged)
            for call in session.pop("calls"):
                survey.add("purged_calls", op=intent.op, **session, **msgspec.structs.asdict(call))
    return purged_ids

"""Takes the inventory of every home."""

import os
from pathlib import Path

import msgspec

from ..catalog.settings import LOCAL, CatalogState, Settings, Source, key_prefix
from ..dsh import disk, layout, paths
from ..dsh.workspace import Index
from ..errors import DshdbError
from ..journal import places
from ..journal.runs import operations_with_runs
from ..journal.state import JournalState, read_journal
from ..journal.tags import read_tags
from ..notices import notice
from .inventory import Inventory, Survey
from .scope import Scope
from .survey_sessions import placed, survey_present, survey_shelves, survey_trash
from .survey_side_calls import survey_side_calls
from .survey_stores import (
    survey_aside_residue,
    survey_attachments,
    survey_originals,
    survey_side_chats,
    survey_spills,
    survey_storages,
)
from .whole_home import survey_whole_home


def take_inventory(home: Path, state: CatalogState, scope: Scope, catalog: Path | None = None) -> Inventory:
    """`catalog` is left out of the search, should it lie in a home."""
    layout.require_home(home)
    settings, cited_spills = state.settings, state.progress.cited_spills
    inventory = Inventory(settings.limits, scope.for_catalog(state.progress))
    inventory.rows["_vouched"] = [{"location": location} for location in settings.vouched]
    with disk.noting_answers() as inventory.seen:
        for source in homes_of(home, settings):
            _survey_source(Survey(inventory, source), cited_spills, catalog)
    return inventory


def homes_of(home: Path, settings: Settings) -> tuple[Source, ...]:
    return Source(LOCAL, str(home), is_writable=True), *settings.sources


def store_of(source: Source) -> str:
    return paths.real(os.path.join(source.home, layout.STORE, "objects"))


def _survey_source(survey: Survey, cited_spills: list[tuple[str, str]], catalog: Path | None) -> None:
    source, pending_edits = survey.source, 0
    if is_reachable := os.path.isdir(source.home):
        pending_edits = _survey_home(survey, cited_spills)
        if survey.inventory.scope.whole_home:
            survey_whole_home(survey, catalog)
    else:
        survey.blind_spot("unreachable", source.home, notice("scan.no_directory"))
    facts = {"is_writable": source.is_writable, "is_reachable": is_reachable, "pending_edits": pending_edits}
    survey.add("sources", home=source.home, store=store_of(source), **facts)


def _survey_home(survey: Survey, cited_spills: list[tuple[str, str]]) -> int:
    folders = survey_present(survey)
    present = {row["session_id"] for row in folders}
    journal, index = _journal_and_index(survey, present)
    for row in folders:
        survey.add("_folders", **row, **(placed(index.place(row["session_id"]), index) if index else {}))
    survey_trash(survey, journal, index, present)
    if index:
        missing = sorted(index.session_ids() - present - survey.session_keys.keys())
        if missing and not present and os.path.isdir(survey.absolute(layout.SESSIONS)):
            why = notice("scan.no_logs", count=len(missing))
            survey.blind_spot("no_logs", layout.SESSIONS, why)
        for session_id in missing:
            sizes = {"bytes": 0, "superseded_bytes": 0, "files": 0}
            identity = {"session_key": survey.new_key(session_id, "index"), "session_id": session_id}
            survey.add("_folders", **identity, state="missing", **sizes, **placed(index.place(session_id), index))
    _survey_tags(survey, journal, present)
    survey_shelves(survey)
    survey_attachments(survey, journal)
    survey_aside_residue(survey)
    survey_originals(survey)
    survey_side_calls(survey)
    purged_ids = _survey_journal(survey, journal)
    if survey.inventory.scope.side_files:
        survey_storages(survey)
        survey_side_chats(survey)
        survey_spills(survey, purged_ids, cited_spills)
    for category, totals in survey.disk_use.items():
        survey.add("_other_disk_use", category=category, **totals)
    return len(journal.pending_edits)


def _journal_and_index(survey: Survey, present: set[str]) -> tuple[JournalState, Index | None]:
    """The index with pending edits made. Without either file, pins are unknown."""
    try:
        journal = read_journal(survey.home)
    except DshdbError as error:
        survey.blind_spot("bad_journal", places.JOURNAL, error.notice, can_be_vouched_for=False)
        return JournalState(), None
    try:
        index = Index.read(survey.home)
    except DshdbError as error:
        survey.problem("bad_index", layout.INDEX, error.notice)
        return journal, None
    for session_id in sorted(index.listed_twice):
        survey.problem("bad_index", layout.INDEX, notice("scan.listed_twice", id=session_id))
    return journal, index.edited(journal.pending_edits, present.__contains__)


def _survey_tags(survey: Survey, journal: JournalState, present: set[str]) -> None:
    """As with a pin, the tags of an id that is both present and in the trash are the present session's."""
    try:
        tags = read_tags(survey.home, journal)
    except DshdbError as error:
        survey.problem("bad_tags", places.TAGS, error.notice)
        return
    for row in survey.inventory.rows["_folders"] if tags else ():
        is_namesake = row["state"] == "trashed" and row["session_id"] in present
        if row["source"] == survey.source.name and not is_namesake:
            for tag in tags.get(row["session_id"], ()):
                survey.add("tags", session_key=row["session_key"], tag=tag, session_id=row["session_id"])


def _survey_journal(survey: Survey, journal: JournalState) -> set[str]:
    """Returns the ids that this home purged."""
    for position, (run, intent) in enumerate(operations_with_runs(journal)):
        facts = {"op": intent.op, "time": intent.at, "action": intent.action, "key": intent.key, "bytes": intent.bytes}
        outcome = journal.outcomes.get(intent.op, "unfinished")
        survey.add("history", position=position, outcome=outcome, run=run, **facts)
    for intent in journal.wishes.values():
        assert intent.wish
        survey.add("_wishes", wished_at=intent.at, **msgspec.structs.asdict(intent.wish))
    if journal.unfinished:
        why = notice("scan.unfinished")
        survey.blind_spot("unfinished", places.JOURNAL, why, can_be_vouched_for=False)
    for doomed in places.both_places(places.DOOMED):
        for op in sorted(set(survey.names(doomed)) - journal.unfinished.keys()):
            survey.problem("abandoned", f"{doomed}/{op}", notice("scan.abandoned"))
    for key in sorted(journal.session_names()):
        survey.add("_former_keys", session_key=key_prefix(survey.source.name) + key)
    purged_ids = set()
    for intent in journal.committed.values():
        for purged in intent.purged:
            survey.inventory.purges += 1
            purged_ids.add(purged.session_id)
            session = msgspec.structs.asdict(purged)
            for call in session.pop("calls"):
                survey.add("purged_calls", op=intent.op, **session, **msgspec.structs.asdict(call))
    return purged_ids

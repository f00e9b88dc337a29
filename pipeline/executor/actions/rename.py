"""Gives a session another title. The title is in the log, which only the host writes, so the host is asked."""

from collections.abc import Iterator
from functools import partial

import msgspec
from duckdb import DuckDBPyConnection

from ...catalog.query import Names, Row, rows
from ...dsh.host.links import HostLink
from ...errors import BadInput
from ...job import Job
from ...journal.records import Intent, Renamed
from ...notices import conversation, notice
from ...scan.scope import LOGS
from ..disk.operations import new_op
from ..plans import Blocked, Effect, Item, amount
from ..requests import Rename
from ..steps import waiting
from ..steps.action import Action, Reverse, always
from ..steps.batch import HomeBatch, Proposal
from ..steps.groups import Sessions, already_done, blocked
from ..steps.through_host import ask_and_verify
from ..steps.undoing import Undoing

_TITLES = "select title, title_source = 'user' as is_users from titles where session_key = $key order by seq, time"
_LONGEST_TITLE = 1_000


def _propose(connection: DuckDBPyConnection, request: Rename) -> list[Proposal]:
    title = " ".join(request.title.split())
    if not 0 < len(title) <= _LONGEST_TITLE:
        raise BadInput(notice("mark.bad_title", most=_LONGEST_TITLE))
    sessions = Sessions(connection)
    keys, failures = sessions.resolve(request, Names(connection, ["present"]))
    return failures + [_propose_title(sessions, key, title) for key in keys]


def _propose_back(sessions: Sessions, key: str, renamed: Renamed) -> Proposal:
    """The log keeps every title, so the journal only has to say how many there were."""
    item, titles = sessions.item_without_files(key), rows(sessions.connection, _TITLES, key=key)
    earlier = [row for row in titles[: renamed.earlier_titles] if row["title"]]
    if not earlier:
        return blocked(item, notice("undo.no_title"))
    before = ([row for row in earlier if row["is_users"]] or earlier)[-1]["title"]
    if item.title not in (before, _title_given(titles, renamed)):
        return blocked(item, notice("undo.renamed_since"))
    return _propose_title(sessions, key, before)


def _title_given(titles: list[Row], renamed: Renamed) -> str | None:
    return next((row["title"] for row in titles[renamed.earlier_titles :] if row["is_users"]), None)


def _propose_title(sessions: Sessions, key: str, title: str) -> Proposal:
    session, item = sessions.by_key[key], sessions.item_without_files(key)
    if session["kind"] == "subagent":
        return blocked(item, notice("mark.subagent"))
    if session["is_compressed"]:
        return blocked(item, notice("mark.compressed"))
    if session["is_incomplete"]:
        return blocked(item, notice("mark.unread"))
    if (session["title"], session["title_source"]) == (title, "user"):
        return already_done(item, notice("mark.same_title"))
    titles = rows(sessions.connection, _TITLES, key=key)
    if not any(row["title"] for row in titles):  # the host cannot take a title away
        item = msgspec.structs.replace(item, effect="lossless")
    renamed = Renamed(session["session_id"], len(titles))
    return Proposal(item, partial(_rename, key, title, renamed), _require_link)


def _require_link(batch: HomeBatch) -> HostLink:
    if batch.host_link is None:
        raise Blocked(notice("mark.rename_needs_link" if batch.guards.host else "mark.rename_needs_host"))
    batch.warn(notice("mark.stays_open"))
    return batch.host_link


def _rename(key: str, title: str, renamed: Renamed, batch: HomeBatch) -> None:
    ask = partial(_require_link(batch).ask, "rename", renamed.session_id, title)

    def is_logged() -> bool:
        with batch.catalog.read("current") as connection:
            given = _title_given(rows(connection, _TITLES, key=key), renamed)
        if given not in (None, title):
            batch.warn(notice("mark.shortened", conversation=conversation(key)))
        return given is not None

    batch.operations.perform(new_op(), "rename", key, partial(ask_and_verify, ask, is_logged), renamed=renamed)


def _remarks(connection: DuckDBPyConnection, _: Rename, items: list[Item], job: Job) -> None:
    waiting.warn_of(waiting.keys(connection) & {item.key for item in items}, job)


def _reverse(undoing: Undoing, intent: Intent) -> Iterator[Proposal]:
    assert intent.renamed
    session_id = intent.renamed.session_id
    if (session := undoing.find(session_id, "present")) is None:
        yield blocked(undoing.item(session_id), notice("guard.left_sessions"))
    else:
        proposal = _propose_back(undoing.sessions, session["session_key"], intent.renamed)
        yield undoing.about(session_id, proposal, notice("undo.rename"))


def _effect(intent: Intent) -> Effect:
    return "reversible" if intent.renamed and intent.renamed.earlier_titles else "lossless"


ACTION = Action(
    request=Rename,
    title=lambda request, items: notice("plan.rename", what=amount(items), title=request.title),
    scope=always(LOGS),
    propose=_propose,
    effect=always("reversible"),
    reverses={"rename": Reverse(_reverse, _effect)},
    remarks=_remarks,
)

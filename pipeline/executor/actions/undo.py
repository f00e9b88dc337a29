"""Reverses a run: finds it in the journals, and proposes the reverse of each operation, the last one first."""

from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from duckdb import DuckDBPyConnection

from ...catalog.query import rows
from ...errors import Ambiguous, NotFound
from ...journal.records import Intent
from ...journal.runs import finished_runs, overridden_operations, reversed_operations
from ...journal.state import read_journal
from ...notices import notice
from ...scan.scope import WHOLE_LOGS
from ..plans import AlreadyDone, Effect, Pending, amount
from ..requests import Undo
from ..steps.action import Action, Reverse, always
from ..steps.batch import HomeBatch, Proposal
from ..steps.groups import Sessions, already_done, blocked
from ..steps.undoing import Undoing, cannot_come_back
from .forward import FORWARD

_HOMES = "select source, home from sources where is_writable and is_reachable order by source <> 'local', source"
_REVERSES = {name: reverse for action in FORWARD for name, reverse in action.reverses.items()}
_UNKNOWN = Reverse(cannot_come_back, always("destructive"))  # an operation of a later release


def effect_of(intent: Intent) -> Effect:
    return intent.effect or _REVERSES.get(intent.action, _UNKNOWN).effect(intent)


def can_be_undone(intents: Iterable[Intent]) -> bool:
    """Whether `undo` could reverse any part of a run straight after it."""
    last_for_key = {intent.key: intent for intent in intents}  # an attachment may be set aside, and then unlinked
    return any(effect_of(intent) == "reversible" for intent in last_for_key.values())


class _Part(NamedTuple):
    """What one run did in one home."""

    source: str
    home: Path
    intents: list[Intent]
    reversed_ops: set[str]
    overridden_ops: set[str]


def _runs(connection: DuckDBPyConnection) -> dict[str, list[_Part]]:
    runs: dict[str, list[_Part]] = {}
    for row in rows(connection, _HOMES):
        journal = read_journal(home := Path(row["home"]))
        reversed_ops, overridden_ops = reversed_operations(journal), overridden_operations(journal)
        for run, intents in finished_runs(journal).items():
            runs.setdefault(run, []).append(_Part(row["source"], home, intents, reversed_ops, overridden_ops))
    return runs


def _find_run(connection: DuckDBPyConnection, typed: str | None) -> str:
    """By its name or an unambiguous prefix, or else the last one."""
    runs = _runs(connection)
    if typed is None:
        return _last_run(Sessions(connection), runs)
    wanted = typed.strip().lower()
    matches = [run for run in runs if wanted and run.startswith(wanted)]
    if not matches:
        raise NotFound(notice("undo.no_run", run=repr(typed)))
    if len(matches) > 1:
        raise Ambiguous(notice("undo.ambiguous", run=repr(typed), count=len(matches)))
    return matches[0]


def _last_run(sessions: Sessions, runs: dict[str, list[_Part]]) -> str:
    """As in an editor, each undo goes one step further back: past earlier undos, and past all that they reversed."""
    # The order of a journal counts, and not the clock, which may have been set back.
    names = list(runs)
    if len({part.source for parts in runs.values() for part in parts}) > 1:
        names.sort(key=lambda run: runs[run][0].intents[0].at)
    for run in reversed(names):
        intents = [intent for part in runs[run] for intent in part.intents]
        if any(intent.undoes for intent in intents) or all(intent.action == "put-back" for intent in intents):
            continue
        was_undone = any(intent.op in part.reversed_ops for part in runs[run] for intent in part.intents)
        if not was_undone or any(proposal.perform for proposal in _propose_parts(sessions, runs[run])):
            return run
    raise NotFound(notice("undo.nothing"))


class Standing(NamedTuple):
    can_be_undone: bool  # the plan of its undo would do something now
    is_undone: bool


def standing_of(connection: DuckDBPyConnection, names: Iterable[str]) -> dict[str, Standing]:
    runs, sessions, found = _runs(connection), Sessions(connection), {}
    for name in names:
        parts = runs.get(name, [])
        is_open = any(proposal.perform for proposal in _propose_parts(sessions, parts))
        was_undone = any(intent.op in part.reversed_ops for part in parts for intent in part.intents)
        found[name] = Standing(is_open, was_undone and not is_open)
    return found


def _propose(connection: DuckDBPyConnection, request: Undo) -> list[Proposal]:
    if request.run not in (runs := _runs(connection)):
        raise NotFound(notice("undo.no_run", run=repr(request.run)))
    return _propose_parts(Sessions(connection), runs[request.run])


def _propose_parts(sessions: Sessions, parts: list[_Part]) -> list[Proposal]:
    """If a run did several things to one key, such as set it aside and then unlink it, the last one counts."""
    proposals: dict[str, Proposal] = {}
    for part in parts:
        undoing = Undoing(sessions, part.source, part.home)
        for intent in reversed(part.intents):
            for proposal in _REVERSES.get(intent.action, _UNKNOWN).propose(undoing, intent):
                proposals.setdefault(proposal.item.key, _as_reverse_of(intent.op, proposal, part))
    return sorted(proposals.values(), key=lambda proposal: proposal.item.outcome == "already_done")


def _as_reverse_of(op: str, proposal: Proposal, part: _Part) -> Proposal:
    if not proposal.perform:
        return proposal
    if op in part.reversed_ops:
        return already_done(proposal.item, notice("undo.undone_before"))
    if op in part.overridden_ops:
        return blocked(proposal.item, notice("undo.overridden"))
    return Proposal(proposal.item, partial(_perform, proposal, op), proposal.check)


def _perform(proposal: Proposal, op: str, batch: HomeBatch) -> int | AlreadyDone | Pending | None:
    assert proposal.perform
    with batch.operations.undoing(op):
        return proposal.perform(batch)


ACTION = Action(
    request=Undo,
    title=lambda request, items: notice("plan.undo", what=amount(items), run=request.run),
    scope=always(WHOLE_LOGS),
    propose=_propose,
    effect=always("reversible"),
    spell_out=lambda connection, request: Undo(_find_run(connection, request.run)),
)

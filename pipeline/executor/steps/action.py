"""What every kind of change has to say about itself."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Generic, TypeVar

from duckdb import DuckDBPyConnection

from ...job import Job
from ...journal.records import Intent
from ...notices import Notice, notice
from ...scan.scope import Scope
from ..plans import Effect, Item, amount
from .batch import Proposal
from .groups import with_facts
from .undoing import Undoing

R = TypeVar("R")
T = TypeVar("T")


def always(value: T) -> Callable[[object], T]:
    return lambda _: value


def titled(code: str) -> Callable[[object, list[Item]], Notice]:
    """A title that only says how much the plan is about."""
    return lambda _, items: notice(code, what=amount(items))


@dataclass(frozen=True)
class Reverse:
    """How `undo` treats one kind of operation in the journal. No reverse destroys anything."""

    propose: Callable[[Undoing, Intent], Iterable[Proposal]]
    effect: Callable[[Intent], Effect]  # for an operation that does not state its own, as in older journals


@dataclass(frozen=True, kw_only=True)
class Action(Generic[R]):
    request: type[R]
    title: Callable[[R, list[Item]], Notice]  # of a plan, given the items that it would carry out
    scope: Callable[[R], Scope]  # how much must have been read before the request can be judged
    propose: Callable[[DuckDBPyConnection, R], list[Proposal]]
    effect: Callable[[R], Effect]  # of each item for which `propose` states none
    # By the name in the journal. An action that works through another's operations has none of its own.
    reverses: Mapping[str, Reverse] = field(default_factory=dict)
    # A plan must mean the same when it is applied later, or from another directory.
    spell_out: Callable[[DuckDBPyConnection, R], R] = lambda _connection, request: request
    remarks: Callable[[DuckDBPyConnection, R, list[Item], Job], object] = lambda *_: None
    # The request that is put again when a plan is applied.
    asked_again: Callable[[R], R] = lambda request: request
    vouched: Callable[[R], tuple[str, ...]] = lambda _: ()  # unsearchable paths that hold no conversation
    checks_logs: Callable[[R], bool] = lambda _: False  # whether it asks which logs the host would refuse
    warns_of_faults: bool = True  # False if no unreadable log can change the plan
    frees_space: bool = False  # it must work on a full disk

    def proposals(self, connection: DuckDBPyConnection, request: R) -> list[Proposal]:
        """Each with its effect."""
        return [
            proposal if proposal.item.effect else with_facts(proposal, effect=self.effect(request))
            for proposal in self.propose(connection, request)
        ]

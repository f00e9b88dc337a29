"""What could go. The overview, the report and the window's preview all add up the plan that `clean` makes."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from msgspec import Struct

from ...errors import BadInput, describe
from ...executor.plans import Effect, Item, Step
from ...executor.requests import Clean
from ...notices import Notice, notice
from ...policy.rules import Policy
from ..context import Call
from .policies import policy_in_force

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

_MOST_REASONS = 10


class StepTotal(Struct):
    step: Step
    count: int
    bytes: int
    effect: Effect
    is_reversible: bool
    blocked: list[str]  # why some or all of it cannot be done
    blocked_notices: list[Notice]  # the same, as codes


def policy_or_error(call: Call) -> tuple[Policy | None, bool, Notice | None]:
    """The policy in force, whether the home has one of its own, and why it cannot be read."""
    try:
        in_force = policy_in_force(call)
    except BadInput as error:
        return None, True, error.notice
    except OSError as error:
        return None, True, notice("policy.unreadable", cause=describe(error))
    return in_force.policy, not in_force.is_starter, None


def what_could_go(connection: "DuckDBPyConnection", policy: Policy, vouch: Sequence[str] = ()) -> list[Item]:
    """It is refused wherever `clean` would be."""
    from ...executor.planning import proposed_items

    return proposed_items(connection, Clean(policy, tuple(vouch)))


def step_totals(items: Sequence[Item]) -> list[StepTotal]:
    totals = []
    for step in dict.fromkeys(item.step for item in items if item.step):
        of_step = [item for item in items if item.step == step]
        sizes = [item.bytes for item in of_step if not item.outcome]
        reasons = {item.reason: item.notice for item in of_step if item.outcome and item.notice}
        blocked = list(reasons.values())[:_MOST_REASONS]
        first = of_step[0]  # the items of one step have one effect
        assert first.effect
        totals.append(
            StepTotal(step, len(sizes), sum(sizes), first.effect, first.is_reversible, list(map(str, blocked)), blocked)
        )
    return totals

"""Budgets, and what a conversation has cost so far."""

from datetime import datetime

from msgspec import Struct

from ...notices import Notice
from ...service.measure import budgets as budgets_service
from ..routing import Answered, Asked, Routes, shaped
from ..typed_input import Zone, context_in
from ..user_state import UserState

routes = Routes()


class ZoneQuery(Asked):
    tz: Zone | None = None


class Budget(Struct):
    per: str
    workspace: str | None
    amount: float
    currency: str
    spent: float
    left: float
    heading_for: float
    starts_at: datetime
    ends_at: datetime
    is_exceeded: bool
    is_partial: bool
    notice: Notice


class Budgets(Answered):
    items: list[Budget]


@routes.add("GET", "/budgets")
def budgets(user: UserState, query: ZoneQuery) -> Budgets:
    """The budgets of the prices file, in their present periods."""
    found = budgets_service.budget(context_in(user, query.tz))
    return Budgets(shaped(found.rows, list[Budget]), notices=found.notices)


class CostSoFar(Answered):
    costs: dict[str, float]
    is_partial: bool
    budget_notices: list[Notice]


@routes.add("GET", "/costs/{key:path}")
def cost_so_far(user: UserState, key: str) -> CostSoFar:
    """A conversation's cost with its subagents, and the budgets that it counts toward if they are nearly spent."""
    return shaped(budgets_service.cost_so_far(user.context, key), CostSoFar)

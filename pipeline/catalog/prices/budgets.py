"""The budgets in the user's prices file."""

from decimal import Decimal
from typing import Any, Literal, get_args

import msgspec
from msgspec import Struct

from ...notices import notice
from ...units import BadValue
from .rule import currency_code

Period = Literal["day", "week", "month"]


class Budget(Struct, forbid_unknown_fields=True):
    amount: Decimal
    per: Period
    currency: str | None = None
    workspace: str | None = None


def budget_of(entry: dict[str, Any]) -> Budget:
    if isinstance(per := entry.get("per"), str):
        entry = entry | {"per": per.strip().lower()}
        if entry["per"] not in get_args(Period):
            raise BadValue(notice("budget.bad_period", value=repr(per)))
    budget = msgspec.convert(entry, Budget)
    if not (budget.amount.is_finite() and 0 < budget.amount < 10**12):
        raise BadValue(notice("budget.bad_amount"))
    if budget.workspace is not None and not budget.workspace.strip():
        raise BadValue(notice("budget.empty_workspace"))
    if budget.currency is not None:
        budget.currency = currency_code(budget.currency)
    return budget

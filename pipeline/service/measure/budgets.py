"""How far each budget is spent, and what one conversation has cost so far."""

from typing import TYPE_CHECKING

from ...catalog.filter_names import ANY_STATUS, with_directories
from ...catalog.filters import FILTERED_GROUPS, Filters
from ...catalog.prices.budgets import Budget
from ...catalog.query import Names, column, rows, strings
from ...errors import BadInput
from ...notices import Notice, notice
from ...scan.scope import LOGS
from ..context import Call, PathName, service
from ..given_prices import budgets_in, use_prices
from ..results import Answer, Row, Rows

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

COLUMNS = [
    *("per", "workspace", "amount", "currency", "spent", "left", "heading_for"),
    *("starts_at", "ends_at", "is_exceeded", "is_partial"),
]
_NEARLY_SPENT = 0.8
_SPENDING = f"from _budget_spending($per, in_workspaces := {strings('workspaces')})"
_WORKSPACES = f"""
    select workspace_key from {FILTERED_GROUPS}
    union select workspace_key from counted_calls where workspace = $name
"""
_CURRENCIES = "select distinct currency from priced_calls where currency is not null order by currency"
_IS_PARTIAL = "select is_partial from _home_counts()"
_COSTS = "from _conversation_costs() where session_key = (select root_key from sessions where session_key = $key)"
_SESSION = """
    select workspace_key, incomplete_sessions from session_groups
    where session_key = (select root_key from sessions where session_key = $key)
"""


class Budgets(Rows):
    """One row for each budget. `notice` says how it stands, and `is_partial` that more may have been spent."""

    is_exceeded: bool  # any of them


class CostSoFar(Answer):
    costs: dict[str, float]  # by currency
    is_partial: bool  # some calls have no usage or no price, or a log could not be read whole
    budget_notices: list[Notice]  # of the budgets that it counts toward, if they are nearly spent


@service
def budget(call: Call, *, prices: PathName | None = None) -> Budgets:
    """The budgets of the prices file, in their present periods."""
    with call.reading(LOGS) as connection:
        found = budget_rows(connection, prices)
    return Budgets(COLUMNS, found, any(row["is_exceeded"] for row in found))


@service
def cost_so_far(call: Call, key: str) -> CostSoFar:
    """A conversation's cost, with its subagents and side chats. One that has no log yet has cost nothing."""
    with call.reading(LOGS, warn=False) as connection:
        key = next(iter(Names(connection, ["present"]).matches(key, whole=True)), "")
        spent = next(iter(rows(connection, _COSTS, key=key)), {})
        sessions = rows(connection, _SESSION, key=key)
        counted_toward = []
        for each in budgets_in(None):
            workspaces = _workspaces(connection, each)
            if workspaces is None or any(session["workspace_key"] in workspaces for session in sessions):
                counted_toward.append((each, workspaces))
        budgets = _rows(connection, counted_toward)
    return CostSoFar(
        spent.get("costs") or {},
        spent.get("is_cost_partial") or any(row["incomplete_sessions"] for row in sessions),
        [row["notice"] for row in budgets if row["spent"] >= _NEARLY_SPENT * row["amount"]],
    )


def budget_rows(connection: "DuckDBPyConnection", prices: PathName | None = None) -> list[Row]:
    if budgets := budgets_in(prices):
        use_prices(connection, prices)
    return _rows(connection, [(each, _workspaces(connection, each)) for each in budgets])


def _rows(connection: "DuckDBPyConnection", budgets: list[tuple[Budget, list[str] | None]]) -> list[Row]:
    """Each budget comes with its workspaces."""
    if not budgets:
        return []
    in_use, (lacks_logs,) = column(connection, _CURRENCIES), column(connection, _IS_PARTIAL)
    return [_row(connection, each, workspaces, _currency(each, in_use), lacks_logs) for each, workspaces in budgets]


def _workspaces(connection: "DuckDBPyConnection", budget: Budget) -> list[str] | None:
    """A budget for a misspelt workspace could never be exceeded, so that is an error."""
    if budget.workspace is None:
        return None
    filters = with_directories(connection, Filters(in_workspace=budget.workspace, status=ANY_STATUS))
    if keys := column(connection, _WORKSPACES, name=budget.workspace, **filters.parameters()):
        return keys
    raise BadInput(notice("budget.no_such_workspace", name=budget.workspace))


def _currency(budget: Budget, in_use: list[str]) -> str:
    """Likewise, a currency in which nothing is priced. Currencies are never converted."""
    if budget.currency and in_use and budget.currency not in in_use:
        raise BadInput(notice("budget.unused_currency", currency=budget.currency, in_use=in_use))
    if not budget.currency and len(in_use) > 1:
        raise BadInput(notice("budget.needs_currency", in_use=in_use))
    return budget.currency or next(iter(in_use), "USD")


def _row(
    connection: "DuckDBPyConnection", budget: Budget, workspaces: list[str] | None, currency: str, lacks_logs: bool
) -> Row:
    amount = float(budget.amount)
    found = rows(connection, _SPENDING, per=budget.per, workspaces=workspaces)
    spent, heading_for = next(
        ((row["spent"], row["heading_for"]) for row in found if row["currency"] == currency), (0, 0)
    )
    is_partial = any(row["unpriced_calls"] for row in found) or lacks_logs

    def money(figure: float, is_too_low: bool = False) -> str:
        return f"{'≥ ' * is_too_low}{currency} {figure:,.2f}"

    name = notice(f"budget.per_{budget.per}")
    if budget.workspace:
        name = notice("budget.of_workspace", budget=name, workspace=budget.workspace)
    figures = {"budget": name, "spent": money(spent, is_partial), "amount": money(amount)}
    if spent > amount:
        standing = notice("budget.exceeded", over=money(spent - amount, is_partial), **figures)
    else:
        standing = notice("budget.within", left=money(amount - spent), heading=money(heading_for), **figures)
    return {
        "per": budget.per,
        "workspace": budget.workspace,
        "amount": amount,
        "currency": currency,
        "spent": spent,
        "left": amount - spent,
        "heading_for": heading_for,
        "starts_at": found[0]["starts_at"],
        "ends_at": found[0]["ends_at"],
        "is_exceeded": spent > amount,
        "is_partial": is_partial,
        "notice": standing,
    }

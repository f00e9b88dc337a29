"""Commands about tokens and what they cost: usage, prices and forget."""

from importlib import resources
from typing import Any

import click

from ...errors import DshdbError
from ...notices import notice
from ...render.terminal.formats import Table, render
from ...render.words import _, counted, sentences
from ...service.homes import forgetting
from ...service.measure import prices as prices_service
from ...service.measure import usage as usage_service
from .. import options
from ..app import App, say
from ..options import command

_SHOWN_UNLESS_ZERO = (
    "cache_write_tokens",
    "reasoning_tokens",
    "unmetered_calls",
    "incomplete_sessions",
    "unpriced_calls",
)


@command()
@click.option(
    "--by",
    type=options.choice(*usage_service.GROUPINGS),
    multiple=True,
    default=["day"],
    help="Repeat it for several groupings at once.  [default: day]",
)
@options.since
@options.until
@options.any_source
@options.prices
@click.option("--example-prices", is_flag=True, help="Print a prices file to fill in.")
def usage(app: App, by: tuple[str, ...], example_prices: bool, **selection: Any) -> None:
    """Add up tokens and their cost.

    Subagents count toward their conversation. Sessions that were trashed, purged or removed by another tool still
    count. Costs are at list prices, unless your prices file gives others.
    """
    if example_prices:
        app.write([resources.files(__package__).joinpath("prices.example.toml").read_text("utf-8")])
        app.note(_("dshdb looks for this file at {path}.", path=prices_service.own_prices_path()))
        return
    found = usage_service.usage(app.context, by, **selection)
    shown, rows = _usage_columns(found, by), found.rows
    if app.format == "table" and rows:
        rows = [*rows, dict.fromkeys(found.columns) | found.total | {shown[0]: _("total")}]
    app.show(Table.of(rows, found.columns, shown))
    if (found.own_prices or found.list_prices) and app.format == "table":
        app.note(sentences(_origin_of_costs(found), _("`dshdb prices` shows them.")))


def _origin_of_costs(found: usage_service.Usage) -> str:
    if not found.list_prices:
        return _("Costs are at your prices in {path}.", path=found.own_prices)
    if not found.own_prices:
        return _("Costs are at the list prices of {edition}.", edition=found.list_prices)
    return _(
        "Costs are at your prices in {path}, and otherwise at the list prices of {edition}.",
        path=found.own_prices,
        edition=found.list_prices,
    )


def _usage_columns(found: usage_service.Usage, by: tuple[str, ...]) -> list[str]:
    shown = [name for grouping in by for name in (["session_key", "title"] if grouping == "session" else [grouping])]
    shown += ["calls", *usage_service.TOKENS, "cache_hit_rate", "unmetered_calls", "incomplete_sessions"]
    shown += ["costs"] if len(found.total["costs"] or ()) > 1 else ["cost", "currency"]
    shown += ["unpriced_calls"]
    if "workspace" in by:
        names = {row["workspace_key"]: row["workspace"] for row in found.rows}
        if len(set(names.values())) < len(names):
            shown += ["workspace_key"]  # two workspaces have one name
    return [name for name in dict.fromkeys(shown) if name not in _SHOWN_UNLESS_ZERO or found.total[name]]


@command()
@options.since
@options.until
@options.any_source
@options.prices
def prices(app: App, **selection: Any) -> None:
    """Show the prices of the models in use.

    Each is per million tokens. A model has one row for each price that it had, such as peak and off-peak.
    """
    found = prices_service.prices(app.context, **selection)
    rates = ["input", "output", "cache_read", "cache_write"]
    app.show_rows(found, ["model", "provider", "currency", *rates, "calls", "first_at", "origin"])
    if app.format == "table":
        if edition := prices_service.list_edition(found.rows):
            app.note(_("list: {edition}", edition=edition))
        if path := prices_service.file_in_use(found.rows):
            app.note(_("file: {path}", path=path))
        if entries := prices_service.entries_to_fill_in(found.rows):
            path = str(prices_service.own_prices_path(selection["prices"]))
            app.note(_("Add this to {path}, with each price per million tokens:", path=path) + f"\n\n{entries}")


@command()
@click.argument("keys", nargs=-1, metavar="[KEY]...")
@click.option("--yes", "-y", is_flag=True, help="Do not ask. Required without a terminal.")
@click.option("--dry-run", is_flag=True, help="List what is remembered, and stop.")
def forget(app: App, keys: tuple[str, ...], yes: bool, dry_run: bool) -> None:
    """Stop counting what other tools removed.

    dshdb remembers the token counts of such conversations, never their text. Without keys, it forgets them all.
    """
    from .changes import ask

    found = forgetting.forget(app.context, *keys, dry_run=True)
    listed = {row["session_key"] for row in found.rows}
    if listed and not dry_run:
        if not yes:
            say("".join(render(Table.of(found.rows, found.columns), "table")))
            if not ask(
                counted(
                    "Forget the usage of {count} conversation for good?",
                    "Forget the usage of {count} conversations for good?",
                    len(listed),
                )
            ):
                raise DshdbError(notice("option.declined"))
        found = forgetting.forget(app.context, *listed)
    app.show_rows(found)
    app.note(_("Nothing was changed.") if dry_run or not found.rows else _("These are forgotten."))

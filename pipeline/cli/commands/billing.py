"""Commands about tokens and what they cost: usage, prices and forget."""

from importlib import resources
from typing import Any

import click

from ...errors import DshdbError
from ...render.terminal.formats import Table, render
from ...service.homes import forgetting
from ...service.measure import prices as prices_service
from ...service.measure import usage as usage_service
from ...units import plural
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
        app.note(f"dshdb looks for this file at {prices_service.default_prices_path()}.")
        return
    found = usage_service.usage(app.context, by, **selection)
    shown, rows = _usage_columns(found, by), found.rows
    if app.format == "table" and rows:
        rows = [*rows, dict.fromkeys(found.columns) | found.total | {shown[0]: "total"}]
    app.show(Table.of(rows, found.columns, shown))
    origins = [f"your prices in {found.own_prices}"] if found.own_prices else []
    origins += [f"the list prices of {found.list_prices}"] if found.list_prices else []
    if origins and app.format == "table":
        app.note(f"Costs are at {', and otherwise at '.join(origins)}. `dshdb prices` shows them.")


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
            app.note(f"list: {edition}")
        if path := prices_service.file_in_use(found.rows):
            app.note(f"file: {path}")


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
            if not ask(f"Forget the usage of {plural(len(listed), 'conversation')} for good?"):
                raise DshdbError("nothing was changed.")
        found = forgetting.forget(app.context, *listed)
    app.show_rows(found)
    app.note("Nothing was changed." if dry_run or not found.rows else "These are forgotten.")

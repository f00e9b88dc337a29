"""Commands that count and judge without changing anything: usage, du and retention."""

from collections import Counter
from importlib import resources
from typing import Any

import click

from ..render.formats import Table
from ..service import retention as retention_service
from ..service import usage as usage_service
from ..service.results import total_bytes
from ..units import format_size, plural
from . import options
from .app import App
from .options import command

_SHOWN_UNLESS_ZERO = (
    "cache_write_tokens",
    "reasoning_tokens",
    "unmetered_calls",
    "incomplete_sessions",
    "unpriced_calls",
)


@command()
@click.option("--by", type=options.choice(*usage_service.GROUPINGS), default="day", show_default=True)
@options.since
@options.until
@options.any_source
@options.prices
@click.option("--example-prices", is_flag=True, help="Print a prices file to fill in.")
def usage(app: App, by: str, example_prices: bool, **selection: Any) -> None:
    """Add up tokens, and their cost if you give prices.

    Subagents count toward their conversation. Trashed and purged sessions still count.
    """
    if example_prices:
        app.write([resources.files(__package__).joinpath("prices.example.toml").read_text("utf-8")])
        app.note(f"dshdb looks for this file at {usage_service.default_prices_path()}.")
        return
    found = usage_service.usage(app.context, by, **selection)
    app.show_rows(found, _usage_columns(found, by))
    if app.format == "table":
        tokens, calls = (sum(row[name] or 0 for row in found.rows) for name in ("total_tokens", "calls"))
        app.note(f"{plural(tokens, 'token')} in {plural(calls, 'call')}.")


def _usage_columns(found: usage_service.Usage, by: str) -> list[str]:
    shown = ["session_key", "title"] if by == "session" else [by]
    shown += ["calls", *usage_service.TOKENS, "unmetered_calls", "incomplete_sessions"]
    if found.has_prices:
        has_two_currencies = any(len(row["costs"] or ()) > 1 for row in found.rows)
        shown += ["costs", "unpriced_calls"] if has_two_currencies else ["cost", "currency", "unpriced_calls"]
    return [name for name in shown if name not in _SHOWN_UNLESS_ZERO or any(row[name] for row in found.rows)]


@command()
@options.any_source
def du(app: App, source: str | None) -> None:
    """Show where the disk space goes."""
    found = usage_service.disk_usage(app.context, source=source)
    app.show_rows(found)
    if app.format == "table":
        app.note(f"{format_size(found.total_bytes)} in all.")


@command()
@options.retention_rule
@options.filters
@click.option("--all", "with_kept", is_flag=True, help="Kept groups too, each with its reason.")
def retention(app: App, with_kept: bool, **rule: Any) -> None:
    """List the conversations old enough to go.

    \b
    dshdb retention --keep 10 --older-than 30d --format ids | dshdb delete - --yes
    """
    if with_kept and app.format == "ids":
        raise click.UsageError("--all with --format ids would hand the kept sessions to whatever reads the list.")
    judged = retention_service.retention(app.context, **rule)
    shown = ["session_key", "title", "workspace", "last_active_at", "subagents", "bytes"]
    if with_kept:
        app.show_rows(judged, [*shown, "keep_reason"])
    else:
        app.show(Table.of(judged.candidates, judged.columns, shown))
    if app.format == "table":
        reasons = Counter(row["keep_reason"] for row in judged.rows if row["keep_reason"])
        kept = ", ".join(f"{count} {reason}" for reason, count in reasons.items()) or "none"
        freed = format_size(total_bytes(judged.candidates))
        app.note(f"{plural(len(judged.candidates), 'candidate')} would free {freed}. Kept: {kept}.")

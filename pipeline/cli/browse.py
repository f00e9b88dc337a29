"""Commands for finding conversations: list and search."""

import click

from ..render.summaries import hit_lines
from ..service import conversations
from ..service import search as search_service
from ..service.conversations import Filters
from ..units import plural
from . import options
from .app import App
from .options import command

_PAGE = 50


@command("list")
@options.filters
@options.once("--older-than", type=options.AGE, help="Last used longer ago than this.")
@click.option("--sort", type=options.choice(*conversations.SORTS), default="newest", show_default=True)
@click.option(
    "--limit", type=options.POSITIVE, metavar="N", help=f"Rows per page. Default: {_PAGE} in a table, else all."
)
@click.option("--page", type=options.POSITIVE, metavar="N", help="Which page, from 1.")
@click.option("--by-workspace", is_flag=True, help="Count the groups in each workspace instead.")
def list_groups(
    app: App,
    filters: Filters,
    older_than: float | None,
    sort: str,
    limit: int | None,
    page: int | None,
    by_workspace: bool,
) -> None:
    """List conversations, with their subagents folded in."""
    if by_workspace:
        counted = conversations.workspaces(app.context, filters, older_than=older_than)
        app.show_rows(counted, ("workspace", "conversations", "subagents", "bytes", "last_active_at"))
        return
    size = limit or (_PAGE if page or app.format == "table" else None)
    skipped = (size or 0) * ((page or 1) - 1)
    found = conversations.conversations(
        app.context, filters, older_than=older_than, sort=sort, limit=size, offset=skipped
    )
    shown = ["session_key", "title", "workspace", "last_active_at", "bytes", "subagents", "flags"]
    app.show_rows(found, [*shown, "tags"] if any(row["tags"] for row in found.rows) else shown)
    if not found.total and older_than is not None and not found.warnings:
        app.note("No conversation was last used that long ago.")
    if found.total > (last := skipped + len(found.rows)):
        app.note(f"Showing {skipped + 1} to {last} of {found.total:,}. --page {(page or 1) + 1} has more.")


@command()
@click.argument("text")
@click.option("--tools", is_flag=True, help="Tool calls and results too.")
@click.option("--reasoning", is_flag=True, help="Reasoning too.")
@click.option("--regex", is_flag=True, help="TEXT is a regular expression (RE2).")
@click.option("--trashed", is_flag=True, help="The trash too.")
@click.option("--inherited", is_flag=True, help="Forks' copies of their source too.")
@click.option(
    "--limit", type=options.POSITIVE, metavar="N", help="Most hits to show. Default: 100 in a table, else all."
)
def search(app: App, text: str, limit: int | None, **switches: bool) -> None:
    """Find text in prompts, answers and titles, ignoring case."""
    if not text:
        raise click.UsageError("Give some text to search for.")
    hits = search_service.search(app.context, text, limit=limit or (100 if app.format == "table" else None), **switches)
    if app.format == "table":
        app.write(hit_lines(hits.rows))
    else:
        app.show_rows(hits)
    if hits.has_more:
        app.note(f"Showing the first {plural(len(hits.rows), 'hit')}; --limit shows more.")
    elif not hits.rows:
        app.note("No match.")

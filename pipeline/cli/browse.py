"""Commands for finding and reading conversations: list, show, search and attachment."""

import click

from ..render import transcript
from ..render.formats import Table
from ..render.summaries import hit_lines
from ..render.text import inert
from ..service import conversations, reading
from ..service import search as search_service
from ..service.conversations import Filters
from ..units import plural
from . import options
from .app import App
from .options import command

_PAGE = 50


@command("list")
@options.filters
@click.option("--older-than", type=options.AGE, help="Last used longer ago than this.")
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
    app.show_rows(found, ("session_key", "title", "workspace", "last_active_at", "bytes", "subagents", "flags"))
    if found.total > (last := skipped + len(found.rows)):
        app.note(f"Showing {skipped + 1} to {last} of {found.total:,}. --page {(page or 1) + 1} has more.")


@command()
@click.argument("key")
@click.option("--before", type=options.COUNT, metavar="N", help="The page that ends before block N.")
@click.option(
    "--blocks", "-n", type=options.POSITIVE, metavar="N", default=30, show_default=True, help="Blocks per page."
)
@click.option("--expand", is_flag=True, help="Unfold reasoning, tools and injected context.")
@click.option("--all", "whole", is_flag=True, help="The whole conversation, unclipped, as Markdown or in --format.")
def show(app: App, key: str, before: int | None, blocks: int, expand: bool, whole: bool) -> None:
    """Read a conversation, last page first."""
    page = reading.read(app.context, key, before=before, blocks=None if whole else blocks)
    if app.format != "table":
        as_object = {**page.summary, "blocks": page.rows, "older_cursor": page.older_cursor}
        app.show_object(as_object, Table.of(page.rows, page.columns))
        return
    lines = (
        transcript.markdown(page.summary, page.rows)
        if whole
        else transcript.for_terminal(page.summary, page.rows, expand)
    )
    app.write(map(inert, lines))
    if page.older_cursor:
        app.note(f"Earlier blocks: add --before {page.older_cursor}.")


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


@command()
@click.argument("attachment_id", metavar="ID")
def attachment(app: App, attachment_id: str) -> None:
    """Write an attachment's bytes to --output or a pipe.

    ID is its digest or an unambiguous prefix, with or without `sha256:`.
    """
    if app.is_on_terminal:
        raise click.UsageError("Attachments are binary: add --output FILE, or use a pipe.")
    app.write_bytes(reading.attachment(app.context, attachment_id).content)

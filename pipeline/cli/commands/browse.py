"""Commands for finding conversations: list and search."""

from collections.abc import Callable
from contextlib import suppress
from datetime import datetime

import click

from ...errors import BadInput
from ...render.terminal.hits import hit_lines, ranked_lines
from ...render.words import _, counted, sentences
from ...service.browse import conversations
from ...service.browse import search as search_service
from ...service.browse.conversations import Filters
from .. import options
from ..app import App
from ..options import command

_PAGE = 50
_CLOSEST_SHOWN = 5
_HITS_SHOWN = 100
_CONVERSATIONS_SHOWN = 20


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
    if sort == "costliest":
        shown.insert(shown.index("bytes"), "costs")
    app.show_rows(found, [*shown, "tags"] if any(row["tags"] for row in found.rows) else shown)
    if not found.total and older_than is not None and not found.warnings:
        app.note(_("No conversation was last used that long ago."))
    if found.total > (last := skipped + len(found.rows)):
        app.note(
            _(
                "Showing {first} to {last} of {total:,}. --page {page} has more.",
                first=skipped + 1,
                last=last,
                total=found.total,
                page=(page or 1) + 1,
            )
        )


@command()
@click.argument("text")
@click.argument("more", nargs=-1, metavar="[WORD]...")
@click.option("--ranked", is_flag=True, help="Rank the conversations that hold any of the words of a question.")
@click.option("--words", "-w", is_flag=True, help="Rank the conversations that hold all the words, in any order.")
@click.option("--tools", is_flag=True, help="Tool calls and results too.")
@click.option("--reasoning", is_flag=True, help="Reasoning too.")
@click.option("--regex", is_flag=True, help="TEXT is a regular expression (RE2).")
@click.option("--trashed", is_flag=True, help="The trash too.")
@click.option("--inherited", is_flag=True, help="Forks' copies of their source too.")
@options.once("--said-since", type=options.TIME, help="Only what was said from then on.")
@options.once("--said-until", type=options.TIME, help="Only what was said before then.")
@options.filters
@click.option(
    "--limit",
    type=options.POSITIVE,
    metavar="N",
    help=f"Most to show. Default: in a table {_HITS_SHOWN} hits or {_CONVERSATIONS_SHOWN} conversations, else all.",
)
def search(
    app: App,
    text: str,
    more: tuple[str, ...],
    words: bool,
    ranked: bool,
    said_since: datetime | None,
    said_until: datetime | None,
    filters: Filters,
    limit: int | None,
    **switches: bool,
) -> None:
    """Find text in prompts, answers and titles, ignoring case.

    Several words without quotation marks mean --words.
    """
    words, text = words or (bool(more) and not ranked), " ".join((text, *more))
    by_conversation = words or ranked
    if not text:
        raise click.UsageError(_("Give some text to search for."))
    if words and switches["regex"]:
        raise click.UsageError(_("--regex takes one pattern, in quotation marks, and does not go with --words."))
    if app.format == "table":
        limit = limit or (_CONVERSATIONS_SHOWN if by_conversation else _HITS_SHOWN)

    def run(words: bool, ranked: bool, limit: int | None) -> search_service.Hits:
        return search_service.search(
            app.context,
            text,
            words=words,
            ranked=ranked,
            said_since=said_since,
            said_until=said_until,
            filters=filters,
            limit=limit,
            **switches,
        )

    hits = run(words, ranked, limit)
    if app.format != "table":
        app.show_rows(hits)
    else:
        app.write(ranked_lines(hits.rows, app.shows_colour) if by_conversation else hit_lines(hits.rows))
    if hits.has_more:
        count = len(hits.rows)
        shown = (
            counted("{count} conversation", "{count} conversations", count)
            if by_conversation
            else counted("{count} hit", "{count} hits", count)
        )
        app.note(_("Showing the first {shown}; --limit shows more.", shown=shown))
    if not hits.rows:
        miss = (
            _("No match.")
            if filters == Filters() and not (said_since or said_until)
            else _("No match within the filters.")
        )
        app.note(sentences(miss, _advice(hits, words)))
        # These are for people only. A script that feeds `delete` gets nothing that it did not ask for.
        if app.format == "table" and not (ranked or switches["regex"]):
            _note_closest(app, lambda: run(words=False, ranked=True, limit=_CLOSEST_SHOWN))
    elif by_conversation and app.format == "table":
        best = (hit for row in hits.rows for hit in row["hits"] if hit["position"] is not None)
        if hit := next(best, None):
            reading = f"dshdb show {hit['found_in']} --around {hit['position']}"
            app.note(_("To read one: {command}", command=reading))


def _note_closest(app: App, find: Callable[[], search_service.Hits]) -> None:
    with suppress(BadInput):  # a text of punctuation only, or a very long one, has no ranking
        if closest := find().rows:
            app.note(_("The closest conversations, as --ranked finds them:"))
            for line in ranked_lines(closest, in_colour=False):
                app.note(line.rstrip("\n"))


def _advice(hits: search_service.Hits, words: bool) -> str:
    flags = [f"--{switch}" for switch in hits.would_find or hits.may_find]
    any_of = _(" or ").join(flags)
    if hits.would_find:
        return _("There is one with {options}.", options=" ".join(flags) if hits.needs_all else any_of)
    if flags:
        return _("Try {options}.", options=any_of)
    return _("Try fewer or other words.") if words else _("Try other words.")

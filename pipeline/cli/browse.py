"""Commands for finding and reading conversations: list, show, search and attachment."""

import hashlib
import time
from collections.abc import Iterator
from itertools import groupby

import click

from ..catalog.filters import FILTERED_GROUPS, Filters
from ..catalog.health import warn_of_faults
from ..catalog.query import Names, Row, require_source, rows, strings
from ..dsh import paths
from ..errors import DshdbError
from ..render import transcript
from ..render.formats import Table
from ..render.text import one_line
from ..units import plural
from . import options
from .app import App
from .options import command

_PAGE = 50
_LAST_USED = "coalesce(last_active_at, modified_at)"
_SORTS = {
    "newest": f"{_LAST_USED} desc nulls last, modified_at desc",
    "oldest": f"{_LAST_USED} nulls last, modified_at",
    "largest": "bytes desc",
    "title": "lower(coalesce(title, session_id))",
}
_GROUPS = f"(from {FILTERED_GROUPS} where $before is null or epoch_ms({_LAST_USED}) < $before)"
_FLAGS = (
    "concat_ws(', ', nullif(state, 'present'), if(is_pinned, 'pinned', null), if(is_archived, "
    "'archived', null), nullif(kind, 'root'))"
)


@command("list")
@options.filters
@click.option("--older-than", type=options.AGE, help="Last used longer ago than this.")
@click.option("--sort", type=options.choice(*_SORTS), default="newest", show_default=True)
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
    parameters = {"before": None if older_than is None else (time.time() - older_than) * 1000, **filters.parameters()}
    with app.connection() as connection:
        require_source(connection, filters.in_source)
        if by_workspace:
            counts = (
                "select workspace_key, max(workspace) as workspace, count(*) as conversations, "
                "sum(subagents) as subagents, "
                f"sum(bytes) as bytes, max(modified_at) as modified_at, max(last_active_at) as last_active_at "
                f"from {_GROUPS} group by 1 order by 3 desc, 1"
            )
            app.show_query(
                connection, counts, ("workspace", "conversations", "subagents", "bytes", "last_active_at"), **parameters
            )
            return
        size = limit or (_PAGE if page or app.format == "table" else None)
        skipped = (size or 0) * ((page or 1) - 1)
        listed = (
            f"select * exclude (is_understood, last_active_at), {_FLAGS} as flags, last_active_at, "
            f"count(*) over () as total from {_GROUPS} "
            f"order by {_SORTS[sort]}, session_key limit $size offset $skipped"
        )
        found = rows(connection, listed, size=size, skipped=skipped, **parameters)
        columns = [column[0] for column in connection.description][:-1]
    app.show(
        Table.of(found, columns, ("session_key", "title", "workspace", "last_active_at", "bytes", "subagents", "flags"))
    )
    if found and found[0]["total"] > skipped + len(found):
        app.note(
            f"Showing {skipped + 1} to {skipped + len(found)} of {found[0]['total']:,}. "
            f"--page {(page or 1) + 1} has more."
        )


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
    with app.connection(warn=False) as connection:
        key = Names(connection).resolve(key)
        warn_of_faults(connection, key)
        summary = rows(connection, "from detail_summary($key)", key=key)[0]
        if whole:
            page = rows(connection, "from transcript($key, before := $before)", key=key, before=before)
        else:
            page = rows(connection, "from detail($key, before := $before, n := $n)", key=key, before=before, n=blocks)
        columns = [column[0] for column in connection.description if column[0] != "older_cursor"]
    cursor = max((block.pop("older_cursor", None) or 0 for block in page), default=0) or None
    lines = transcript.markdown(summary, page) if whole else transcript.for_terminal(summary, page, expand)
    app.show_object(
        {**summary, "blocks": page, "older_cursor": cursor}, lines if app.format == "table" else Table.of(page, columns)
    )
    if cursor and app.format == "table":
        app.note(f"Earlier blocks: add --before {cursor}.")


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
def search(app: App, text: str, tools: bool, reasoning: bool, limit: int | None, **switches: bool) -> None:
    """Find text in prompts, answers and titles, ignoring case."""
    if not text:
        raise click.UsageError("Give some text to search for.")
    kinds = ["title", "user", "assistant", *["tool"] * tools, *["reasoning"] * reasoning]
    size = limit or (100 if app.format == "table" else None)
    found = f"search($text, regex := $regex, kinds := {strings('kinds')}, trashed := $trashed, inherited := $inherited)"
    with app.connection() as connection:
        hits = rows(connection, f"from {found} limit $size + 1", text=text, kinds=kinds, size=size, **switches)
        columns = [column[0] for column in connection.description]
    if app.format == "table":
        app.write(_hit_lines(hits[:size]))
    else:
        app.show(Table.of(hits[:size], columns))
    if not hits or (size and len(hits) > size):
        app.note(f"Showing the first {plural(size, 'hit')}; --limit shows more." if hits and size else "No match.")


def _hit_lines(hits: list[Row]) -> Iterator[str]:
    for (key, title), found in groupby(hits, lambda hit: (hit["session_key"], hit["title"])):
        yield one_line(f"{key}  {title or ''}").rstrip() + "\n"
        for hit in found:
            place = "" if hit["position"] is None else f" #{hit['position']}"
            where = "" if hit["found_in"] == key else f" in {hit['found_in']}"
            yield one_line(f"  {hit['kind']}{place}{where}: {hit['snippet']}") + "\n"


@command()
@click.argument("attachment_id", metavar="ID")
def attachment(app: App, attachment_id: str) -> None:
    """Write an attachment's bytes to --output or a pipe.

    ID is its digest or an unambiguous prefix, with or without `sha256:`.
    """
    if app.is_on_terminal:
        raise click.UsageError("Attachments are binary: add --output FILE, or use a pipe.")
    wanted = "sha256:" + attachment_id.strip().lower().removeprefix("sha256:")
    stored = "select distinct on (attachment_id) attachment_id, home, path from attachments join sources using (source)"
    with app.connection(warn=False) as connection:
        found = rows(
            connection, f"{stored} where starts_with(attachment_id, $wanted) order by source <> 'local'", wanted=wanted
        )
    if len(found) != 1:
        raise DshdbError(
            f"{attachment_id!r} is ambiguous: it matches {len(found)} attachments."
            if found
            else f"no such attachment: {attachment_id!r}."
        )
    data = (path := paths.on_disk(found[0]["home"], found[0]["path"])).read_bytes()
    if f"sha256:{hashlib.sha256(data).hexdigest()}" != found[0]["attachment_id"]:
        raise DshdbError(f"{path} fails its hash. See `dshdb doctor`.")
    app.write_bytes(data)

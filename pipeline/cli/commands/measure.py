"""Commands that count and judge without changing anything: du and retention."""

from typing import Any

import click

from ...render.terminal.formats import Table
from ...render.terminal.labels import disk_part
from ...render.terminal.summaries import kept_line
from ...render.words import _, counted, sentences
from ...service.cleanup import retention as retention_service
from ...service.measure import usage as usage_service
from ...service.results import total_bytes
from ...units import format_size
from .. import options
from ..app import App
from ..options import command


@command()
@options.any_source
def du(app: App, source: str | None) -> None:
    """Show where the disk space goes."""
    found = usage_service.disk_usage(app.context, source=source)
    if app.format != "table":
        app.show_rows(found)
        return
    catalog = {"category": "catalog", "name": found.catalog, "items": found.catalog_files, "bytes": found.catalog_bytes}
    rows = [row | {"name": disk_part(row)} for row in found.rows]
    app.show(Table.of([*rows, dict.fromkeys(found.columns) | catalog], found.columns))
    app.note(
        _(
            "{home} in all, and {catalog} for dshdb's catalog.",
            home=format_size(found.total_bytes),
            catalog=format_size(found.catalog_bytes),
        )
    )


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
        raise click.UsageError(_("--all with --format ids would hand the kept sessions to whatever reads the list."))
    judged = retention_service.retention(app.context, **rule)
    shown = ["session_key", "title", "workspace", "last_active_at", "subagents", "bytes"]
    if with_kept:
        app.show_rows(judged, [*shown, "keep_reason"])
    else:
        app.show(Table.of(judged.candidates, judged.columns, shown))
    if app.format == "table":
        freed = format_size(total_bytes(judged.candidates))
        going = counted(
            "{count} candidate would free {size}.",
            "{count} candidates would free {size}.",
            len(judged.candidates),
            size=freed,
        )
        app.note(sentences(going, kept_line(judged.rows)))

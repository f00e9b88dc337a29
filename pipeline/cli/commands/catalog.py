"""Commands about the catalog itself: sync, status, schema and sql."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click
from msgspec.structs import asdict

from ...notices import notice
from ...render.terminal import summaries
from ...render.terminal.formats import Table
from ...render.words import _
from ...service.homes import syncing
from ...service.sql import statements as sql_service
from .. import options
from ..app import App
from ..options import command


@command()
@click.option("--rebuild", is_flag=True, help="Read every log again. Your own tables and settings stay.")
@click.option("--max-compressed", type=options.SIZE, help="Leave out a log that is larger. Default: 1GiB.")
@click.option("--max-text", type=options.SIZE, help="Leave out a log with more text. Default: 8GiB.")
@click.option(
    "--max-frames", type=options.POSITIVE, metavar="N", help="Leave out a log with more frames. Default: 5000000."
)
@click.option("--no-limits", is_flag=True, help="Read logs of any size.")
@click.option("--default-limits", is_flag=True, help="Go back to the default limits.")
def sync(app: App, rebuild: bool, no_limits: bool, default_limits: bool, **maxima: int | None) -> int:
    """Bring the catalog up to date.

    Every command that reads does this first. Limits are remembered. Exits with 3 if some logs are incomplete.
    """
    given = {name.removeprefix("max_"): value for name, value in maxima.items() if value is not None}
    if app.no_sync or no_limits + (default_limits or bool(given)) > 1:
        raise click.UsageError(_("--no-limits goes with no other limit, and sync not with --no-sync."))
    limits = dict.fromkeys(("compressed", "text", "frames")) if no_limits else given
    synced = syncing.sync(app.context, rebuild=rebuild, reset_limits=default_limits, limits=limits)
    otherwise = (
        summaries.sync_lines(synced) if app.format == "table" else Table.of(synced.incomplete, syncing.LOG_COLUMNS)
    )
    app.show_object({**asdict(synced.counts), "incomplete": synced.incomplete}, otherwise)
    return 3 if synced.is_partial else 0


@command()
def status(app: App) -> None:
    """Show what the catalog holds and what it could not read."""
    found = syncing.status(app.context)
    as_object = {
        **{name: getattr(found, name) for name in ("home", "db", "db_bytes", "has_text", "limits")},
        **asdict(found.counts),
        **{name: getattr(found, name) for name in ("attachments", "attachment_bytes", "sources", "incomplete")},
        "torn_logs": [log["path"] for log in found.torn],
    }
    not_whole = sorted(found.incomplete + found.torn, key=lambda log: log["session_key"])
    otherwise = summaries.status_lines(found) if app.format == "table" else Table.of(not_whole, syncing.LOG_COLUMNS)
    app.show_object(as_object, otherwise)


@command()
@click.argument("names", nargs=-1, metavar="[NAME]...")
def schema(app: App, names: tuple[str, ...]) -> None:
    """Describe the tables, views and macros."""
    objects = sql_service.schema(app.context, names)
    if app.format == "table":
        app.write(summaries.schema_lines(objects.rows))
    else:
        app.show_rows(objects)


@command()
@click.argument("query", required=False)
@click.option(
    "--file",
    "-f",
    "path",
    type=options.Place(dir_okay=False, allow_dash=True, path_type=Path),
    help="Read the SQL from a file, or - for standard input.",
)
@click.option(
    "--param", "-p", "parameters", nargs=2, multiple=True, metavar="NAME VALUE", help="A value for $NAME in the SQL."
)
@click.option("--write", is_flag=True, help="Allow changes to the catalog, such as tables of your own.")
@options.prices
def sql(
    app: App,
    query: str | None,
    path: Path | None,
    parameters: tuple[tuple[str, str], ...],
    write: bool,
    prices: Path | None,
) -> None:
    """Run SQL on the catalog.

    Of several statements, the last one's result is shown.

    \b
    dshdb sql "select model, sum(total_tokens), sum(cost) from calls group by 1"
    dshdb sql 'from search($text)' -p text zstd --format json
    """
    if (query is None) == (path is None):
        raise click.UsageError(_("Give either a QUERY or -f FILE."))
    if query is None or query == "-":
        query = options.read_text(
            path or Path("-"), notice("option.sql_file", path=path) if path else notice("option.standard_input")
        )
    app.check_output_against_sql(query, [value for _, value in parameters])

    def show(columns: list[str], rows: Iterator[list[Any]]) -> None:
        app.show(Table(columns, rows))

    sql_service.sql(app.context, query, dict(parameters), write=write, prices=prices, consume=show)

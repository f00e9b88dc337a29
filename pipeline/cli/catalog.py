"""Commands about the catalog itself: sync, status, schema and sql."""

from collections.abc import Iterator
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
import msgspec

from ..catalog.query import column, rows
from ..catalog.settings import Settings
from ..catalog.verdicts import needs_whole_home
from ..dsh.log.limits import NO_LIMITS, Limits
from ..errors import DshdbError
from ..render.formats import Table
from ..render.text import one_line
from ..scan.scope import EVERYTHING, WHOLE_HOME
from ..units import format_size, plural
from . import options
from .app import App
from .options import command

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

_COUNTS = """
    select count(*) filter (state = 'present') as sessions, count(*) filter (state = 'trashed') as trashed,
        count(*) filter (state = 'missing') as missing, count(*) filter (log_status = 'torn') as torn,
        coalesce(sum(bytes), 0) as bytes
    from sessions
"""
_INCOMPLETE = "select session_key, log_status, log_error, path from sessions where is_incomplete order by session_key"
_INCOMPLETE_COLUMNS = ("session_key", "log_status", "log_error", "path")


@command()
@click.option("--rebuild", is_flag=True, help="Read every log again. Your own tables and settings stay.")
@click.option("--max-compressed", type=options.SIZE, help="Limit for one log on disk. Default: 32MiB.")
@click.option("--max-text", type=options.SIZE, help="Limit for one log's text. Default: 64MiB.")
@click.option("--max-frames", type=options.POSITIVE, metavar="N", help="Limit for one log's frames. Default: 20000.")
@click.option("--no-limits", is_flag=True, help="Read logs of any size.")
@click.option("--default-limits", is_flag=True, help="Go back to the default limits.")
def sync(app: App, rebuild: bool, no_limits: bool, default_limits: bool, **maxima: int | None) -> int:
    """Bring the catalog up to date.

    Every command that reads does this first. Limits are remembered. Exits with 3 if some logs are incomplete.
    """
    given = {name.removeprefix("max_"): value for name, value in maxima.items() if value is not None}
    if app.no_sync or no_limits + (default_limits or bool(given)) > 1:
        raise click.UsageError("--no-limits goes with no other limit, and sync not with --no-sync.")

    def with_limits(settings: Settings) -> Settings:
        base = NO_LIMITS if no_limits else Limits() if default_limits else settings.limits
        return msgspec.structs.replace(settings, limits=msgspec.structs.replace(base, **given))

    if rebuild or no_limits or default_limits or given:
        app.catalog.reconfigure(with_limits, rebuild)
    with app.connection(WHOLE_HOME) as connection:
        counts, incomplete = rows(connection, _COUNTS)[0], rows(connection, _INCOMPLETE)
        is_partial = incomplete or column(
            connection, "from problems where kind in ('unreachable', 'unlisted') and hides_sessions"
        )
    summary = [f"{plural(counts['sessions'], 'session')} in the catalog, {format_size(counts['bytes'])} of logs.\n"]
    summary += [
        f"{one_line(row['path'])}: {row['log_status']}: {one_line(row['log_error'])}\n" for row in incomplete[:20]
    ]
    app.show_object(
        {**counts, "incomplete": incomplete},
        summary if app.format == "table" else Table.of(incomplete, _INCOMPLETE_COLUMNS),
    )
    return 3 if is_partial else 0


@command()
def status(app: App) -> None:
    """Show what the catalog holds and what it could not read."""
    from ..sync.database import read_state

    with app.connection() as connection:
        unread = rows(connection, _INCOMPLETE.replace("is_incomplete", "log_status <> 'ok'"))
        report = {
            "home": column(connection, "select home from sources where source = 'local'")[0],
            "db": str(app.catalog.path),
            "db_bytes": app.catalog.path.stat().st_size,
            "limits": read_state(connection, app.catalog.path).settings.limits,
            **rows(connection, _COUNTS)[0],
            **rows(
                connection,
                "select count(*) as attachments, coalesce(sum(bytes), 0) as attachment_bytes from attachments",
            )[0],
            "sources": rows(connection, "select * exclude (store) from sources order by source <> 'local', source"),
            "incomplete": [row for row in unread if row["log_status"] != "torn"],
            "torn_logs": [row["path"] for row in unread if row["log_status"] == "torn"],
        }
    app.show_object(report, _status_lines(report) if app.format == "table" else Table.of(unread, _INCOMPLETE_COLUMNS))


def _status_lines(report: dict[str, Any]) -> Iterator[str]:
    limits = report["limits"]
    sizes = [
        f"{format_size(size)} {name}"
        for size, name in ((limits.compressed, "compressed"), (limits.text, "of text"))
        if size is not None
    ]
    frames = [f"{limits.frames:,} frames"] if limits.frames else []
    yield f"Home         {report['home']}\n"
    yield f"Catalog      {report['db']} ({format_size(report['db_bytes'])})\n"
    yield f"Limits       {', '.join(sizes + frames) or 'none'}\n"
    yield (
        f"Sessions     {report['sessions']:,} present, {report['trashed']:,} trashed, "
        f"{report['missing']:,} missing ({format_size(report['bytes'])})\n"
    )
    yield f"Attachments  {report['attachments']:,} ({format_size(report['attachment_bytes'])})\n"
    for source in report["sources"]:
        if source["source"] != "local":
            yield (
                f"Source       {source['source']}: "
                f"{source['home']}{'' if source['is_reachable'] else ' (unreachable)'}\n"
            )
        if source["pending_edits"]:
            yield (
                f"Pending      {plural(source['pending_edits'], 'index edit')} in {source['source']}; "
                "run `dshdb recover` once the host stops\n"
            )
    for path in report["torn_logs"]:
        yield f"Torn         {one_line(path)}: live or crashed; all whole events were read\n"
    for row in report["incomplete"]:
        yield f"Incomplete   {one_line(row['path'])}: {row['log_status']}: {one_line(row['log_error'])}\n"


@command()
@click.argument("names", nargs=-1, metavar="[NAME]...")
def schema(app: App, names: tuple[str, ...]) -> None:
    """Describe the tables, views and macros."""
    from ..catalog.schema import describe

    with app.connection(warn=False) as connection:
        connection.execute("reset search_path")
        objects = describe(connection)
    if unknown := {name.lower() for name in names} - {item["name"].lower() for item in objects}:
        raise DshdbError(f"the catalog has nothing called {min(unknown)!r}. `dshdb schema` lists what it has.")
    objects = [item for item in objects if not names or item["name"].lower() in map(str.lower, names)]
    if app.format != "table":
        app.show(Table.of(objects, ("name", "kind", "signature", "comment", "columns")))
        return
    for item in objects:
        app.write([one_line(f"{item['signature']} ({item['kind']})"), "\n  ", one_line(item["comment"] or ""), "\n"])
        app.write(
            f"    {one_line(c['name']):<25} {one_line(c['type']):<12} {one_line(c['comment'] or '')}\n"
            for c in item["columns"]
        )
        app.write("\n")


@command()
@click.argument("query", required=False)
@click.option(
    "--file",
    "-f",
    "path",
    type=click.Path(dir_okay=False, allow_dash=True, path_type=Path),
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
    dshdb sql "select model, sum(total_tokens) from model_calls group by 1"
    dshdb sql 'from search($text)' -p text zstd --format json
    """
    if (query is None) == (path is None):
        raise click.UsageError("Give either a QUERY or -f FILE.")
    text = (
        query
        if query is not None and query != "-"
        else options.read_text(path or Path("-"), str(path or "standard input"))
    )
    values = {name.lstrip("$:").lower(): value for name, value in parameters}
    with ExitStack() as opened:
        connection = opened.enter_context(app.connection())
        if needs_whole_home(connection, text):
            opened.close()
            connection = opened.enter_context(app.connection(EVERYTHING, warn=False))
        if not write:
            connection.execute("reset search_path")  # the user's own macros count here
            return _run(app, connection, text, values, prices)
    with app.catalog.open_for_writing() as connection:
        app.set_zone(connection)
        return _run(app, connection, text, values, prices)


def _run(app: App, connection: "DuckDBPyConnection", text: str, values: dict[str, str], prices: Path | None) -> None:
    import duckdb

    if prices or "priced_calls" in text.lower() or "usage" in text.lower():
        from ..catalog.prices import load_prices

        load_prices(connection, prices)
    statements = connection.extract_statements(text)
    wanted = {name.lower() for statement in statements for name in statement.named_parameters}
    if not statements:
        raise DshdbError("there is no SQL to run.")
    if wanted != values.keys():
        name = min(wanted ^ values.keys())
        raise DshdbError(
            f"the SQL needs a value for ${name}: add -p {name} VALUE." if name in wanted else f"the SQL has no ${name}."
        )
    try:
        for statement in statements:
            connection.execute(statement, {name: values[name.lower()] for name in statement.named_parameters} or None)
    except duckdb.Error as error:
        if "read-only mode" in str(error):
            raise DshdbError("the catalog is opened read-only. Add --write to change it.") from None
        raise
    if connection.description:
        app.show(Table(_distinct([column[0] for column in connection.description]), _fetch(connection)))


def _distinct(names: list[str]) -> list[str]:
    """A JSON object would silently lose a repeated column."""
    taken: dict[str, None] = {}
    for name in names:
        taken[next(n for n in (name, *(f"{name}_{i}" for i in range(1, len(names) + 1))) if n not in taken)] = None
    return list(taken)


def _fetch(connection: "DuckDBPyConnection") -> Iterator[list[Any]]:
    """JSON columns are passed on as JSON, not as strings of it."""
    json_columns = [
        at for at, column in enumerate(connection.description) if str(column[1]).upper().strip('"') == "JSON"
    ]
    while batch := connection.fetchmany(2048):
        for row in map(list, batch):
            for at in json_columns:
                with suppress(msgspec.DecodeError, TypeError, RecursionError):
                    row[at] = msgspec.Raw(msgspec.json.format(row[at].encode(), indent=-1)) if row[at] else None
            yield row

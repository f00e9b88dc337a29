"""Commands for more than one home or one machine: sources and parquet."""

from pathlib import Path

import click

from ...render.words import _
from ...service.homes import exporting
from ...service.homes import sources as sources_service
from .. import options
from ..app import App
from ..options import command


@click.group(cls=options.Group)
def sources() -> None:
    """Read several homes into one catalog."""


@command("list")
def list_sources(app: App) -> None:
    """List the homes in the catalog."""
    app.show_rows(sources_service.sources(app.context))


@command()
@click.argument("words", nargs=-1, required=True, metavar="[NAME] DIR")
@click.option("--name", help="The same as NAME.")
@click.option("--writable", is_flag=True, help="Allow changes to this home.")
def add(app: App, words: tuple[str, ...], name: str | None, writable: bool) -> None:
    """Add a home. Its keys become NAME:ID.

    NAME defaults to the directory's name. Adding the same home again changes only --writable.
    """
    if len(words) + bool(name) > 2:
        raise click.UsageError(_("Give one name and one directory."))
    if not words[-1].strip():
        raise click.UsageError(_("DIR is empty."))
    chosen = words[0] if len(words) == 2 else name or None
    app.show_rows(sources_service.add_source(app.context, words[-1], chosen, writable=writable))


@command()
@click.argument("name")
def remove(app: App, name: str) -> None:
    """Forget a home. Its files stay as they are."""
    app.show_rows(sources_service.remove_source(app.context, name))


for _subcommand in (list_sources, add, remove):
    sources.add_command(_subcommand)


@command()
@click.argument("folder", metavar="DIR", type=options.Place(file_okay=False, path_type=Path))
@click.option(
    "--scheduler", metavar="ADDRESS", help="Read the logs on this Dask cluster, whose workers see the homes and DIR."
)
@click.option("--no-limits", is_flag=True, help="Read logs of any size, whatever the catalog's limits.")
def parquet(app: App, folder: Path, scheduler: str | None, no_limits: bool) -> None:
    """Write the tables as Parquet files, incrementally.

    DIR/catalog.duckdb holds views of them, so `dshdb --db DIR/catalog.duckdb usage` and every other read works there.
    """
    app.show_rows(exporting.parquet(app.context, folder, scheduler=scheduler, no_limits=no_limits))

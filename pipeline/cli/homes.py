"""Commands for more than one home or one machine: sources and parquet."""

import re
from pathlib import Path

import click
import msgspec

from ..catalog.settings import LOCAL, Settings, Source
from ..dsh import layout
from ..dsh.log.limits import NO_LIMITS
from ..errors import DshdbError
from ..render.formats import Table
from . import options
from .app import App
from .options import command

_NAME = re.compile(r"\w[\w.-]{0,63}")
_RESERVED = (LOCAL, "trash", "backup", "purged", "sha256")
_SOURCES = """
    select source, home, is_writable, is_reachable,
        (select count(*) from sessions where sessions.source = sources.source and state = 'present') as sessions
    from sources order by source <> 'local', source
"""


@click.group(cls=options.Group)
def sources() -> None:
    """Read several homes into one catalog."""


@command("list")
def list_sources(app: App) -> None:
    """List the homes in the catalog."""
    with app.connection() as connection:
        app.show_query(connection, _SOURCES)


@command()
@click.argument("words", nargs=-1, required=True, metavar="[NAME] DIR")
@click.option("--name", help="The same as NAME.")
@click.option("--writable", is_flag=True, help="Allow changes to this home.")
def add(app: App, words: tuple[str, ...], name: str | None, writable: bool) -> None:
    """Add a home. Its keys become NAME:ID.

    NAME defaults to the directory's name. Adding the same home again changes only --writable.
    """
    if len(words) + bool(name) > 2:
        raise click.UsageError("Give one name and one directory.")
    if not words[-1].strip():
        raise click.UsageError("DIR is empty.")
    home = layout.resolve_home(words[-1])
    layout.require_home(home)
    chosen = words[0] if len(words) == 2 else name or re.sub(r"[^\w.-]+", "-", home.name).strip(".-")
    if not _NAME.fullmatch(chosen) or chosen.lower() in _RESERVED:
        raise DshdbError(
            f"{chosen!r} cannot name a source. Use letters, digits, '.', '_' or '-', and none of: "
            f"{', '.join(_RESERVED)}."
        )

    def with_source(settings: Settings) -> Settings:
        others = [
            source
            for source in settings.sources
            if (source.name, Path(source.home).resolve()) != (chosen, home.resolve())
        ]
        for other in (Source(LOCAL, str(app.catalog.home)), *others):
            if other.name == chosen or Path(other.home).resolve() == home.resolve():
                raise DshdbError(
                    f"the source {other.name} is already {other.home}. Each source needs its own name and home."
                )
        return msgspec.structs.replace(settings, sources=(*others, Source(chosen, str(home), writable)))

    app.catalog.reconfigure(with_source)
    with app.connection() as connection:
        app.show_query(connection, _SOURCES)


@command()
@click.argument("name")
def remove(app: App, name: str) -> None:
    """Forget a home. Its files stay as they are."""

    def without_source(settings: Settings) -> Settings:
        kept = tuple(source for source in settings.sources if source.name != name)
        if kept == settings.sources:
            raise DshdbError(f"no added source is called {name!r}. See `dshdb sources list`.")
        return msgspec.structs.replace(settings, sources=kept)

    app.catalog.reconfigure(without_source)
    with app.connection() as connection:
        app.show_query(connection, _SOURCES)


for _subcommand in (list_sources, add, remove):
    sources.add_command(_subcommand)


@command()
@click.argument("folder", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
@click.option(
    "--scheduler", metavar="ADDRESS", help="Read the logs on this Dask cluster, whose workers see the homes and DIR."
)
@click.option("--no-limits", is_flag=True, help="Read logs of any size, whatever the catalog's limits.")
def parquet(app: App, folder: Path, scheduler: str | None, no_limits: bool) -> None:
    """Write the tables as Parquet files, incrementally.

    DIR/catalog.duckdb holds views of them, so `dshdb --db DIR/catalog.duckdb usage` and every other read works there.
    """
    from ..transfer.parquet import CATALOG, Lake

    settings = (
        msgspec.structs.replace(app.catalog.settings(), limits=NO_LIMITS) if no_limits else app.catalog.settings()
    )
    app.catalog.check_output(folder)
    summary = Lake(folder.absolute()).update(app.catalog.home, settings, scheduler)
    with App(app.home, str(folder / CATALOG)).connection():
        app.show(Table.of([summary], list(summary)))

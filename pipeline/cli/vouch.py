"""The `vouch` commands: paths that cannot be searched, and that the user knows to hold no conversation."""

import os

import click
import msgspec

from ..catalog.gaps import location_of
from ..catalog.settings import Settings
from ..errors import DshdbError
from ..render.formats import Table
from . import options
from .app import App
from .options import command

_paths = click.argument("names", nargs=-1, required=True, metavar="PATH...")


@click.group(cls=options.Group)
def vouch() -> None:
    """Let cleanup pass over files that cannot be searched."""


def _show(app: App) -> None:
    app.show(Table.of([{"path": location} for location in app.catalog.settings().vouched], ["path"]))


@command("list")
def list_vouched(app: App) -> None:
    """List the paths that you have vouched for."""
    _show(app)


@command()
@_paths
def add(app: App, names: tuple[str, ...]) -> None:
    """Say that these paths hold no conversation.

    An attachment that only such a path refers to can then be collected. Give each as the refusal named it.
    """
    locations = [location_of(name, app.catalog.home) for name in names]

    def with_paths(settings: Settings) -> Settings:
        return msgspec.structs.replace(settings, vouched=tuple(sorted({*settings.vouched, *locations})))

    app.catalog.reconfigure(with_paths)
    _show(app)
    for location in locations:
        if not os.path.lexists(location):
            app.note(f"There is nothing at {location} now. Check the spelling.")


@command()
@_paths
def remove(app: App, names: tuple[str, ...]) -> None:
    """Take your word back."""
    locations = {location_of(name, app.catalog.home) for name in names}

    def without_paths(settings: Settings) -> Settings:
        if unknown := locations - set(settings.vouched):
            raise DshdbError(f"you have not vouched for {min(unknown)}. See `dshdb vouch list`.")
        return msgspec.structs.replace(settings, vouched=tuple(sorted(set(settings.vouched) - locations)))

    app.catalog.reconfigure(without_paths)
    _show(app)


for _subcommand in (list_vouched, add, remove):
    vouch.add_command(_subcommand)

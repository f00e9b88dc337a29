"""The `vouch` commands: paths that cannot be searched, and that the user knows to hold no conversation."""

import click

from ...service.homes import vouching
from .. import options
from ..app import App
from ..options import command

_paths = click.argument("names", nargs=-1, required=True, metavar="PATH...")


@click.group(cls=options.Group)
def vouch() -> None:
    """Let cleanup pass over files that cannot be searched."""


@command("list")
def list_vouched(app: App) -> None:
    """List the paths that you have vouched for."""
    app.show_rows(vouching.vouched(app.context))


@command()
@_paths
def add(app: App, names: tuple[str, ...]) -> None:
    """Say that these paths hold no conversation.

    An attachment that only such a path refers to can then be collected. Give each as the refusal named it.
    """
    app.show_rows(vouching.vouch(app.context, *names))


@command()
@_paths
def remove(app: App, names: tuple[str, ...]) -> None:
    """Take your word back."""
    app.show_rows(vouching.unvouch(app.context, *names))


for _subcommand in (list_vouched, add, remove):
    vouch.add_command(_subcommand)

"""The `plugin` commands: dshdb inside the host."""

from typing import Literal

import click

from ..service import plugin as plugin_service
from ..service.changes import requests
from . import options
from .app import App
from .changes import Consent, change, consent
from .options import command

_Only = Literal["plugin", "mcp"] | None
_only = click.option("--only", type=options.choice("plugin", "mcp"), help="Just the plugin, or just the MCP server.")


@click.group(cls=options.Group)
def plugin() -> None:
    """Put History and a trash button into DSH."""


@command()
@_only
@click.option("--workspace", "workspaces", metavar="NAME", multiple=True, help="Let the model read only this one.")
@consent
def install(app: App, only: _Only, workspaces: tuple[str, ...], consent: Consent) -> int:
    """Set up the plugin and the MCP server.

    The plugin adds History and Move to trash to DSH's window. The MCP server lets the model read past conversations,
    which sends what it reads to the model's provider. Run this again after upgrading or moving dshdb.

    \b
    dshdb plugin install
    dshdb plugin install --only mcp --workspace shop --workspace blog
    """
    request = plugin_service.plugin_request(app.context, only=only, workspaces=workspaces).request
    status = change(app, request, consent)
    if status == 0 and not consent.only_looks and app.format == "table":
        app.note("If DSH is running and does not show the change, restart it.")
    return status


@command()
@_only
@consent
def remove(app: App, only: _Only, consent: Consent) -> int:
    """Take the plugin and the MCP server out of DSH."""
    return change(app, requests.RemovePlugin(only), consent)


@command()
def status(app: App) -> None:
    """Show what is installed, and whether it is up to date."""
    app.show_rows(plugin_service.plugin_status(app.context))


for _subcommand in (install, remove, status):
    plugin.add_command(_subcommand)

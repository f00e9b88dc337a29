"""The `plugin` commands: dshdb inside the host."""

import sys
from typing import Literal

import click

from ...render.words import N_, _
from ...service.cleanup import plugin as plugin_service
from ...service.cleanup.changes import requests
from .. import options
from ..app import App
from ..options import command
from ..streams import is_terminal
from .changes import Consent, ask, change, consent

_Only = Literal["plugin", "mcp"] | None
_OPEN_TO_THE_MODEL = N_(
    "Also let the model read your past conversations, in every workspace? What it reads goes to its provider."
)
_only = click.option("--only", type=options.choice("plugin", "mcp"), help="Just the plugin, or just the MCP server.")


@click.group(cls=options.Group)
def plugin() -> None:
    """Put History and a trash button into DSH."""


@command()
@_only
@click.option("--workspace", "workspaces", metavar="NAME", multiple=True, help="Let the model read only this one.")
@click.option("--all-workspaces", is_flag=True, help="Let the model read every workspace.")
@consent
def install(app: App, only: _Only, workspaces: tuple[str, ...], all_workspaces: bool, consent: Consent) -> int:
    """Set up the plugin, and the MCP server if you ask for it.

    The plugin adds History and Move to trash to DSH's window. The MCP server lets the model read past conversations,
    which sends what it reads to the model's provider. Run this again after upgrading or moving dshdb: it keeps what
    you opened to the model.

    \b
    dshdb plugin install
    dshdb plugin install --workspace shop --workspace blog
    """
    if not (only or workspaces or all_workspaces or consent.yes or consent.only_looks) and is_terminal(sys.stdin):
        is_first_install = all(row["state"] == "absent" for row in plugin_service.plugin_status(app.context).rows)
        all_workspaces = is_first_install and ask(_(_OPEN_TO_THE_MODEL))
    choice = plugin_service.plugin_request(app.context, only=only, workspaces=workspaces, all_workspaces=all_workspaces)
    status = change(app, choice.request, consent)
    if status == 0 and not consent.only_looks and app.format == "table":
        app.note(_("If DSH is running and does not show the change, restart it."))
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

"""The command that mends logs."""

import click

from ...render.words import _
from ...service.cleanup.changes import requests
from ..app import App
from ..options import command, read_keys
from .changes import Consent, change, consent


@command()
@click.argument("names", nargs=-1, metavar="[KEY]...")
@click.option("--all", "every", is_flag=True, help="Every damaged log.")
@consent
def repair(app: App, names: tuple[str, ...], every: bool, consent: Consent) -> int:
    """Mend conversations that the host cannot open.

    A key covers its subagents. The plan says what changes in each log. The original is kept, and `undo` gives it back.
    """
    if bool(names) == every:
        raise click.UsageError(_("Give either keys or {option}.", option="--all"))
    return change(app, requests.Repair(*read_keys(names), every=every), consent)

"""The commands tag and untag."""

import click

from ...service.cleanup.changes import requests
from .. import options
from ..app import App
from ..options import command, read_keys
from .changes import Consent, change, consent

_name = click.argument("name")


@command()
@_name
@options.keys
@consent
def tag(app: App, name: str, names: tuple[str, ...], consent: Consent) -> int:
    """Tag sessions. The tag `keep` protects them as a pin does.

    It works while a host runs. With -, keys are read from standard input.

    \b
    dshdb tag keep session-7e62
    dshdb list --tag keep
    """
    return change(app, requests.Tag(*read_keys(names, with_kept=True), tag=name), consent)


@command()
@_name
@options.keys
@consent
def untag(app: App, name: str, names: tuple[str, ...], consent: Consent) -> int:
    """Take a tag off sessions."""
    return change(app, requests.Tag(*read_keys(names), tag=name, verb="untag"), consent)

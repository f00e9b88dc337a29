"""Commands that keep sessions but change their state or place: flags, titles, compression, export and import."""

import re
from pathlib import Path
from typing import Literal

import click

from ...notices import notice
from ...render.words import _
from ...service.cleanup.changes import requests
from ...service.homes import exporting
from ...units import BadValue
from .. import options
from ..app import App
from ..host_url import host_url
from ..options import Command, command, read_keys
from .changes import Consent, change, consent

some_keys = click.argument("names", nargs=-1, metavar="[KEY]...")


def _flag_command(verb: Literal["pin", "unpin", "archive", "unarchive"], summary: str) -> Command:
    @options.keys
    @host_url
    @consent
    def flag(app: App, names: tuple[str, ...], consent: Consent) -> int:
        return change(app, requests.Flag(*read_keys(names, with_kept=verb == "pin"), verb=verb), consent)

    flag.__doc__ = f"{summary}\n\nWhile a host runs, this needs dshdb's plugin or --host-url."
    return command(verb)(flag)


pin = _flag_command("pin", "Pin sessions, which protects them from deletion.")
unpin = _flag_command("unpin", "Unpin sessions.")
archive = _flag_command("archive", "Hide sessions in the host. This drops a pin.")
unarchive = _flag_command("unarchive", "Show archived sessions again.")


@command()
@click.argument("key")
@click.argument("title")
@host_url
@consent
def rename(app: App, key: str, title: str, consent: Consent) -> int:
    """Give a session another title.

    Only the host logs a title, so this needs a running host, with dshdb's plugin or --host-url. The host then keeps
    the session open until it stops.
    """
    return change(app, requests.Rename((key,), title=title), consent)


def _require_one(names: tuple[str, ...], is_other_given: bool, other: str) -> None:
    if bool(names) == is_other_given:
        raise click.UsageError(_("Give either keys or {option}.", option=other))


@command()
@some_keys
@options.once("--older-than", type=options.AGE, help="Every unpinned conversation that was last used longer ago.")
@consent
def compress(app: App, names: tuple[str, ...], older_than: float | None, consent: Consent) -> int:
    """Shrink logs in place. The host still opens them.

    A key covers its subagents. The result gives the bytes saved.
    """
    _require_one(names, older_than is not None, "--older-than")
    return change(app, requests.Compress(*read_keys(names), older_than=older_than), consent)


@command()
@some_keys
@click.option("--all", "every", is_flag=True, help="Every such session.")
@consent
def decompress(app: App, names: tuple[str, ...], every: bool, consent: Consent) -> int:
    """Unpack sessions that dsh-chat-prune compressed."""
    _require_one(names, every, "--all")
    return change(app, requests.Decompress(*read_keys(names), every=every), consent)


@command(output_kind=None)
@some_keys
@click.option("--all", "every", is_flag=True, help="Every session and attachment of one home.")
@options.one_source
def export(app: App, names: tuple[str, ...], every: bool, source: str) -> int:
    """Write sessions to a package, given by --output.

    Subagents and attachments go along. A large export continues in FILE-2, FILE-3 and so on.
    With --all, what cannot be packed is named and left out, and the status is 3.
    """
    _require_one(names, every, "--all")
    if app.output is None:
        raise click.UsageError(_("Give the package's name with --output FILE."))
    output, app.output = app.output, None
    keys, are_whole = read_keys(names, with_kept=True)
    exported = exporting.export(app.context, output, keys, whole_keys=are_whole, every=every, source=source)
    app.show_rows(exported)
    return 3 if exported.left_out else 0


def _mapping(text: str) -> tuple[str, str]:
    match = re.fullmatch(r"(.+?)=((?:[/\\]|[A-Za-z]:[/\\]).*)", text)
    if not match:
        raise BadValue(notice("value.not_a_mapping", text=repr(text)))
    return match[1], match[2]


@command("import")
@click.argument("files", nargs=-1, required=True, metavar="FILE...", type=options.FILE)
@click.option(
    "--map-cwd",
    type=options.Typed("old=new", _mapping),
    multiple=True,
    help="Move sessions from under one working directory to another.",
)
@click.option("--skip-existing", is_flag=True, help="Leave out ids that the home has, instead of refusing.")
@click.option("--update", is_flag=True, help="Bring up to date the conversations that went on elsewhere.")
@click.option("--only", metavar="KEY", multiple=True, help="Take only this conversation, with its subagents.")
@options.one_source
@consent
def import_packages(
    app: App,
    files: tuple[Path, ...],
    map_cwd: tuple[tuple[str, str], ...],
    skip_existing: bool,
    update: bool,
    only: tuple[str, ...],
    source: str,
    consent: Consent,
) -> int:
    """Add the sessions in packages to a home."""
    request = requests.Import(tuple(map(str, files)), map_cwd, skip_existing, source, update=update, only=only)
    return change(app, request, consent)


@command()
@click.argument("old")
@click.argument("new")
@options.one_source
@consent
def move(app: App, old: str, new: str, source: str, consent: Consent) -> int:
    """Follow a project folder to its new path.

    The conversations, subagents and workspaces at or below OLD continue in NEW. The folder itself is not touched.
    DSH must be stopped.
    """
    return change(app, requests.Move(old, new, source), consent)

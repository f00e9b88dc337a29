"""The commands serve and users."""

import re
import threading
from contextlib import suppress
from pathlib import Path

import click

from ...notices import notice
from ...render.terminal.formats import Table
from ...render.words import _, language, speaking
from ...service.context import Context
from ...service.homes import outputs
from ...units import BadValue
from .. import options
from ..app import App, say
from ..options import command


def _origin(text: str) -> str:
    if not re.fullmatch(r"https?://[A-Za-z0-9.-]+(:\d{1,5})?", text.rstrip("/")):
        raise BadValue(notice("value.not_an_origin", text=repr(text)))
    return text.rstrip("/")


@command()
@click.option("--port", type=click.IntRange(0, 65_535), metavar="N", help="0 picks a free one. Default: 3470, if free.")
@click.option("--no-browser", is_flag=True, help="Only print the address.")
@click.option("--read-only", is_flag=True, help="Refuse every change.")
@click.option("--users", type=options.FILE, help="Serve the users in this file, each with their own homes.")
@click.option("--listen", metavar="ADDRESS", default="127.0.0.1", show_default=True, help="Traffic is not encrypted.")
@click.option("--allow-host", metavar="NAME", multiple=True, help="Also answer to this host name.")
@click.option("--embed-in", type=options.Typed("origin", _origin), multiple=True, hidden=True)
@click.option("--until-stdin-closes", is_flag=True, hidden=True)
def serve(
    app: App,
    port: int | None,
    no_browser: bool,
    read_only: bool,
    users: Path | None,
    listen: str,
    allow_host: tuple[str, ...],
    embed_in: tuple[str, ...],
    until_stdin_closes: bool,
) -> None:
    """Open a window on your history, with an HTTP API.

    The address that it prints holds the secret. Ctrl-C stops it.
    """
    import webbrowser

    from ...web import server

    if app.no_sync or app.output or (users and (app.home or app.db)):
        raise click.UsageError(
            _("serve takes neither --no-sync nor --output, and with --users neither --home nor --db.")
        )
    if not listen.strip():
        raise click.UsageError(_("--listen is empty. Leave it out to listen on this machine only."))

    @speaking(language())
    def announce(url: str) -> None:
        click.echo(f"dshdb serve: {url}")
        if users:
            say(_("Each user puts their own secret at the end of that address."))
        if listen not in ("127.0.0.1", "localhost", "::1"):
            say(
                _(
                    "Warning: other machines may be able to connect, and nothing is encrypted. "
                    "Prefer a tunnel or a proxy."
                )
            )
        if not (no_browser or users):
            threading.Thread(target=webbrowser.open, args=[url], daemon=True).start()

    context = Context(app.home, app.db, tz=app.tz)  # without the progress bar, since the window shows its own
    if not users:
        outputs.check_home(context)
    chosen = server.Options(listen, port, allow_host, embed_in, read_only, until_stdin_closes)
    with suppress(KeyboardInterrupt), speaking("en"):  # each window has a language of its own
        server.serve(users or context, chosen, announce)


@click.group(cls=options.Group)
def users() -> None:
    """Say who can use a shared server."""


_file = click.option("--users", "path", type=options.FILE, required=True, help="The file that `serve --users` reads.")


@command()
@click.argument("name")
@click.argument("homes", nargs=-1, required=True, metavar="HOME...")
@_file
def add(app: App, name: str, homes: tuple[str, ...], path: Path) -> None:
    """Add a user, and print their secret, this once.

    A user who exists gets a new secret, and these homes.
    """
    from ...service.homes import accounts

    secret = accounts.add_account(path, name, homes)
    app.show_object({"name": name, "secret": secret}, [f"{secret}\n"])
    app.note(_("That is the secret of {name}. {path} holds only its hash.", name=name, path=path))


@command()
@click.argument("name")
@_file
def remove(app: App, name: str, path: Path) -> None:
    """Remove a user, with their catalog and saved queries. Their homes stay."""
    from ...service.homes import accounts

    accounts.remove_account(path, name)
    app.note(_("{name} is removed.", name=name))


@command("list")
@_file
def list_users(app: App, path: Path) -> None:
    """List the users and their homes."""
    from ...service.homes import accounts

    rows = [{"name": account.name, "homes": list(account.homes)} for account in accounts.read_accounts(path)]
    app.show(Table.of(rows, ("name", "homes")))


for _subcommand in (add, remove, list_users):
    users.add_command(_subcommand)

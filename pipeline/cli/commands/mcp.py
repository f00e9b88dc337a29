"""The command mcp."""

import click

from ...render.words import _, speaking
from ...service.context import Context, Opened
from ..app import App
from ..options import command


@command()
@click.option(
    "--workspace",
    "workspaces",
    metavar="NAME",
    multiple=True,
    help="Show only this workspace: its title, key or directory. Repeat it for several.",
)
@click.option("--source", "sources", metavar="NAME", multiple=True, help="Show this other home too. Repeatable.")
@click.option("--trash", is_flag=True, help="Show the conversations in the trash too.")
@click.option("--table", "tables", metavar="NAME", multiple=True, help="Show this table of your own too. Repeatable.")
@click.option("--no-redact", is_flag=True, help="Do not mask keys, tokens and passwords.")
def mcp(
    app: App,
    workspaces: tuple[str, ...],
    sources: tuple[str, ...],
    trash: bool,
    tables: tuple[str, ...],
    no_redact: bool,
) -> None:
    """Let a model search and read your history.

    This is a server of the Model Context Protocol, on standard input and output. Its tools only read.
    """
    if app.output:
        raise click.UsageError(_("mcp takes no --output."))
    from ...mcp import server

    context = Context(app.home, app.db, auto_sync=not app.no_sync, tz=app.tz)
    with speaking("en"):  # its answers are for a model
        server.serve(server.make_server(context, Opened(workspaces, sources, trash, tables), not no_redact, app.tz))

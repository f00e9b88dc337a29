"""Commands for reading one conversation: show and attachment."""

import click

from ..render import transcript
from ..render.formats import Table
from ..render.text import inert
from ..service import reading
from . import options
from .app import App
from .options import command


@command()
@click.argument("key")
@click.option("--before", type=options.COUNT, metavar="N", help="The page that ends before block N.")
@click.option(
    "--blocks", "-n", type=options.POSITIVE, metavar="N", default=30, show_default=True, help="Blocks per page."
)
@click.option("--expand", is_flag=True, help="Unfold reasoning, tools and injected context.")
@click.option("--all", "whole", is_flag=True, help="The whole conversation, unclipped, as Markdown or in --format.")
def show(app: App, key: str, before: int | None, blocks: int, expand: bool, whole: bool) -> None:
    """Read a conversation, last page first."""
    page = reading.read(app.context, key, before=before, blocks=None if whole else blocks)
    if app.format != "table":
        as_object = {**page.summary, "blocks": page.rows, "older_cursor": page.older_cursor}
        app.show_object(as_object, Table.of(page.rows, page.columns))
        return
    lines = (
        transcript.markdown(page.summary, page.rows)
        if whole
        else transcript.for_terminal(page.summary, page.rows, expand)
    )
    app.write(map(inert, lines))
    if page.older_cursor:
        app.note(f"Earlier blocks: add --before {page.older_cursor}.")


@command()
@click.argument("attachment_id", metavar="ID")
def attachment(app: App, attachment_id: str) -> None:
    """Write an attachment's bytes to --output or a pipe.

    ID is its digest or an unambiguous prefix, with or without `sha256:`.
    """
    if app.is_on_terminal:
        raise click.UsageError("Attachments are binary: add --output FILE, or use a pipe.")
    app.write_bytes(reading.attachment(app.context, attachment_id).content)

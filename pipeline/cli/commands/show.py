"""Commands for reading one conversation: show and attachment."""

import click
from click.core import ParameterSource

from ...render import documents
from ...render.terminal import transcript
from ...render.terminal.formats import Table
from ...render.terminal.outline import outline_for_terminal
from ...render.text import inert
from ...render.words import N_, _, sentences, told
from ...service.browse import outline, reading
from ...service.homes import outputs
from ...units import parse_count
from .. import options
from ..app import App
from ..options import command

_POSITION = options.Typed("position", lambda text: parse_count(text.removeprefix("#"), least=0, most=2**53))


@command(output_kind=None)
@click.argument("key")
@click.option("--before", type=options.COUNT, metavar="N", help="The page that ends before block N.")
@click.option("--around", type=_POSITION, metavar="N", help="The page around block N, such as a hit of `search`.")
@click.option(
    "--blocks", "-n", type=options.POSITIVE, metavar="N", default=30, show_default=True, help="Blocks per page."
)
@click.option("--expand", is_flag=True, help="Unfold reasoning, tools and injected context.")
@click.option("--all", "whole", is_flag=True, help="The whole conversation, unclipped, as Markdown or in --format.")
@click.option("--dialogue", is_flag=True, help="Only what was asked and answered.")
@click.option("--outline", "is_outline", is_flag=True, help="One entry for each turn, and the files that were changed.")
@click.option("--redact", is_flag=True, help="Mask keys, tokens, passwords and home directories.")
def show(
    app: App,
    key: str,
    before: int | None,
    around: int | None,
    blocks: int,
    expand: bool,
    whole: bool,
    dialogue: bool,
    is_outline: bool,
    redact: bool,
) -> None:
    """Read a conversation, last page first, or write it to a file to share.

    KEY is a key or its start, with or without `session-`, or `last` for the conversation that was used last.
    --output FILE.html writes one offline page, and FILE.md writes Markdown. Both hold the pictures, and the whole
    conversation unless you ask for a page.

    \b
    dshdb show last
    dshdb show 7e62 --outline
    dshdb show 7e62 --around 12
    dshdb show 7e62 --all --redact --output conversation.html
    """
    has_page_size = click.get_current_context().get_parameter_source("blocks") is not ParameterSource.DEFAULT
    if is_outline:
        if before is not None or around is not None or has_page_size or expand or whole or dialogue:
            raise click.UsageError(_("--outline covers every turn, so it takes no option that chooses blocks."))
        _show_outline(app, key, redact)
        return
    if around is not None and (whole or before is not None):
        raise click.UsageError(_("--around chooses the page, so it cannot go with --before or --all."))
    file = app.output if app.format == "table" and app.output and (whole or documents.is_document(app.output)) else None
    app.check_output(app.output, outputs.PAGE if file and documents.is_page(file) else outputs.TEXT)
    if file and before is None and around is None and not has_page_size:
        whole = True
    page = reading.read(
        app.context,
        key,
        before=before,
        blocks=None if whole else blocks,
        around=around,
        dialogue=dialogue,
        redact=redact,
        pictures=file is not None,
    )
    if app.format != "table":
        cursors = {"older_cursor": page.older_cursor, "newer_cursor": page.newer_cursor}
        as_object = {**page.summary, "blocks": page.rows, **cursors, "masked": page.masked}
        as_object |= {"endings": page.endings, "delegations": page.delegations}
        app.show_object(as_object, Table.of(page.rows, page.columns))
    elif file:
        app.write([documents.document(page, file, expand)])
        app.note(_("Wrote {path}.", path=file))
    else:
        app.write(map(inert, transcript.markdown(page) if whole else transcript.for_terminal(page, expand)))
        if whole and any(part["kind"] == "image" for block in page.rows for part in block["attachments"]):
            app.note(_("To keep the pictures, add --output FILE.md or --output FILE.html."))
    if app.format == "table":
        is_first_call = before is None and around is None
        advice = N_("{side}: add --before {cursor}.") if is_first_call else N_("{side}: use --before {cursor}.")
        for side, cursor in ((_("Earlier blocks"), page.older_cursor), (_("Later blocks"), page.newer_cursor)):
            if cursor:
                app.note(_(advice, side=side, cursor=cursor))
    if page.masked:
        app.note(sentences(told(page.masked.notice), _("Read it before you share it.")))


def _show_outline(app: App, key: str, redact: bool) -> None:
    if app.output and documents.is_page(app.output):
        raise click.UsageError(_("An outline is text. For a web page, leave out --outline."))
    app.check_output(app.output)
    found = outline.outline(app.context, key, redact=redact)
    if app.format != "table":
        app.show_rows(found)
    else:
        app.write(map(inert, outline_for_terminal(found)))
        app.note(_("To read a turn, use --around with the number after #."))
    if found.masked:
        app.note(sentences(told(found.masked.notice), _("Read it before you share it.")))


@command(output_kind=None)
@click.argument("attachment_id", metavar="ID")
def attachment(app: App, attachment_id: str) -> None:
    """Write an attachment's bytes to --output or a pipe.

    ID is its digest or an unambiguous prefix, with or without `sha256:`.
    """
    if app.is_on_terminal:
        raise click.UsageError(_("Attachments are binary: add --output FILE, or use a pipe."))
    content = reading.attachment(app.context, attachment_id).content
    app.check_output(app.output, outputs.kind_of(content))
    app.write_bytes(content)

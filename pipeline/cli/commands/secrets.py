"""The command secrets."""

from collections.abc import Iterator
from itertools import groupby

import click

from ...render.terminal.formats import readable
from ...render.text import one_line
from ...render.words import _, counted, listed, told
from ...service.cleanup import secrets_in_history
from ...service.results import Row
from ..app import App
from ..options import command


@command()
@click.option("--all", "everything", is_flag=True, help="Also the tokens that only look random.")
def secrets(app: App, everything: bool) -> None:
    """List the keys and passwords in your history, masked.

    \b
    dshdb secrets
    dshdb secrets --format ids | dshdb delete - --dry-run
    """
    found = secrets_in_history.secrets(app.context, all=everything)
    if app.format == "table":
        app.write(_lines(found.rows))
    else:
        app.show_rows(found)
    if found.rows:
        app.note(
            _(
                "Replace each of these where it was issued. "
                "Deleting a conversation does not take a secret back from its provider."
            )
        )
    else:
        app.note(_("No key or password was recognised. Pictures and uploaded files are not searched."))
    if found.by_shape_only:
        app.note(
            counted(
                "{count} more token only looks random; --all lists it.",
                "{count} more tokens only look random; --all lists them.",
                found.by_shape_only,
            )
        )


def _lines(rows: list[Row]) -> Iterator[str]:
    for number, of_secret in groupby(rows, lambda row: row["number"]):
        holders = list(of_secret)
        first = holders[0]
        seen = _("first seen {time}", time=readable("time", first["first_seen_at"]))
        sent = (
            _("sent to {providers}", providers=listed(first["providers"]))
            if first["providers"]
            else _("no later model call")
        )
        yield one_line(f"{number}. {told(first['kind_notice'])}  {first['value']}  {listed([seen, sent])}") + "\n"
        for row in holders:
            yield one_line(f"     {row['session_key']}  {row['title'] or ''}").rstrip() + "\n"

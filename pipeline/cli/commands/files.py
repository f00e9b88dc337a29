"""The command files."""

from pathlib import Path

import click
from msgspec.structs import asdict

from ...render.text import inert
from ...render.words import _
from ...service.browse.conversations import Filters
from ...service.browse.files import history
from .. import options
from ..app import App
from ..options import command

_SHOWN = ("number", "time", "operation", "lines_added", "lines_removed", "title", "prompt")


@command()
@click.argument("path", required=False)
@options.once("--diff", type=options.POSITIVE, metavar="N", help="Show change N.")
@options.once("--before", type=options.POSITIVE, metavar="N", help="Print the whole text before change N.")
@options.once("--after", type=options.POSITIVE, metavar="N", help="Print the whole text after change N.")
@options.filters
def files(
    app: App, path: str | None, diff: int | None, before: int | None, after: int | None, filters: Filters
) -> None:
    """List the files that conversations changed, or the changes of one.

    PATH is a file's path, or its end. A whole text is given only where the logs support it; otherwise the status is 1.

    \b
    dshdb files --workspace shop
    dshdb files cart.py
    dshdb files cart.py --diff 1
    """
    asked = [number for number in (diff, before, after) if number]
    if len(asked) > 1 or (asked and path is None):
        raise click.UsageError(_("Give a PATH, and only one of --diff, --before and --after."))
    if path is None:
        found = history.files(app.context, filters)
        app.show_rows(found, ("path", "changes", "conversations", "last_at"))
        if not found.rows and not found.notices:
            app.note(_("No conversation has changed a file with a file tool."))
    elif not asked:
        changes = history.file_history(app.context, path, filters)
        app.show_rows(changes, _SHOWN)
        if app.format == "table":
            app.note(_("These are the changes of {path}. --diff N shows one.", path=changes.path))
    else:
        _show_change(app, path, asked[0], "before" if before else "after" if after else None)


def _show_change(app: App, path: str, number: int, side: history.Side | None) -> None:
    change = history.file_change(app.context, path, number)
    app.check_output(app.output, spared=[Path(change.path)])  # no earlier version takes the place of the file
    if side is None:
        as_object = {name: value for name, value in asdict(change).items() if name not in ("warnings", "notices")}
        app.show_object(as_object, (f"{line}\n" for line in (f"--- {change.path}", f"+++ {change.path}", *change.diff)))
        return
    text = change.text(side)
    if app.format == "json":
        app.show_object({"path": change.path, "number": number, "text": text}, ())
    else:
        app.write([inert(text) if app.is_on_terminal else text])

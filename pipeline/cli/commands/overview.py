"""What `dshdb` does when it is given no command."""

import click
import msgspec

from ...render.command_lines import command_line
from ...render.terminal.overview import overview_lines
from ...render.words import _
from ...service.measure import overview as overview_service
from ..app import App


def show_overview(app: App) -> None:
    if app.format not in ("table", "json"):
        raise click.UsageError(_("The overview is text, or with --format json one object."))
    app.check_output(app.output)
    found = overview_service.overview(app.context)
    given = [*(["--home", found.home] if app.home else []), *(["--db", app.db] if app.db else [])]
    app.show_object(msgspec.to_builtins(found), overview_lines(found, command_line(["dshdb", *given])))
    app.flush()

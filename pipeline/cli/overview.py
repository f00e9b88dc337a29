"""What `dshdb` does when it is given no command."""

import click
import msgspec

from ..render.overview import overview_lines
from ..service import overview as overview_service
from .app import App


def show_overview(app: App) -> None:
    if app.format not in ("table", "json"):
        raise click.UsageError("The overview is text, or with --format json one object.")
    app.check_output(app.output)
    found = overview_service.overview(app.context)
    app.show_object(msgspec.to_builtins(found), overview_lines(found, "dshdb"))
    app.flush()

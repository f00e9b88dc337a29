"""The `report` command."""

from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from ...render.html.report import report_page
from ...render.words import _
from ...service.homes import outputs
from ...service.measure import report as report_service
from .. import options
from ..app import App
from ..options import command


@command()
@click.argument("path", metavar="FILE.html", type=options.FILE)
@options.retention_rule
@options.grace
@options.files
@options.vouch
@options.prices
def report(app: App, path: Path, **rule: Any) -> None:
    """Write an offline page of charts and cleanup candidates.

    The candidates are what `clean` would take. With --keep, --older-than or --age-by, they are what `prune` would.
    """
    source_of = click.get_current_context().get_parameter_source
    rule = {name: value for name, value in rule.items() if source_of(name) is not ParameterSource.DEFAULT}
    app.output = path
    app.check_output(path, outputs.PAGE)
    app.write([report_page(report_service.report(app.context, **rule))])
    app.note(_("Wrote {path}.", path=path))

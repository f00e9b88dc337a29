"""The command why."""

from typing import Any

import click
import msgspec

from ...render.terminal.formats import Table
from ...render.terminal.why import why_lines
from ...service.measure import why as why_service
from .. import options
from ..app import App
from ..options import command

_COLUMNS = ["kind", "cost", "currency", "tokens", "calls", "session_key", "title", "turn", "message", "remedy"]


@command()
@click.argument("key", required=False)
@options.since
@options.until
@options.any_source
@options.prices
def why(app: App, key: str | None, **selection: Any) -> None:
    """Explain a bill: what it went on, and what could be saved.

    With a key, only that conversation and its subagents. `--format json` gives everything, and the other formats
    for programs give the findings.

    \b
    dshdb why --since 30d
    dshdb why last
    """
    found = why_service.why(app.context, key, **selection)
    findings = Table.of([msgspec.structs.asdict(finding) for finding in found.findings], _COLUMNS)
    app.show_object(found, why_lines(found) if app.format == "table" else findings)

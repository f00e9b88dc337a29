"""The `report` command: one self-contained HTML page."""

import base64
import io
import warnings
from datetime import date, datetime, timedelta
from importlib import resources
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ..catalog.filters import AgeBy
from ..catalog.gaps import VOUCHED, require_every_mention, vouched_locations
from ..catalog.health import require_journals
from ..catalog.query import Row, rows
from ..errors import DshdbError
from ..render.formats import readable
from ..render.text import one_line
from ..scan.scope import EVERYTHING
from ..units import DAY, format_size, plural
from . import options
from .app import App
from .options import command

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

MAX_ROWS = 200
_MAX_BARS = 120
_THUMBNAIL = (160, 160)
_BUCKETS = {
    "cache_read_tokens": "Cache read",
    "cache_write_tokens": "Cache write",
    "input_tokens": "Input",
    "output_tokens": "Output",
}


@command()
@click.argument("path", metavar="FILE.html", type=options.FILE)
@options.retention_rule
@options.grace
@options.files
@options.vouch
@options.prices
def report(
    app: App,
    path: Path,
    keep: int,
    older_than: float,
    age_by: AgeBy,
    grace: float,
    files: bool,
    vouch: tuple[str, ...],
    prices: Path | None,
) -> None:
    """Write an offline page of charts and cleanup candidates."""
    import jinja2

    from ..catalog.prices import load_prices

    app.output = path
    app.check_output(path)
    with app.connection(EVERYTHING, for_decisions=True) as connection:
        require_journals(connection)
        load_prices(connection, prices)
        facts = {
            "homes": rows(connection, "from sources order by source <> 'local', source"),
            "totals": rows(
                connection,
                "select count(*) as conversations, sum(subagents) as subagents from session_groups "
                "where state = 'present'",
            )[0],
            "incomplete": rows(connection, "from sessions where is_incomplete order by session_key"),
            "timeline": _timeline(rows(connection, "from usage('day') where day is not null")),
            "models": rows(connection, "from usage('model') where calls > 0"),
            "tools": rows(connection, "from tool_stats order by calls desc, name"),
            "disk": rows(connection, "from disk_usage where bytes > 0 order by bytes desc"),
            "candidates": rows(
                connection,
                "from retention(keep := $keep, days := $days, age_by := $age_by) order by bytes desc",
                age_by=age_by,
                keep=keep,
                days=older_than / DAY,
            ),
            **_orphans(connection, grace, files, vouched_locations(connection, "local", vouch)),
        }
    for orphan in facts["orphans"][:MAX_ROWS]:
        orphan["thumbnail"] = _thumbnail(Path(orphan["home"], orphan["path"])) if orphan["kind"] == "image" else None
    environment = jinja2.Environment(
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.StrictUndefined,
        finalize=lambda value: one_line(value) if type(value) is str else "" if value is None else value,
    )
    environment.filters |= {"size": format_size, "short": _short, "plural": plural}
    environment.filters["readable"] = lambda value: readable("", value)
    template = environment.from_string(resources.files(__package__).joinpath("report.html.jinja").read_text("utf-8"))
    rule = {
        "keep": keep,
        "age_by": age_by,
        "days": f"{older_than / DAY:g}",
        "grace_hours": f"{grace / 3600:g}",
        "files": files,
    }
    app.write([template.render(**facts, **rule, buckets=_BUCKETS, max_rows=MAX_ROWS, now=datetime.now(app.tz))])
    app.note(f"Wrote {path}.")


def _orphans(connection: "DuckDBPyConnection", grace: float, files: bool, vouched: list[str]) -> dict[str, Any]:
    try:
        require_every_mention(connection, "local", vouched)
    except DshdbError as error:
        return {"orphans": [], "orphans_unknown": str(error).splitlines()}
    found = f"""
        select orphan.*, home, path
        from orphan_attachments(grace_hours := $hours, files := $files, in_source := 'local', {VOUCHED}) as orphan
        join attachments using (source, attachment_id, kind) join sources using (source)
        order by orphan.bytes desc, attachment_id
    """
    return {
        "orphans": rows(connection, found, hours=grace / 3600, files=files, vouched=vouched),
        "orphans_unknown": None,
    }


def _timeline(days: list[Row]) -> dict[str, Any]:
    """Equal periods from the first day to the last, so that quiet ones show as gaps."""
    if not days:
        return {"bars": [], "period": 1}
    first: date = days[0]["day"]
    span = (days[-1]["day"] - first).days + 1
    period = 1 if span <= _MAX_BARS else 7 * -(-span // (7 * _MAX_BARS))
    bars: list[Row] = [
        {"day": first + timedelta(days=start), **dict.fromkeys((*_BUCKETS, "total_tokens"), 0)}
        for start in range(0, span, period)
    ]
    for day in days:
        for name in (*_BUCKETS, "total_tokens"):
            bars[(day["day"] - first).days // period][name] += day[name] or 0
    return {"bars": bars, "period": period}


def _short(number: float) -> str:
    for limit, suffix in ((1e12, "T"), (1e9, "B"), (1e6, "M"), (1e3, "k")):
        if number >= limit:
            return f"{number / limit:.1f}{suffix}"
    return f"{number:.0f}"


def _thumbnail(path: Path) -> str | None:
    """Drawn afresh, so that nothing of the stored file but its pixels reaches the page."""
    from PIL import Image

    drawn = io.BytesIO()
    try:
        with warnings.catch_warnings(action="error"), Image.open(path, formats=["PNG", "JPEG", "GIF", "WEBP"]) as image:
            image.thumbnail(_THUMBNAIL)
            image.convert("RGBA").save(drawn, "WEBP")
    except (OSError, ValueError, SyntaxError, Warning, Image.DecompressionBombError):
        return None
    return f"data:image/webp;base64,{base64.b64encode(drawn.getvalue()).decode()}"

"""The report as one self-contained HTML page."""

import base64
import io
import warnings
from datetime import date, timedelta
from importlib import resources
from pathlib import Path
from typing import Any

import msgspec

from ..dsh import paths
from ..service.report import Report
from ..service.results import Row
from ..units import DAY, format_size, plural
from .formats import readable
from .text import one_line

MAX_ROWS = 200
_MAX_BARS = 120
_THUMBNAIL = (160, 160)
_BUCKETS = {
    "cache_read_tokens": "Cache read",
    "cache_write_tokens": "Cache write",
    "input_tokens": "Input",
    "output_tokens": "Output",
}


def report_page(report: Report) -> str:
    import jinja2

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
    for_the_page = {
        "now": report.made_at,
        "timeline": _timeline(report.days),
        "days": f"{report.older_than / DAY:g}",
        "grace_hours": f"{report.grace / 3600:g}",
        "orphans": [*map(_with_thumbnail, report.orphans[:MAX_ROWS]), *report.orphans[MAX_ROWS:]],
        "orphans_unknown": (report.orphans_unknown or "").splitlines(),
    }
    return template.render(msgspec.structs.asdict(report) | for_the_page, buckets=_BUCKETS, max_rows=MAX_ROWS)


def _with_thumbnail(orphan: Row) -> Row:
    is_image = orphan["kind"] == "image"
    return orphan | {"thumbnail": _thumbnail(paths.on_disk(orphan["home"], orphan["path"])) if is_image else None}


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

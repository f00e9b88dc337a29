"""The report as one self-contained HTML page."""

import msgspec
from markupsafe import Markup

from ...dsh import paths
from ...service.measure.report import Report
from ...service.results import Row
from ..command_lines import age_in_words, age_option, command_line
from ..pictures import data_url
from ..terminal.labels import disk_part
from ..terminal.plans import EFFECTS, STEPS
from ..words import _, language
from .pages import shipped, template
from .report_charts import BUCKETS, by_month, charts

MAX_ROWS = 200
_PREVIEW_SIDE = 800


def report_page(report: Report) -> str:
    return template("report.html.jinja", short=_short, age=age_in_words, disk_part=disk_part).render(
        msgspec.structs.asdict(report),
        style=Markup(shipped("page.css") + shipped("report.css")),
        charts=charts(report.days),
        months=by_month(report.days),
        stores=[store | _orphans_of(report, store) for store in report.stores],
        prune_command=_prune_command(report),
        clean_command=_command(report, "clean", *_vouching(report)),
        step_names=STEPS,
        effects=EFFECTS,
        program=_command(report),
        buckets={name: _(heading) for name, heading in BUCKETS.items()},
        language="zh-Hans" if language() == "zh" else "en",
        max_rows=MAX_ROWS,
    )


def _command(report: Report, *words: str) -> str:
    """The page may be read in a shell whose default home is another, so each command names its own."""
    catalog = ("--db", paths.for_people(report.db)) if report.db else ()
    return command_line(("dshdb", "--home", paths.for_people(report.homes[0]["home"]), *catalog, *words))


def _prune_command(report: Report) -> str:
    age_by = ("--age-by", report.age_by) if report.age_by != "both" else ()
    return _command(report, "prune", "--keep", str(report.keep), "--older-than", age_option(report.older_than), *age_by)


def _vouching(report: Report) -> list[str]:
    return [word for location in report.vouched for word in ("--vouch", location)]


def _orphans_of(report: Report, store: Row) -> Row:
    words = ["gc", "attachments", "--grace", age_option(report.grace)]
    words += ["--files"] if report.files else []
    words += ["--source", store["source"]] if store["source"] != "local" else []
    words += _vouching(report)
    orphans = [orphan for orphan in report.orphans if orphan["source"] == store["source"]]
    return {"command": _command(report, *words), "orphans": orphans, "shown": list(map(_previewed, orphans[:MAX_ROWS]))}


def _previewed(orphan: Row) -> Row:
    is_image = orphan["kind"] == "image"
    path = paths.on_disk(orphan["home"], orphan["path"])
    return orphan | {"preview": data_url(path, _PREVIEW_SIDE) if is_image else None}


def _short(number: float) -> str:
    for limit, suffix in ((1e12, "T"), (1e9, "B"), (1e6, "M"), (1e3, "k")):
        if number >= limit:
            return f"{number / limit:.1f}{suffix}"
    return f"{number:.0f}"

"""Commands that count and judge without changing anything: usage, du, retention, orphans and doctor."""

from collections import Counter, defaultdict
from datetime import datetime
from importlib import resources
from pathlib import Path

import click

from ..catalog import gaps
from ..catalog.filters import AgeBy, Filters
from ..catalog.health import diagnose, require_journals
from ..catalog.query import Row, require_source, rows, strings
from ..catalog.retention import file_time_note, judge_retention
from ..render.formats import Table
from ..render.text import one_line
from ..scan.scope import EVERYTHING, WHOLE_LOGS
from ..units import format_size, plural
from . import options
from .app import App
from .options import command

_GRAINS = {
    "day": ["day"],
    "model": ["model"],
    "workspace": ["workspace", "workspace_key"],
    "session": ["session_key", "title", "workspace"],
}
_TOKENS = [
    "input_tokens",
    "output_tokens",
    "cache_read_tokens",
    "cache_write_tokens",
    "reasoning_tokens",
    "total_tokens",
]
_CAVEATS = ["unmetered_calls", "incomplete_sessions"]


def _total(found: list[Row]) -> int:
    return sum(row["bytes"] for row in found)


@command()
@click.option("--by", "grain", type=options.choice(*_GRAINS), default="day", show_default=True)
@options.time_range
@options.any_source
@options.prices
@click.option("--example-prices", is_flag=True, help="Print a prices file to fill in.")
def usage(
    app: App,
    grain: str,
    since: datetime | None,
    until: datetime | None,
    source: str | None,
    prices: Path | None,
    example_prices: bool,
) -> None:
    """Add up tokens, and their cost if you give prices.

    Subagents count toward their conversation. Trashed and purged sessions still count.
    """
    from ..catalog.prices import default_path, load_prices

    if example_prices:
        app.write(resources.files(__package__).joinpath("prices.example.toml").read_text("utf-8"))
        app.note(f"dshdb looks for this file at {default_path()}.")
        return
    with app.connection() as connection:
        require_journals(connection)
        require_source(connection, source)
        has_prices = load_prices(connection, prices)
        query = "from usage($grain, since := $since, until := $until, in_source := $source)"
        found = rows(connection, query, grain=grain, since=app.in_zone(since), until=app.in_zone(until), source=source)
    money = ["costs"] if any(len(row["costs"] or ()) > 1 for row in found) else ["cost", "currency"]
    optional = [*_TOKENS[3:5], *_CAVEATS, "unpriced_calls"]
    shown = [
        *_GRAINS[grain][: 1 + (grain == "session")],
        "calls",
        *_TOKENS,
        *_CAVEATS,
        *([*money, "unpriced_calls"] if has_prices else []),
    ]
    shown = [name for name in shown if name not in optional or any(row[name] for row in found)]
    app.show(
        Table.of(
            found, [*_GRAINS[grain], "calls", *_TOKENS, *_CAVEATS, "cost", "currency", "costs", "unpriced_calls"], shown
        )
    )
    if app.format == "table":
        app.note(
            f"{plural(sum(row['total_tokens'] or 0 for row in found), 'token')} in "
            f"{plural(sum(row['calls'] for row in found), 'call')}."
        )


@command()
@options.any_source
def du(app: App, source: str | None) -> None:
    """Show where the disk space goes."""
    with app.connection(warn=False) as connection:
        require_source(connection, source)
        query = (
            "from disk_usage where $source is null or source = $source order by source <> 'local', source, "
            "bytes desc, name"
        )
        found = app.show_query(connection, query, source=source)
    if app.format == "table":
        app.note(f"{format_size(_total(found))} in all.")


@command()
@options.retention_rule
@options.filters
@click.option("--all", "with_kept", is_flag=True, help="Kept groups too, each with its reason.")
def retention(app: App, keep: int, older_than: float, age_by: AgeBy, filters: Filters, with_kept: bool) -> None:
    """List the conversations old enough to go.

    \b
    dshdb retention --keep 10 --older-than 30d --format ids | dshdb delete - --yes
    """
    if with_kept and app.format == "ids":
        raise click.UsageError("--all with --format ids would hand the kept sessions to whatever reads the list.")
    with app.connection(WHOLE_LOGS, for_decisions=True) as connection:
        found = judge_retention(connection, keep, older_than, age_by, filters)
        columns = [column[0] for column in connection.description]
    candidates = [row for row in found if row["keep_reason"] is None]
    shown = ["session_key", "title", "workspace", "last_active_at", "subagents", "bytes", *["keep_reason"] * with_kept]
    app.show(Table.of(found if with_kept else candidates, columns, shown))
    if app.format == "table":
        kept = ", ".join(
            f"{count} {reason}" for reason, count in Counter(row["keep_reason"] for row in found).items() if reason
        )
        app.note(
            f"{plural(len(candidates), 'candidate')} would free {format_size(_total(candidates))}. Kept: "
            f"{kept or 'none'}."
        )
    if note := file_time_note(found):
        app.note(note)


@click.group(cls=options.Group)
def orphans() -> None:
    """Report what nothing refers to any more. `gc` collects it."""


@command("attachments")
@options.grace
@options.files
@options.ignore_mentions
@options.one_source
@options.vouch
def orphan_attachments(
    app: App, grace: float, files: bool, ignore_mentions: tuple[str, ...], source: str, vouch: tuple[str, ...]
) -> None:
    """List attachments whose digest occurs nowhere.

    Fails, and prints no count, if any file that could hold a reference cannot be searched.
    """
    arguments = f"grace_hours := $hours, files := $files, ignore_mentions := {strings('ignored')}, {gaps.VOUCHED}"
    with app.connection(EVERYTHING, warn=False, for_decisions=True) as connection:
        vouched = gaps.vouched_locations(connection, source, vouch)
        gaps.require_every_mention(connection, source, vouched)
        links = gaps.warn_of_unfollowed_links(connection, source)
        values = {
            "hours": grace / 3600,
            "files": files,
            "ignored": gaps.resolve_holders(connection, source, ignore_mentions),
            "vouched": vouched,
            "source": source,
        }
        items = rows(connection, f"from orphan_attachments({arguments}, in_source := $source)", **values)
        kept = rows(
            connection,
            f"from attachment_verdicts({arguments}) where source = $source and not is_set_aside order by all",
            **values,
        )
    by_text = [
        {name: row[name] for name in ("attachment_id", "bytes", "holders")}
        for row in kept
        if row["keep_reason"] == "mentioned"
    ]
    report = {
        "count": len(items),
        "total_bytes": _total(items),
        "items": items,
        "kept_by_text": by_text,
        "unfollowed_links": links,
    }
    app.show_object(report, Table.of(items, ("attachment_id", "bytes", "kind", "changed_at")))
    if app.format == "table":
        app.note(f"{plural(len(items), 'orphan')}, {format_size(_total(items))}.")
        reasons = Counter(row["keep_reason"] for row in kept)
        for reason, hint in (
            ("recent", "within the grace period (--grace)"),
            ("uploaded_file", "as uploaded files (--files)"),
        ):
            if reasons[reason]:
                app.note(f"{reasons[reason]:,} more unreferenced, kept {hint}.")
        for holder, count in Counter(holder for row in by_text for holder in row["holders"]).most_common(10):
            app.note(f"{count:,} kept only by text in {one_line(holder)} (--ignore-mentions discounts it).")


@command("subagents")
@options.one_source
@options.vouch
def orphan_subagents(app: App, source: str, vouch: tuple[str, ...]) -> None:
    """List subagents whose parent exists nowhere."""
    with app.connection(EVERYTHING, for_decisions=True) as connection:
        vouched = gaps.vouched_locations(connection, source, vouch)
        gaps.require_every_session(connection, source, vouched)
        gaps.warn_of_unfollowed_links(connection, source)
        query = f"from orphan_subagents(in_source := $source, {gaps.VOUCHED})"
        items = rows(connection, query, source=source, vouched=vouched)
    by_project = defaultdict(list)
    for item in items:
        by_project[item["project_dir"]].append(item)
    projects = [
        {"project_dir": name, "sessions": sum(item["sessions"] for item in members), "bytes": _total(members)}
        for name, members in sorted(by_project.items(), key=lambda pair: -_total(pair[1]))
    ]
    report = {
        "count": len(items),
        "total_sessions": sum(item["sessions"] for item in items),
        "total_bytes": _total(items),
        "missing_parents": len({item["parent_id"] for item in items}),
        "groups": projects,
        "items": items,
    }
    ordered = [item for project in projects for item in by_project[project["project_dir"]]]
    app.show_object(
        report, Table.of(ordered, ("session_key", "project_dir", "title", "sessions", "bytes", "parent_id"))
    )
    if app.format == "table":
        for project in projects:
            app.note(
                f"{one_line(project['project_dir'])}: {plural(project['sessions'], 'session')}, "
                f"{format_size(project['bytes'])}"
            )
        app.note(f"{plural(len(items), 'orphaned group')}, {format_size(_total(items))}.")


@command("residue")
@options.grace
@options.one_source
@options.vouch
def orphan_residue(app: App, grace: float, source: str, vouch: tuple[str, ...]) -> None:
    """List what vanished sessions left behind.

    Caches, index ids, empty directories, temporary files, spill files and side chats. What cannot be proved
    to be residue is listed with the reason it is kept.
    """
    from ..catalog.residue import find_residue

    with app.connection(EVERYTHING, for_decisions=True) as connection:
        found = find_residue(connection, source, grace, gaps.vouched_locations(connection, source, vouch))
        gaps.warn_of_unfollowed_links(connection, source)
    items = [row for row in found if row["keep_reason"] is None]
    report = {
        "count": len(items),
        "total_bytes": _total(items),
        "items": items,
        "kept": [row for row in found if row["keep_reason"]],
    }
    app.show_object(report, Table.of(items if app.format == "ids" else found, ("key", "kind", "bytes", "keep_reason")))
    if app.format == "table":
        app.note(f"{plural(len(items), 'item')} can go, {format_size(_total(items))}.")


for _subcommand in (orphan_attachments, orphan_subagents, orphan_residue):
    orphans.add_command(_subcommand)


@command()
def doctor(app: App) -> int:
    """Find faults in the home, each with its remedy.

    Exits with 1 if there are any.
    """
    with app.connection(EVERYTHING, warn=False) as connection:
        findings = diagnose(connection)
    if app.format != "table":
        app.show(Table.of(findings, ("source", "problem", "subject", "detail", "remedy")))
    elif not findings:
        app.write("No problems found.\n")
    else:
        for row in findings:
            app.write(
                one_line(line) + "\n"
                for line in (f"{row['problem']}: {row['subject']}", f"  {row['detail']}", f"  → {row['remedy']}")
            )
    return 1 if findings else 0

"""Commands that search the whole home without changing it: orphans and doctor."""

from collections import Counter
from typing import Any

import click

from ...render.terminal.findings import finding_lines
from ...render.terminal.formats import Table
from ...render.text import one_line
from ...render.words import N_, _, counted, listed
from ...service.cleanup import doctor as doctor_service
from ...service.cleanup import orphans as service
from ...units import format_size
from .. import options
from ..app import App
from ..options import command

_WHY_KEPT = {
    "recent": N_("{count:,} more unreferenced, kept within the grace period (--grace)."),
    "uploaded_file": N_("{count:,} more unreferenced, kept as uploaded files (--files)."),
}


@click.group(cls=options.Group)
def orphans() -> None:
    """Report what nothing refers to any more. `gc` collects it."""


def _totals(found: service.Orphans) -> dict[str, Any]:
    return {"count": len(found.items), "total_bytes": found.total_bytes, "items": found.items}


@command("attachments")
@options.grace
@options.files
@options.ignore_mentions
@options.one_source
@options.vouch
def orphan_attachments(app: App, **rule: Any) -> None:
    """List attachments whose digest occurs nowhere.

    Fails, and prints no count, if any file that could hold a reference cannot be searched.
    """
    found = service.orphan_attachments(app.context, **rule)
    as_object = _totals(found) | {"kept_by_text": found.kept_by_text, "unfollowed_links": found.unfollowed_links}
    app.show_object(as_object, Table.of(found.items, ("attachment_id", "bytes", "kind", "changed_at")))
    if app.format == "table":
        app.note(
            counted(
                "{count} orphan, {size}.",
                "{count} orphans, {size}.",
                len(found.items),
                size=format_size(found.total_bytes),
            )
        )
        for reason, why in _WHY_KEPT.items():
            if count := found.kept.get(reason):
                app.note(_(why, count=count))
        for holder, count in Counter(holder for row in found.kept_by_text for holder in row["holders"]).most_common(10):
            app.note(
                _(
                    "{count:,} kept only by text in {holder} (--ignore-mentions discounts it).",
                    count=count,
                    holder=one_line(holder),
                )
            )


@command("subagents")
@options.one_source
@options.vouch
def orphan_subagents(app: App, **rule: Any) -> None:
    """List subagents whose parent exists nowhere."""
    found = service.orphan_subagents(app.context, **rule)
    as_object = _totals(found) | {
        "total_sessions": sum(item["sessions"] for item in found.items),
        "missing_parents": found.missing_parents,
        "groups": found.projects,
    }
    order = {project["project_dir"]: at for at, project in enumerate(found.projects)}
    ordered = sorted(found.items, key=lambda item: order[item["project_dir"]])
    app.show_object(
        as_object, Table.of(ordered, ("session_key", "project_dir", "title", "sessions", "bytes", "parent_id"))
    )
    if app.format == "table":
        for project in found.projects:
            sessions = counted("{count} session", "{count} sessions", project["sessions"])
            app.note(
                _(
                    "{name}: {value}",
                    name=one_line(project["project_dir"]),
                    value=listed((sessions, format_size(project["bytes"]))),
                )
            )
        app.note(
            counted(
                "{count} orphaned group, {size}.",
                "{count} orphaned groups, {size}.",
                len(found.items),
                size=format_size(found.total_bytes),
            )
        )


@command("residue")
@options.grace
@options.one_source
@options.vouch
def orphan_residue(app: App, **rule: Any) -> None:
    """List what is left over from sessions that no longer exist.

    Caches, index ids, empty directories, temporary files, spill files and side chats. What cannot be proved
    to be residue is listed with the reason it is kept.
    """
    found = service.residue(app.context, **rule)
    rows = found.items if app.format == "ids" else sorted(found.items + found.kept, key=lambda row: row["key"])
    app.show_object(_totals(found) | {"kept": found.kept}, Table.of(rows, ("key", "kind", "bytes", "keep_reason")))
    if app.format == "table":
        app.note(
            counted(
                "{count} item can go, {size}.",
                "{count} items can go, {size}.",
                len(found.items),
                size=format_size(found.total_bytes),
            )
        )


for _subcommand in (orphan_attachments, orphan_subagents, orphan_residue):
    orphans.add_command(_subcommand)


@command()
def doctor(app: App) -> int:
    """Find faults in the home, each with its remedy.

    Exits with 1 if there are any.
    """
    findings = doctor_service.doctor(app.context)
    if app.format == "table":
        app.write(finding_lines(findings))
    else:
        app.show_rows(findings)
    return 1 if findings.rows else 0

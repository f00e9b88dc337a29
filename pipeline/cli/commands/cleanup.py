"""Commands that remove things, and bring them back: delete, prune, trash and gc."""

from typing import Any

import click

from ...render.words import _, counted
from ...service.browse.conversations import Filters
from ...service.cleanup import trash as trash_service
from ...service.cleanup.changes import requests
from ...service.cleanup.retention import AgeBy
from ...units import format_size
from .. import options
from ..app import App
from ..options import command, read_keys
from .changes import Consent, change, consent


def _disposal(backup: bool, permanent: bool, ignore_schedule: tuple[str, ...], **collecting: Any) -> requests.Disposal:
    return requests.Disposal(backup, permanent, requests.Collecting(**collecting), ignore_schedule)


permanent = click.option("--permanent", is_flag=True, help="Skip the trash. This cannot be undone.")
_attachment_options = {
    "grace": options.once(
        "--grace", type=options.AGE, default="24h", help="Keep attachments that changed more recently."
    ),
    "files": options.files,
    "linked_store": click.option(
        "--linked-store",
        is_flag=True,
        help="Collect attachments even if the store is a link, which other homes may share.",
    ),
    "vouch": options.vouch,
}
collecting = options.bundle("collecting", requests.Collecting, **_attachment_options)
disposal = options.bundle(
    "disposal",
    _disposal,
    backup=click.option("--backup", is_flag=True, help="First write a verified copy to deleted-sessions/."),
    permanent=permanent,
    **_attachment_options,
    ignore_schedule=click.option(
        "--ignore-schedule", metavar="KEY", multiple=True, help="Take this session despite a reminder in its log."
    ),
)


@command()
@options.keys
@disposal
@click.option("--release", is_flag=True, help="Have DSH close it first, if it is idle. This needs the plugin.")
@click.option("--when-closed", is_flag=True, help="If a host holds it, move it once that lets go.")
@click.option("--cancel", is_flag=True, help="Take such a waiting delete back.")
@consent
def delete(
    app: App,
    names: tuple[str, ...],
    disposal: requests.Disposal,
    release: bool,
    when_closed: bool,
    cancel: bool,
    consent: Consent,
) -> int:
    """Move sessions, with their subagents, to the trash.

    With -, whole keys are read from standard input, one per line. Pinned and busy groups are blocked.
    Attachments go only with --permanent, and only if nothing else uses them.
    """
    if cancel and (release or when_closed or disposal != requests.Disposal()):
        raise click.UsageError(_("--cancel takes only keys."))
    if cancel:
        return change(app, requests.CancelDelete(*read_keys(names)), consent)
    request = requests.Delete(*read_keys(names), disposal=disposal, when_closed=when_closed, release=release)
    return change(app, request, consent)


@command()
@options.retention_rule
@options.filters
@disposal
@consent
def prune(
    app: App,
    keep: int,
    older_than: float,
    age_by: AgeBy,
    filters: Filters,
    disposal: requests.Disposal,
    consent: Consent,
) -> int:
    """Move what `retention` lists to the trash."""
    return change(app, requests.Prune(keep, older_than, filters, disposal, age_by), consent)


@click.group(cls=options.Group)
def trash() -> None:
    """List, restore or purge deleted sessions."""


@command("list")
@click.option("--backups", is_flag=True, help="List the backups under deleted-sessions/ instead.")
@options.any_source
def list_trash(app: App, backups: bool, source: str | None) -> None:
    """List the trash, newest first."""
    shown = ("key", "session_ids", "bytes") if backups else ("session_key", "title", "trashed_at", "subagents", "bytes")
    found = trash_service.trash(app.context, backups=backups, source=source)
    app.show_rows(found, shown)
    for row in found.waiting:
        app.note(
            _(
                "{key} comes once the host closes it. `dshdb delete --cancel KEY` takes that back.",
                key=row["session_key"],
            )
        )
    for row in found.set_aside:
        if row["kind"] == "attachment":
            what = counted("{count} attachment", "{count} attachments", row["count"])
        else:
            what = counted("{count} residue item", "{count} residue items", row["count"])
        app.note(
            _(
                "Also set aside until `trash empty`: {what}, {size}. `dshdb undo` puts them back.",
                what=what,
                size=format_size(row["bytes"]),
            )
        )


@command()
@options.keys
@consent
def restore(app: App, names: tuple[str, ...], consent: Consent) -> int:
    """Bring sessions back from the trash or a backup.

    KEY is a trash key, a backup's key or directory, or a session id that names one of them.
    """
    return change(app, requests.Restore(*read_keys(names)), consent)


@command()
@options.keys
@collecting
@consent
def purge(app: App, names: tuple[str, ...], collecting: requests.Collecting, consent: Consent) -> int:
    """Remove trashed sessions for good.

    Their caches, index entries, spill files and the attachments that only they used go too.
    """
    return change(app, requests.Purge(*read_keys(names), collecting=collecting), consent)


@command()
@options.once("--older-than", type=options.AGE, help="Only what has been in the trash this long.")
@options.one_source
@collecting
@consent
def empty(app: App, older_than: float | None, source: str, collecting: requests.Collecting, consent: Consent) -> int:
    """Purge the trash, and whatever `gc` set aside."""
    return change(app, requests.EmptyTrash(older_than, source, collecting), consent)


@click.group(cls=options.Group)
def gc() -> None:
    """Collect what `orphans` reports."""


@command()
@collecting
@options.ignore_mentions
@permanent
@options.one_source
@consent
def attachments(
    app: App,
    collecting: requests.Collecting,
    ignore_mentions: tuple[str, ...],
    permanent: bool,
    source: str,
    consent: Consent,
) -> int:
    """Set orphaned attachments aside until `trash empty`."""
    return change(app, requests.CollectAttachments(collecting, ignore_mentions, permanent, source), consent)


@command()
@disposal
@options.one_source
@consent
def subagents(app: App, disposal: requests.Disposal, source: str, consent: Consent) -> int:
    """Move orphaned subagents to the trash."""
    return change(app, requests.CollectSubagents(disposal, source), consent)


@command()
@options.grace
@permanent
@options.one_source
@options.vouch
@consent
def residue(app: App, grace: float, permanent: bool, source: str, vouch: tuple[str, ...], consent: Consent) -> int:
    """Set residue aside until `trash empty`."""
    return change(app, requests.CollectResidue(grace, permanent, source, vouch), consent)


for _group, _subcommands in ((trash, (list_trash, restore, purge, empty)), (gc, (attachments, subagents, residue))):
    for _subcommand in _subcommands:
        _group.add_command(_subcommand)

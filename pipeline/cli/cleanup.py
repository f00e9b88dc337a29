"""Commands that remove things, and bring them back: delete, prune, trash and gc."""

import click

from ..catalog.filters import AgeBy, Filters
from ..catalog.query import require_source
from ..executor import requests
from ..executor.requests import Collecting, Disposal
from . import options
from .app import App
from .changes import Consent, change, consent
from .options import command, read_keys

_TRASH = """
    select session_key, session_id, title, workspace, trashed_at, subagents, bytes, source
    from session_groups where state = 'trashed'
"""
_BACKUPS = """
    select backup_key as key, list(session_id order by session_id) as session_ids, sum(bytes) as bytes, source
    from shelved_sessions where backup_key is not null group by source, backup_key
"""


def _collecting(_: App, grace: float, files: bool, linked_store: bool, vouch: tuple[str, ...]) -> Collecting:
    return Collecting(grace, files, linked_store, vouch)


def _disposal(
    _: App,
    backup: bool,
    permanent: bool,
    grace: float,
    files: bool,
    linked_store: bool,
    vouch: tuple[str, ...],
    ignore_schedule: tuple[str, ...],
) -> Disposal:
    return Disposal(backup, permanent, Collecting(grace, files, linked_store, vouch), ignore_schedule)


permanent = click.option("--permanent", is_flag=True, help="Skip the trash. This cannot be undone.")
_attachment_options = (
    click.option(
        "--grace",
        type=options.AGE,
        default="24h",
        show_default=True,
        help="Keep attachments that changed more recently.",
    ),
    options.files,
    click.option(
        "--linked-store",
        is_flag=True,
        help="Collect attachments even if the store is a link, which other homes may share.",
    ),
    options.vouch,
)
collecting = options.bundle("collecting", _collecting, *_attachment_options)
disposal = options.bundle(
    "disposal",
    _disposal,
    click.option("--backup", is_flag=True, help="First write a verified copy to deleted-sessions/."),
    permanent,
    *_attachment_options,
    click.option(
        "--ignore-schedule", metavar="KEY", multiple=True, help="Take this session despite a reminder in its log."
    ),
)


@command()
@options.keys
@disposal
@consent
def delete(app: App, names: tuple[str, ...], disposal: Disposal, consent: Consent) -> int:
    """Move sessions, with their subagents, to the trash.

    With -, whole keys are read from standard input, one per line. Pinned and busy groups are blocked.
    Attachments go only with --permanent, and only if nothing else uses them.
    """
    return change(app, requests.Delete(*read_keys(names), disposal=disposal), consent)


@command()
@options.retention_rule
@options.filters
@disposal
@consent
def prune(
    app: App, keep: int, older_than: float, age_by: AgeBy, filters: Filters, disposal: Disposal, consent: Consent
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
    listed, order = (_BACKUPS, "key desc") if backups else (_TRASH, "trashed_at desc, session_key")
    shown = ("key", "session_ids", "bytes") if backups else ("session_key", "title", "trashed_at", "subagents", "bytes")
    with app.connection(warn=False) as connection:
        require_source(connection, source)
        app.show_query(
            connection,
            f"from ({listed}) where $source is null or source = $source order by {order}",
            shown,
            source=source,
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
def purge(app: App, names: tuple[str, ...], collecting: Collecting, consent: Consent) -> int:
    """Remove trashed sessions for good.

    Their caches, index entries, spill files and the attachments that only they used go too.
    """
    return change(app, requests.Purge(*read_keys(names), collecting=collecting), consent)


@command()
@click.option("--older-than", type=options.AGE, help="Only what has been in the trash this long.")
@options.one_source
@collecting
@consent
def empty(app: App, older_than: float | None, source: str, collecting: Collecting, consent: Consent) -> int:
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
    app: App, collecting: Collecting, ignore_mentions: tuple[str, ...], permanent: bool, source: str, consent: Consent
) -> int:
    """Set orphaned attachments aside until `trash empty`."""
    return change(app, requests.CollectAttachments(collecting, ignore_mentions, permanent, source), consent)


@command()
@disposal
@options.one_source
@consent
def subagents(app: App, disposal: Disposal, source: str, consent: Consent) -> int:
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

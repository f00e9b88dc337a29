"""Answers that people read better as lines of text than as a table."""

from collections import Counter
from collections.abc import Iterator

from ...service.homes.syncing import Status, Synced
from ...service.results import Row
from ...units import format_size
from ..text import one_line, padded
from ..words import N_, _, counted, listed, told
from .labels import label


def _incomplete(log: Row) -> str:
    status, error = label("log_status", log["log_status"]), told(log["log_error_notice"])
    return one_line(_("{path}: {status}: {error}", path=log["path"], status=status, error=error))


def sync_lines(synced: Synced) -> Iterator[str]:
    sessions = counted("{count} session", "{count} sessions", synced.counts.sessions)
    yield (
        _("{sessions} in the catalog, {size} of logs.", sessions=sessions, size=format_size(synced.counts.bytes)) + "\n"
    )
    yield from (f"{_incomplete(log)}\n" for log in synced.incomplete[:20])


def status_lines(status: Status) -> Iterator[str]:
    return (f"{padded(heading, 13)}{value}\n" for heading, value in _status_facts(status))


def _status_facts(status: Status) -> Iterator[tuple[str, str]]:
    limits, counts = status.limits, status.counts
    sizes = ((limits.compressed, N_("{size} compressed")), (limits.text, N_("{size} of text")))
    in_force = [_(text, size=format_size(size)) for size, text in sizes if size is not None]
    in_force += [_("{count:,} frames", count=limits.frames)] if limits.frames else []
    sessions = _(
        "{present:,} present, {trashed:,} trashed, {missing:,} missing",
        present=counts.sessions,
        trashed=counts.trashed,
        missing=counts.missing,
    )
    yield _("Home"), str(status.home)
    yield _("Catalog"), _("{items} ({size})", items=status.db, size=format_size(status.db_bytes))
    yield _("Text"), _("loaded") if status.has_text else _("not loaded; the first command that needs it loads it")
    yield _("Limits"), listed(in_force) or _("none")
    yield _("Sessions"), _("{items} ({size})", items=sessions, size=format_size(counts.bytes))
    yield (
        _("Attachments"),
        _("{items} ({size})", items=format(status.attachments, ","), size=format_size(status.attachment_bytes)),
    )
    for source in status.sources:
        if source["source"] != "local":
            remark = "" if source["is_reachable"] else _(" (unreachable)")
            yield _("Source"), _("{name}: {value}", name=source["source"], value=source["home"]) + remark
        if source["pending_edits"]:
            edits = counted(
                "{count} index edit in {source}; run `dshdb recover` once the host stops",
                "{count} index edits in {source}; run `dshdb recover` once the host stops",
                source["pending_edits"],
                source=source["source"],
            )
            yield _("Pending"), edits
    for log in status.torn:
        yield _("Torn"), _("{path}: live or crashed; all whole events were read", path=one_line(log["path"]))
    for log in status.incomplete:
        yield _("Incomplete"), _incomplete(log)


def schema_lines(objects: list[Row]) -> Iterator[str]:
    for item in objects:
        yield (
            one_line(f"{item['signature']} ({label('schema', item['kind'])})")
            + f"\n  {one_line(item['comment'] or '')}\n"
        )
        for column in item["columns"]:
            name, kind, comment = (one_line(column[field] or "") for field in ("name", "type", "comment"))
            yield f"    {name:<25} {kind:<12} {comment}\n"
        yield "\n"


def kept_line(verdicts: list[Row]) -> str:
    """How many conversations are kept for each reason."""
    reasons = Counter(label("keep_reason", row["keep_reason"]) for row in verdicts if row["keep_reason"])
    kept = listed(_("{count} {reason}", count=count, reason=reason) for reason, count in reasons.items())
    return _("Kept: {reasons}.", reasons=kept or _("none"))

"""Answers that people read better as lines of text than as a table."""

from collections.abc import Iterator

from ...service.homes.syncing import Status, Synced
from ...service.results import Row
from ...units import format_size, plural
from ..text import one_line


def _incomplete(log: Row) -> str:
    return f"{one_line(log['path'])}: {log['log_status']}: {one_line(log['log_error'])}\n"


def sync_lines(synced: Synced) -> Iterator[str]:
    yield f"{plural(synced.counts.sessions, 'session')} in the catalog, {format_size(synced.counts.bytes)} of logs.\n"
    yield from map(_incomplete, synced.incomplete[:20])


def status_lines(status: Status) -> Iterator[str]:
    limits, counts = status.limits, status.counts
    sizes = ((limits.compressed, "compressed"), (limits.text, "of text"))
    in_force = [f"{format_size(size)} {name}" for size, name in sizes if size is not None]
    in_force += [f"{limits.frames:,} frames"] if limits.frames else []
    sessions = f"{counts.sessions:,} present, {counts.trashed:,} trashed, {counts.missing:,} missing"
    yield f"Home         {status.home}\n"
    yield f"Catalog      {status.db} ({format_size(status.db_bytes)})\n"
    yield f"Limits       {', '.join(in_force) or 'none'}\n"
    yield f"Sessions     {sessions} ({format_size(counts.bytes)})\n"
    yield f"Attachments  {status.attachments:,} ({format_size(status.attachment_bytes)})\n"
    for source in status.sources:
        if source["source"] != "local":
            remark = "" if source["is_reachable"] else " (unreachable)"
            yield f"Source       {source['source']}: {source['home']}{remark}\n"
        if source["pending_edits"]:
            edits = plural(source["pending_edits"], "index edit")
            yield f"Pending      {edits} in {source['source']}; run `dshdb recover` once the host stops\n"
    for log in status.torn:
        yield f"Torn         {one_line(log['path'])}: live or crashed; all whole events were read\n"
    for log in status.incomplete:
        yield f"Incomplete   {_incomplete(log)}"


def schema_lines(objects: list[Row]) -> Iterator[str]:
    for item in objects:
        yield one_line(f"{item['signature']} ({item['kind']})") + f"\n  {one_line(item['comment'] or '')}\n"
        for column in item["columns"]:
            name, kind, comment = (one_line(column[field] or "") for field in ("name", "type", "comment"))
            yield f"    {name:<25} {kind:<12} {comment}\n"
        yield "\n"


def finding_lines(findings: list[Row]) -> Iterator[str]:
    if not findings:
        yield "No problems found.\n"
    for row in findings:
        for line in (f"{row['problem']}: {row['subject']}", f"  {row['detail']}", f"  → {row['remedy']}"):
            yield one_line(line) + "\n"

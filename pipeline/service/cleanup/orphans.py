"""Reporting what nothing refers to any more. Each report is refused if part of the home could not be searched."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from ...catalog import gaps
from ...catalog.query import rows, strings
from ...notices import notice
from ...scan.scope import EVERYTHING
from ...units import DAY
from ..context import Call, require_seconds, service
from ..results import Answer, Row, total_bytes

_RULE = f"grace_hours := $hours, files := $files, ignore_mentions := {strings('ignored')}, {gaps.VOUCHED}"
_ORPHANS = f"from orphan_attachments({_RULE}, in_source := $source)"
_VERDICTS = f"from attachment_verdicts({_RULE}) where source = $source and not is_set_aside order by all"
_SUBAGENTS = f"from orphan_subagents(in_source := $source, {gaps.VOUCHED})"
_CONVERSATIONS = """
    select session_key from _parentless_subagents join sessions using (session_key)
    where is_conversation and source = $source
"""


class Orphans(Answer):
    items: list[Row]

    @property
    def total_bytes(self) -> int:
        return total_bytes(self.items)


class OrphanAttachments(Orphans):
    kept_by_text: list[Row]  # attachments that no message uses, each with the `holders` whose text mentions it
    kept: dict[str, int]  # how many stay, by reason
    unfollowed_links: list[Row]


class OrphanSubagents(Orphans):
    projects: list[Row]  # their sessions and bytes in each project directory, the largest first
    missing_parents: int


class Residue(Orphans):
    kept: list[Row]  # what cannot be proved to be residue, each with its `keep_reason`


@service
def orphan_attachments(
    call: Call,
    *,
    grace: float = DAY,
    files: bool = False,
    ignore_mentions: Sequence[str] = (),
    source: str = "local",
    vouch: Sequence[str] = (),
) -> OrphanAttachments:
    """Attachments whose digest occurs nowhere."""
    require_seconds(grace=grace)
    with call.reading(EVERYTHING, warn=False, for_decisions=True) as connection:
        vouched = gaps.vouched_locations(connection, source, vouch)
        gaps.require_every_mention(connection, source, vouched)
        links = gaps.warn_of_unfollowed_links(connection, source, call.job)
        ignored = gaps.resolve_holders(connection, source, ignore_mentions)
        rule = {"hours": grace / 3600, "files": files, "ignored": ignored, "vouched": vouched, "source": source}
        items, verdicts = rows(connection, _ORPHANS, **rule), rows(connection, _VERDICTS, **rule)
    by_text = [
        {name: row[name] for name in ("attachment_id", "bytes", "holders")}
        for row in verdicts
        if row["keep_reason"] == "mentioned"
    ]
    return OrphanAttachments(
        items, by_text, Counter(row["keep_reason"] for row in verdicts if row["keep_reason"]), links
    )


@service
def orphan_subagents(call: Call, *, source: str = "local", vouch: Sequence[str] = ()) -> OrphanSubagents:
    """Subagents whose parent exists nowhere."""
    with call.reading(EVERYTHING, for_decisions=True) as connection:
        vouched = gaps.vouched_locations(connection, source, vouch)
        gaps.require_every_session(connection, source, vouched)
        gaps.warn_of_unfollowed_links(connection, source, call.job)
        items = rows(connection, _SUBAGENTS, source=source, vouched=vouched)
        if kept := len(rows(connection, _CONVERSATIONS, source=source)):
            call.job.remark(notice("collect.subagents_kept", count=kept))
    by_project = defaultdict(list)
    for item in items:
        by_project[item["project_dir"]].append(item)
    projects = [
        {"project_dir": name, "sessions": sum(item["sessions"] for item in members), "bytes": total_bytes(members)}
        for name, members in by_project.items()
    ]
    projects.sort(key=lambda project: -project["bytes"])
    return OrphanSubagents(items, projects, len({item["parent_id"] for item in items}))


@service
def residue(call: Call, *, grace: float = DAY, source: str = "local", vouch: Sequence[str] = ()) -> Residue:
    """What is left over from sessions that no longer exist."""
    from ...catalog.residue import find_residue

    require_seconds(grace=grace)
    with call.reading(EVERYTHING, for_decisions=True) as connection:
        found = find_residue(connection, source, grace, gaps.vouched_locations(connection, source, vouch))
        gaps.warn_of_unfollowed_links(connection, source, call.job)
    return Residue([row for row in found if not row["keep_reason"]], [row for row in found if row["keep_reason"]])

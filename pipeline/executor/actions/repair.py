"""Rewrites the logs that the host refuses, so that their conversations open again."""

import functools
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import BinaryIO, cast

from duckdb import DuckDBPyConnection

from ...catalog.query import Names, Row, column, rows
from ...dsh import disk, layout, paths
from ...dsh.folder import change_token
from ...dsh.log.checks import check_log
from ...dsh.log.limits import MIB
from ...dsh.log.repairs import CannotRepair, Report, Rewriting, verify
from ...errors import describe
from ...journal import places
from ...notices import Notice, NoticeError, notice
from ...scan.scope import WHOLE_LOGS
from ..plans import Blocked
from ..requests import Repair
from ..steps.action import Action, always
from ..steps.batch import HomeBatch, Proposal
from ..steps.groups import Sessions, already_done, blocked
from ..steps.rewriting import GIVE_BACK, check_can_replace, replace_log

_DAMAGED = """
    select session_key from _logs_to_repair() join sessions using (session_key) join sources using (source)
    where is_writable
    order by sessions.root_key in (select session_key from sessions where kind = 'subagent'), sessions.root_key,
        session_key <> sessions.root_key, session_key
"""
_IMAGES = "select distinct session_key, attachment_id from attachment_refs where kind = 'image'"


def _propose(connection: DuckDBPyConnection, request: Repair) -> list[Proposal]:
    """A key covers its subagents. Each log is an item of its own, and a sound one is mentioned only if it was named."""
    sessions = Sessions(connection)
    homes = {row["source"]: Path(row["home"]) for row in rows(connection, "from sources")}
    named, failures = sessions.resolve(request, Names(connection, ["present"]))
    chosen = [member for key in named for member in sessions.group(key)]
    if request.every:
        chosen += [sessions.by_key[key] for key in column(connection, _DAMAGED)]
    images = defaultdict(list)
    for key, attachment_id in connection.execute(_IMAGES).fetchall():
        images[key].append(attachment_id)
    proposals: dict[str, Proposal] = {}
    for key, session in {row["session_key"]: row for row in chosen if row["state"] == "present"}.items():
        if proposal := _proposal(sessions, session, homes[session["source"]], images[key]):
            proposals[key] = proposal
    for key in named:
        if not any(member["session_key"] in proposals for member in sessions.group(key)):
            proposals[key] = already_done(sessions.item_without_files(key), notice("repair.sound"))
    if request.every:
        proposals = {key: each for key, each in proposals.items() if each.item.outcome != "already_done"}
    return failures + list(proposals.values())


def _proposal(sessions: Sessions, session: Row, home: Path, images: list[str]) -> Proposal | None:
    item, folder = sessions.item(session["session_key"], [session]), paths.on_disk(home, session["path"])
    if session["log_status"] == "unsupported":
        return already_done(item, notice("repair.newer_host"))
    try:
        if (name := layout.newest_log(disk.names_in(folder))) is None:
            return already_done(item, notice("repair.no_log"))
        missing = frozenset(image for image in images if _is_missing(home, image))
        outcome = _rehearse(folder / name, change_token((folder / name).stat()), missing)
    except OSError as error:
        return blocked(item, describe(error))
    except NoticeError as error:
        return blocked(item, error.notice)
    if isinstance(outcome, Report):
        perform = partial(_repair, session, missing, outcome)
        return Proposal(item.saying(outcome.summary()), perform, partial(_check, session, outcome))
    return None if outcome is None else already_done(item, outcome)


def _is_missing(home: Path, attachment_id: str) -> bool:
    """Not if `recover` can put it back, nor if the store is behind a link, whose disk may only be unplugged."""
    digest = attachment_id.removeprefix("sha256:")
    if not layout.DIGEST.fullmatch(digest):
        return False
    stored = paths.on_disk(home, layout.object_path("objects", digest))
    if disk.exists(stored) or disk.exists(paths.on_disk(home, places.aside_path("objects", digest))):
        return False
    return stored.parents[1].is_dir() or not layout.is_store_linked(home)


@functools.lru_cache(maxsize=4096)
def _rehearse(log: Path, _change_token: str, missing_images: frozenset[str]) -> Report | Notice | None:
    """What a repair would change, or why the log is none of its business; None for a sound one.

    The whole repair is tried outside the home, so that a plan promises only what works. A plan is proposed again
    when it is shown and when it is applied, hence the cache.
    """
    is_zstd = layout.is_zstd(log.name)
    with disk.open_to_read(log) as file, tempfile.SpooledTemporaryFile(8 * MIB) as result:
        faults = check_log(file, is_zstd)
        if any(fault.kind == "newer_host" for fault in faults):
            return notice("repair.newer_host")
        if not faults and not missing_images:
            return None
        rewriting = Rewriting(file, is_zstd, missing_images)
        for chunk in rewriting.content():
            result.write(chunk)
        verify(file, cast(BinaryIO, result), is_zstd)
    if any(fault.kind == "shared_header_frame" for fault in faults):
        rewriting.report.changes["header_frame"] = 1
    if faults and not rewriting.report.changes:
        rewriting.report.changes["rewrite"] = 1
    return rewriting.report if rewriting.report.changes else None


def _check_cache_can_follow(session: Row, report: Report, batch: HomeBatch) -> None:
    """A running host keeps its cache of a session in memory, and would go on trusting the old numbers."""
    if report.renumbers and disk.exists(batch.home / layout.CACHES / f"{layout.escape_id(session['session_id'])}.json"):
        batch.guards.check_no_host(notice("repair.needs_stopped_host"))


def _check(session: Row, report: Report, batch: HomeBatch) -> None:
    check_can_replace(session, batch)
    _check_cache_can_follow(session, report, batch)


def _repair(session: Row, missing_images: frozenset[str], report: Report, batch: HomeBatch) -> None:
    def content(log: Path) -> Iterator[bytes]:
        with disk.open_to_read(log) as file:
            yield from Rewriting(file, layout.is_zstd(log.name), missing_images).content()

    def read_back(log: Path, new: Path) -> None:
        with disk.open_to_read(log) as original, disk.open_to_read(new) as result:
            verify(original, result, layout.is_zstd(log.name))

    _check(session, report, batch)
    try:
        replace_log(batch, "repair", session, content, read_back)
    except CannotRepair as error:
        raise Blocked(error.notice) from None


ACTION = Action(
    request=Repair,
    title=lambda _, items: notice("repair.title", count=len(items)),
    scope=always(WHOLE_LOGS),
    propose=_propose,
    effect=always("reversible"),
    reverses={"repair": GIVE_BACK},
    checks_logs=lambda request: request.every,
    warns_of_faults=False,
)

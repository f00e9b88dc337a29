"""Takes objects out of the store: set aside, rescan, put back what is wanted after all, then unlink."""

import sys
import time
from collections import defaultdict

from duckdb import DuckDBPyConnection

from ..catalog.gaps import VOUCHED
from ..catalog.query import Row, rows, strings
from ..dsh import disk, layout
from ..dsh.journal import Move
from ..errors import describe
from ..scan.scope import EVERYTHING, LOGS
from ..units import DAY
from .operations import new_op
from .plans import Blocked, Result
from .requests import Collecting
from .workbench import Workbench

_RESCANS = 6
_ORPHANS = f"""
    select attachment_id, kind, bytes, epoch_ms(changed_at) as changed_ms
    from orphan_attachments(
        grace_hours := $hours, files := $files, ignore_mentions := {strings("ignored")}, in_source := $source,
        {VOUCHED}
    )
"""
_ASIDE = f"""
    select attachment_id, kind, bytes, epoch_ms(changed_at) as changed_ms, keep_reason
    from attachment_verdicts({VOUCHED}) where is_set_aside and source = $source
"""


_FILES_SEEN = "select sum(hash(source, path, token)) from _files"


def by_id(objects: list[Row]) -> dict[str, list[Row]]:
    """One digest can be both an image and a file."""
    grouped = defaultdict(list)
    for row in objects:
        grouped[row["attachment_id"]].append(row)
    return grouped


def orphans(
    connection: DuckDBPyConnection, source: str, collecting: Collecting, ignored: list[str], vouched: list[str]
) -> dict[str, list[Row]]:
    options = {"hours": collecting.grace / 3600, "files": collecting.files, "ignored": ignored, "source": source}
    return by_id(rows(connection, _ORPHANS, vouched=vouched, **options))


def _places(objects: list[Row]) -> list[tuple[str, str]]:
    """Each path of these objects in the store, with its counterpart once set aside."""
    digest = objects[0]["attachment_id"].removeprefix("sha256:")
    if not layout.DIGEST.fullmatch(digest):
        raise Blocked("that is not an attachment id")
    folders = [folder for row in objects for folder in layout.OBJECT_FOLDERS[row["kind"]]]
    return [(layout.object_path(folder, digest), layout.aside_path(folder, digest)) for folder in folders]


def check_collectable(objects: list[Row], collecting: Collecting, work: Workbench) -> list[tuple[str, str]]:
    """Returns the paths of the objects that are still in the store, each with its counterpart once set aside."""
    if layout.is_store_linked(work.home) and not collecting.linked_store:
        raise Blocked(
            "the store is behind a link and may be shared with another home; --linked-store collects from it anyway"
        )
    if any(row["kind"] == "file" for row in objects):
        work.guards.check_no_host("an uploaded file, which it may be about to send, is collected")
    if sys.platform == "win32":
        work.guards.check_no_host("on Windows, where attaching again leaves no trace, images are collected")
    places = [(stored, aside) for stored, aside in _places(objects) if disk.exists(work.home / stored)]
    for stored, _ in places:
        path = work.home / stored
        statuses = [status for _, status in disk.files_below(str(path))] if path.is_dir() else [path.lstat()]
        if disk.is_link(path) or disk.is_link(path.parent):
            raise Blocked(f"{path} is behind a link")
        if any(
            max(s.st_mtime_ns, s.st_ctime_ns) // 1_000_000 > max(row["changed_ms"] for row in objects) for s in statuses
        ):
            raise Blocked("it was attached again since the plan was made")
    return places


def set_aside(work: Workbench, objects: list[Row], collecting: Collecting, ignored: list[str]) -> None:
    places = check_collectable(objects, collecting, work)
    op, key = new_op(), objects[0]["attachment_id"]
    older = work.mover.doomed(op, [aside for _, aside in places if disk.exists(work.home / aside)])
    moves = older + [Move(stored, aside) for stored, aside in places]
    work.operations.perform(
        op, "set-aside", key, bytes=sum(row["bytes"] for row in objects), moves=moves, ignored_holders=ignored
    )
    work.newly_aside.add(key)


def _put_back(work: Workbench, objects: list[Row]) -> None:
    moves, duplicates = [], []
    for stored, aside in _places(objects):
        if not disk.exists(work.home / aside):
            continue
        if not disk.exists(work.home / stored):
            moves.append(Move(aside, stored))
            continue
        if (work.home / aside).is_dir():  # uploaded again, perhaps under another name
            names = set(disk.names_in(work.home / aside)) - set(disk.names_in(work.home / stored))
            moves += [Move(f"{aside}/{name}", f"{stored}/{name}") for name in sorted(names)]
        duplicates.append(aside)
    op = new_op()
    work.operations.perform(
        op, "put-back", objects[0]["attachment_id"], moves=moves + work.mover.doomed(op, duplicates)
    )


def _unlink(work: Workbench, objects: list[Row]) -> None:
    op = new_op()
    moves = work.mover.doomed(op, [aside for _, aside in _places(objects) if disk.exists(work.home / aside)])
    work.operations.perform(
        op, "unlink", objects[0]["attachment_id"], bytes=sum(row["bytes"] for row in objects), moves=moves
    )


def _rescan(work: Workbench, until_still: bool) -> tuple[dict[str, list[Row]], bool]:
    """The verdicts on what is set aside, and whether a whole pass saw nothing change."""
    previous = None
    for _ in range(_RESCANS if until_still else 1):
        with work.catalog.open(EVERYTHING if until_still else LOGS, for_decisions=True) as connection:
            verdicts = by_id(rows(connection, _ASIDE, source=work.source, vouched=work.vouched))
            seen = connection.execute(_FILES_SEEN).fetchall()
        if seen == previous:
            return verdicts, True
        previous = seen
    return verdicts, False


def settle(work: Workbench) -> list[Result]:
    """Returns a result for each object that did not simply end up as asked."""
    folders = (work.home / layout.ASIDE / folder for folders in layout.OBJECT_FOLDERS.values() for folder in folders)
    if not any(disk.names_in(folder) for folder in folders):
        return []
    verdicts, is_still = _rescan(work, until_still=bool(work.newly_aside or work.to_unlink))
    work.guards.look_around(afresh=True)
    results = []
    for key, objects in verdicts.items():
        try:
            if result := _settle_one(work, key, objects, is_still):
                results.append(result)
        except (OSError, Blocked, disk.Unknown) as error:
            results.append(Result(key, "failed", describe(error) if isinstance(error, OSError) else str(error)))
            work.operations.recover()
    return results


def _settle_one(work: Workbench, key: str, objects: list[Row], is_still: bool) -> Result | None:
    reasons, is_new = {row["keep_reason"] for row in objects} - {None}, key in work.newly_aside
    size = sum(row["bytes"] for row in objects)
    if reasons - {"scan_incomplete"} or (reasons and is_new):
        _put_back(work, objects)
        why = "the rescan was incomplete" if reasons == {"scan_incomplete"} else "something refers to it again"
        return Result(key, "blocked" if is_new or key in work.to_unlink else "done", f"put back: {why}")
    if key not in work.to_unlink:
        return Result(key, "done", "set aside until `trash empty`", size) if is_new else None
    # A host can hold a reference in memory alone, but not for a whole day without writing it.
    is_fresh = time.time() - max(row["changed_ms"] for row in objects) / 1000 < DAY
    if reasons:
        why = "some files could not be searched; see `dshdb orphans attachments`"
    elif work.guards.host and (is_fresh or any(row["kind"] == "file" for row in objects)):
        why = f"a host is running ({work.guards.host})"
    elif not is_still:
        why = "the logs kept changing during the rescan"
    else:
        _unlink(work, objects)
        return Result(key, "done", None, size)
    return Result(
        key, "done" if is_new else "blocked", f"set aside until a later `trash empty`: {why}", size if is_new else 0
    )

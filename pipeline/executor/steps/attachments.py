"""Takes objects out of the store: set aside, rescan, put back what is wanted after all, then unlink."""

import sys
import time
from collections import defaultdict

from duckdb import DuckDBPyConnection

from ...catalog.gaps import VOUCHED
from ...catalog.query import Row, rows, strings
from ...dsh import disk, layout
from ...journal import places
from ...journal.records import Move
from ...notices import notice
from ...scan.scope import EVERYTHING, LOGS
from ...units import DAY
from ..disk.operations import new_op
from ..plans import Blocked, Result, cause
from ..requests import Collecting
from .batch import HomeBatch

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
        raise Blocked(notice("collect.bad_id"))
    folders = [folder for row in objects for folder in layout.OBJECT_FOLDERS[row["kind"]]]
    return [(layout.object_path(folder, digest), places.aside_path(folder, digest)) for folder in folders]


def check_collectable(objects: list[Row], collecting: Collecting, batch: HomeBatch) -> list[tuple[str, str]]:
    """Returns the paths of the objects that are still in the store, each with its counterpart once set aside."""
    if layout.is_store_linked(batch.home) and not collecting.linked_store:
        raise Blocked(notice("collect.linked_store"))
    if any(row["kind"] == "file" for row in objects):
        batch.guards.check_no_host(notice("collect.uploads"))
    if sys.platform == "win32":
        batch.guards.check_no_host(notice("collect.windows_images"))
    pairs = [(stored, aside) for stored, aside in _places(objects) if disk.exists(batch.home / stored)]
    for stored, _ in pairs:
        path = batch.home / stored
        statuses = [status for _, status in disk.files_below(str(path))] if path.is_dir() else [path.lstat()]
        if disk.is_link(path) or disk.is_link(path.parent):
            raise Blocked(notice("guard.behind_link", path=path))
        if any(
            max(s.st_mtime_ns, s.st_ctime_ns) // 1_000_000 > max(row["changed_ms"] for row in objects) for s in statuses
        ):
            raise Blocked(notice("collect.attached_again"))
    return pairs


def set_aside(batch: HomeBatch, objects: list[Row], collecting: Collecting, ignored: list[str]) -> None:
    pairs = check_collectable(objects, collecting, batch)
    op, key = new_op(), objects[0]["attachment_id"]
    older = batch.mover.doomed(op, [aside for _, aside in pairs if disk.exists(batch.home / aside)])
    moves = older + [Move(stored, aside) for stored, aside in pairs]
    batch.operations.perform(
        op, "set-aside", key, bytes=sum(row["bytes"] for row in objects), moves=moves, ignored_holders=ignored
    )
    batch.newly_aside.add(key)


def put_back(batch: HomeBatch, objects: list[Row]) -> None:
    moves, duplicates = [], []
    for stored, aside in _places(objects):
        if not disk.exists(batch.home / aside):
            continue
        if not disk.exists(batch.home / stored):
            moves.append(Move(aside, stored))
            continue
        if (batch.home / aside).is_dir():  # uploaded again, perhaps under another name
            names = set(disk.names_in(batch.home / aside)) - set(disk.names_in(batch.home / stored))
            moves += [Move(f"{aside}/{name}", f"{stored}/{name}") for name in sorted(names)]
        duplicates.append(aside)
    op = new_op()
    batch.operations.perform(
        op, "put-back", objects[0]["attachment_id"], moves=moves + batch.mover.doomed(op, duplicates)
    )


def _unlink(batch: HomeBatch, objects: list[Row]) -> None:
    op = new_op()
    moves = batch.mover.doomed(op, [aside for _, aside in _places(objects) if disk.exists(batch.home / aside)])
    batch.operations.perform(
        op, "unlink", objects[0]["attachment_id"], bytes=sum(row["bytes"] for row in objects), moves=moves
    )


def _rescan(batch: HomeBatch, until_still: bool) -> tuple[dict[str, list[Row]], bool]:
    """The verdicts on what is set aside, and whether a whole pass saw nothing change."""
    previous = None
    for _ in range(_RESCANS if until_still else 1):
        with batch.catalog.read("verified", EVERYTHING if until_still else LOGS) as connection:
            verdicts = by_id(rows(connection, _ASIDE, source=batch.source, vouched=batch.vouched))
            seen = connection.execute(_FILES_SEEN).fetchall()
        if seen == previous:
            return verdicts, True
        previous = seen
    return verdicts, False


def finish_collecting(batch: HomeBatch) -> list[Result]:
    """Returns a result for each object that did not simply end up as asked."""
    folders = (batch.home / places.ASIDE / folder for folders in layout.OBJECT_FOLDERS.values() for folder in folders)
    if not any(disk.names_in(folder) for folder in folders):
        return []
    verdicts, is_still = _rescan(batch, until_still=bool(batch.newly_aside or batch.to_unlink))
    batch.guards.refresh(afresh=True)
    results = []
    for key, objects in verdicts.items():
        try:
            if result := _unlink_keep_or_put_back(batch, key, objects, is_still):
                results.append(result)
        except (OSError, Blocked, disk.Unknown) as error:
            results.append(Result.of(key, "failed", cause(error)))
            batch.operations.recover()
    return results


def _unlink_keep_or_put_back(batch: HomeBatch, key: str, objects: list[Row], is_still: bool) -> Result | None:
    reasons, is_new = {row["keep_reason"] for row in objects} - {None}, key in batch.newly_aside
    size = sum(row["bytes"] for row in objects)
    if reasons - {"scan_incomplete"} or (reasons and is_new):
        put_back(batch, objects)
        why = notice("collect.back_unsearched" if reasons == {"scan_incomplete"} else "collect.back_referenced")
        return Result.of(key, "blocked" if is_new or key in batch.to_unlink else "done", why)
    if key not in batch.to_unlink:
        return Result.of(key, "done", notice("collect.set_aside"), size) if is_new else None
    # A host can hold a reference in memory alone, but not for a whole day without writing it.
    is_fresh = time.time() - max(row["changed_ms"] for row in objects) / 1000 < DAY
    if reasons:
        why = notice("collect.unsearched")
    elif batch.guards.host and (is_fresh or any(row["kind"] == "file" for row in objects)):
        why = notice("collect.host_running", sign=batch.guards.host)
    elif not is_still:
        why = notice("collect.logs_changing")
    else:
        _unlink(batch, objects)
        return Result.of(key, "done", None, size)
    return Result.of(
        key, "done" if is_new else "blocked", notice("collect.set_aside_longer", why=why), size if is_new else 0
    )

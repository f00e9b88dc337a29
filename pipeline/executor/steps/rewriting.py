"""Replaces a session's log with another, keeps the original, and gives it back on `undo`."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path

from ...catalog.query import Row
from ...dsh import disk, layout, paths
from ...dsh.folder import Folder, file_hash
from ...journal import places
from ...journal.records import Intent, Rewrite
from ...notices import notice
from ..disk import fs
from ..disk.copies import file_chunks
from ..disk.operations import new_op
from ..guards.checks import check_unlocked, locked
from ..plans import BadWrite, Blocked
from .action import Reverse, always
from .batch import HomeBatch, Proposal
from .groups import blocked
from .undoing import Undoing


def check_can_replace(session: Row, batch: HomeBatch) -> None:
    """For a dry run."""
    path = batch.guards.listing.locate(session["session_id"])
    check_unlocked([path])
    _check_idle(batch, session, path)


def replace_log(
    batch: HomeBatch,
    action: str,
    session: Row,
    content: Callable[[Path], Iterable[bytes]],
    verify: Callable[[Path, Path], None],
    mtime_ns: int | None = None,
) -> None:
    """`content(log)` gives the new bytes. `verify(log, new)` reads them back, and raises if they will not do.

    The log keeps its file time unless it is given another, since a rewrite does not make a conversation new.
    """
    session_id, op = session["session_id"], new_op()
    path = batch.guards.listing.locate(session_id)
    with locked([path]):
        folder = _check_idle(batch, session, path)
        assert folder.log
        log, new = path / folder.log, batch.home / batch.mover.scratch(op)
        old_mtime_ns = folder.files[folder.log].st_mtime_ns
        if disk.is_link(log):
            raise Blocked(notice("guard.is_link", path=log))
        try:
            fs.write_new(new, content(log), mtime_ns or old_mtime_ns)
            fs.sync_directory(new.parent)
            verify(log, new)
            rewrite = Rewrite(session_id, folder.log, file_hash(log), file_hash(new))

            def swap() -> None:
                original = batch.home / places.original_path(session_id, op)
                fs.write_new(original, file_chunks(log), old_mtime_ns)
                fs.sync_directory(original.parent)
                _check_idle(batch, session, path)  # an old host appends without the lock
                if file_hash(original) != rewrite.before:
                    raise BadWrite(notice("change.bad_copy", path=log))
                fs.replace(new, log)

            batch.operations.perform(op, action, session["session_key"], swap, rewrites=[rewrite])
        finally:
            if op not in batch.journal.state.unfinished:  # else recovery tells by it that the log is still the old one
                fs.remove(new)


def _check_idle(batch: HomeBatch, session: Row, path: Path) -> Folder:
    """A schedule that is noted in the log stays in it, and so is no obstacle."""
    return batch.guards.check_idle(session, path, ignores_logged_schedule=True)


def _give_back(undoing: Undoing, intent: Intent) -> Iterator[Proposal]:
    for rewrite in intent.rewrites:
        session = undoing.find(rewrite.session_id, "present")
        if session is None:
            yield blocked(undoing.item(rewrite.session_id), notice("rewrite.not_present"))
            continue
        item = undoing.sessions.item(session["session_key"], [session])
        folder = paths.on_disk(undoing.home, session["path"])
        current = layout.newest_log(disk.names_in(folder))
        digest = file_hash(folder / rewrite.log) if current == rewrite.log else None
        if digest == rewrite.before:
            yield Proposal(item.saying(notice("rewrite.is_original"), outcome="already_done"))
        elif digest != rewrite.after:
            yield blocked(item, notice("rewrite.changed_since"))
        elif (original := _find_original(undoing.home, rewrite)) is None:
            yield blocked(item, notice("rewrite.original_gone"))
        else:
            perform = partial(_put_back, intent.action, session, rewrite, original)
            yield Proposal(item.saying(notice("rewrite.gives_back")), perform, partial(check_can_replace, session))


def _find_original(home: Path, rewrite: Rewrite) -> Path | None:
    """By its content, because after an undo that was undone it lies under the name of the last of them."""
    folder = paths.on_disk(home, places.originals_folder(rewrite.session_id))
    kept = (folder / name for name in disk.names_in(folder))
    return next((path for path in kept if path.is_file() and file_hash(path) == rewrite.before), None)


def _put_back(action: str, session: Row, rewrite: Rewrite, original: Path, batch: HomeBatch) -> None:
    def verify(log: Path, new: Path) -> None:
        if (log.name, file_hash(log)) != (rewrite.log, rewrite.after):
            raise Blocked(notice("rewrite.changed_since"))
        if file_hash(new) != rewrite.before:
            raise Blocked(notice("rewrite.original_gone"))

    replace_log(batch, action, session, lambda _: file_chunks(original), verify, original.stat().st_mtime_ns)


GIVE_BACK = Reverse(_give_back, always("reversible"))

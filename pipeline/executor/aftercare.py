"""What is done once per batch: the index edits, what purged sessions leave behind, and the attachment rescan."""

import logging
import os
from contextlib import suppress
from pathlib import Path

from ..catalog.query import column, require_no_gaps, rows
from ..dsh import disk, layout, spill, storages
from ..dsh.hosts import running_host
from ..dsh.journal import Indexed, Intent, Swept
from ..dsh.workspace import Index
from ..errors import DshdbError
from ..units import plural
from . import attachments, fs
from .operations import remove_unlinked
from .plans import Blocked, Result
from .requests import Collecting
from .workbench import Workbench

log = logging.getLogger("dshdb")


def finish_batch(work: Workbench) -> list[Result]:
    """Safe to repeat: the journal says what is still owed."""
    work.operations.clear_scratch()
    write_index(work)
    if owed := list(work.journal.state.unswept):
        _sweep(work, owed)
    results = attachments.settle(work)
    if owed:
        work.journal.write(Swept())
        work.catalog.open().close()  # which rewrites the catalog without the purged text
    return results


def write_index(work: Workbench) -> None:
    """The host reads these files once and overwrites them later, so edits wait until it has stopped."""
    edits, guards = work.journal.state.pending_edits, work.guards
    if not edits:
        return
    guards.look_around(afresh=True)
    if not guards.host:
        index = Index.read(work.home)
        if (edited := index.edited(edits, guards.is_present)) is not index and edited.text:
            fs.replace_content(work.home / layout.INDEX, edited.text)
        if purged := {
            edit.session_id for edit in edits if edit.verb == "purge" and not guards.is_present(edit.session_id)
        }:
            _remove_caches(work, purged)  # again, in case the host wrote one as it stopped
            for store in (layout.LEGACY_CACHE, layout.FEEDBACK):
                if content := storages.without_sessions(work.home / store, purged):
                    fs.replace_content(work.home / store, content)
    if host := guards.host or running_host(work.home):
        log.warning(
            "A host is running (%s), so %s to workspace.json will stay pending until the next change or "
            "`dshdb recover` after it stops. dshdb counts them as made.",
            host,
            plural(len(edits), "edit"),
        )
    else:
        work.journal.write(Indexed())


def _remove_caches(work: Workbench, session_ids: set[str]) -> None:
    with suppress(FileNotFoundError):
        for entry in os.listdir(work.home / layout.TRASH):
            if namesake := layout.TRASH_ENTRY.fullmatch(entry):
                session_ids = session_ids - {layout.unescape_id(namesake["folder"])}
    with suppress(FileNotFoundError):
        for name in os.listdir(work.home / layout.CACHES):
            if (cache := storages.CACHE_NAME.fullmatch(name)) and cache["id"] in session_ids:
                remove_unlinked(work.home, f"{layout.CACHES}/{name}")


def own_spill_folders(session_id: str) -> list[Path]:
    """From the id alone. A path that a log names is searched, but never removed."""
    folders = (Path(path) for path in spill.spill_folders() if os.path.basename(path) == spill.folder_name(session_id))
    return [folder for folder in folders if not disk.is_link(folder.parent)]


def _sweep(work: Workbench, purges: list[Intent]) -> None:
    purged = {session.session_id for intent in purges for session in intent.purged}
    work.guards.look_around(afresh=True)
    _remove_caches(work, {session_id for session_id in purged if not work.guards.is_present(session_id)})
    sweeps = {digest: intent.sweep for intent in purges if intent.sweep for digest in intent.sweep.digests}
    has_spill = not {spill.folder_name(session_id) for session_id in purged}.isdisjoint(
        map(os.path.basename, spill.spill_folders())
    )
    with work.catalog.open(for_decisions=True, search_all=bool(sweeps or has_spill)) as connection:
        for row in rows(
            connection, "select session_id, path from shelved_sessions where source = $source", source=work.source
        ):
            if row["session_id"] in purged:
                log.warning("A copy of %s stays in %s.", row["session_id"], work.home / row["path"])
        spilled = "select session_id from residue(in_source := $source) where kind = 'spill' and keep_reason is null"
        unused = purged.intersection(column(connection, spilled, source=work.source)) if has_spill else set()
    for session_id in unused:
        for folder in own_spill_folders(session_id):
            fs.remove(folder)
    if not sweeps:
        return
    with work.catalog.open(search_all=True) as connection:
        try:
            require_no_gaps(connection, work.source)
        except DshdbError as error:
            log.warning("The purged sessions' attachments stay: %s", error)
            return
        options = {
            digest: Collecting(sweep.grace_seconds, sweep.files, sweep.linked_store) for digest, sweep in sweeps.items()
        }
        orphans = {
            collecting: attachments.orphans(connection, work.source, collecting, [])
            for collecting in set(options.values())
        }
    for digest, collecting in options.items():
        if objects := orphans[collecting].get(key := f"sha256:{digest}"):
            try:
                attachments.set_aside(work, objects, collecting, [])
            except Blocked as blocked:
                log.warning("%s stays: %s.", key, blocked)
        work.to_unlink.add(key)

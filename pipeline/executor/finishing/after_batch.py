"""What is done once for a whole batch: tag and index edits, the sweep after a purge, and a last look at attachments."""

import duckdb

from ...dsh import layout, storages
from ...dsh.workspace import Index
from ...errors import DshdbError
from ...journal import places
from ...journal.records import Indexed, Swept, Tagged
from ...journal.tags import encode_tags, read_tags
from ...notices import notice
from ..disk import fs
from ..plans import Result, cause
from ..steps import attachments
from ..steps.batch import HomeBatch
from .purge_leftovers import remove_caches, sweep


def finish_batch(batch: HomeBatch) -> list[Result]:
    """Safe to repeat: the journal says what is still owed."""
    batch.operations.clear_scratch()
    write_tags(batch)
    write_index(batch)
    if owed := list(batch.journal.state.unswept):
        sweep(batch, owed)
    results = attachments.finish_collecting(batch)
    if owed:
        batch.journal.write(Swept())
        results += _clear_catalog(batch)
    return results


def _clear_catalog(batch: HomeBatch) -> list[Result]:
    try:
        batch.catalog.forget_purged_text()
    except (OSError, DshdbError, duckdb.Error) as error:
        why = str(error).splitlines()[0].partition(". ")[0] if isinstance(error, duckdb.Error) else cause(error)
        return [Result.of("catalog", "failed", notice("purge.still_in_catalog", cause=why))]
    return []


def write_tags(batch: HomeBatch) -> None:
    if batch.journal.state.pending_tags:
        fs.replace_content(batch.home / places.TAGS, encode_tags(read_tags(batch.home, batch.journal.state)))
        batch.journal.write(Tagged(), durable=False)


def write_index(batch: HomeBatch) -> None:
    """The host reads these files once and overwrites them later, so edits wait until it has stopped."""
    edits, guards = batch.journal.state.pending_edits, batch.guards

    def is_host_running() -> bool:
        guards.refresh(afresh=True)
        return guards.host is not None

    if edits and not is_host_running():
        if purged := {e.session_id for e in edits if e.verb == "purge" and not guards.is_present(e.session_id)}:
            remove_caches(batch, purged)  # again, in case the host wrote one as it stopped
            for store in (layout.LEGACY_CACHE, layout.FEEDBACK):
                if content := storages.without_sessions(batch.home / store, purged):
                    fs.replace_content(batch.home / store, content)
        index = Index.read(batch.home)
        if (edited := index.edited(edits, guards.is_present)) is not index and edited.text:
            batch.operations.replace_index(edited.text, is_host_running)
        elif not is_host_running():
            batch.journal.write(Indexed())
    if batch.journal.state.pending_edits:
        batch.warn(notice("change.edits_wait", sign=guards.host, count=len(edits)))

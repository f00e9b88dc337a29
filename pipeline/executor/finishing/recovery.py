"""Brings to an end whatever an earlier run left open: interrupted operations, index edits, and sweeps after a purge."""

from ...dsh import layout
from ...journal import places
from ...journal.state import read_journal
from ...notices import notice
from ...sync.update.catalog import Catalog
from ..plans import Result
from ..steps.batch import HomeBatch, locked_batch, writable_homes
from .after_batch import finish_batch
from .waiting_deletes import settle_wishes


def recover(catalog: Catalog, only_if_interrupted: bool = False) -> list[Result]:
    results = []
    for source, home in writable_homes(catalog).items():
        if (home / places.OWN).exists() and (not only_if_interrupted or read_journal(home).unfinished):
            with locked_batch(catalog, source, home) as batch:
                results += recover_operations(batch)
                pending = len(batch.journal.state.pending_edits)
                results += finish_batch(batch)
                if pending and not batch.journal.state.pending_edits:
                    results.append(Result.of(layout.INDEX, "done", notice("change.edits_written")))
                results += [] if only_if_interrupted else settle_wishes(batch)
                results = list(map(batch.titles.in_result, results))
    return results


def recover_operations(batch: HomeBatch) -> list[Result]:
    if batch.journal.state.unfinished:
        batch.journal.spend_reserve()  # a full disk may be what interrupted them
    results = batch.operations.recover()
    batch.operations.clear_scratch()
    return results

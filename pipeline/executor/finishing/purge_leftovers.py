"""Removes what purged sessions leave outside their directories, and names what has to stay."""

from pathlib import Path

from duckdb import DuckDBPyConnection

from ...catalog.gaps import VOUCHED, require_every_mention
from ...catalog.query import column, rows, strings
from ...dsh import disk, layout, paths, spill, storages
from ...errors import DshdbError
from ...journal import places
from ...journal.records import Intent
from ...journal.trash import trashed_id
from ...notices import conversation, notice
from ...scan.default_home import held_by_default_home
from ...scan.scope import EVERYTHING
from ..disk import fs
from ..disk.moves import is_behind_link
from ..plans import Blocked
from ..requests import Collecting
from ..steps import attachments
from ..steps.batch import HomeBatch
from .space import size_of

_COPIES = "from _copies_elsewhere(in_source := $source)"
_FORKS = f"from _forks_of(ids := {strings('ids')})"


def remove_caches(batch: HomeBatch, session_ids: set[str]) -> None:
    """With the originals of rewritten logs. Both stay while the trash holds another session with the same id."""
    for trash in places.both_places(layout.TRASH):
        entries = (f"{trash}/{entry}" for entry in disk.names_in(batch.home / trash))
        session_ids = session_ids - {trashed_id(batch.journal.state, entry) for entry in entries}
    for originals in (place for name in session_ids for place in places.both_places(places.originals_folder(name))):
        if not is_behind_link(batch.home, originals):
            _remove(batch, batch.home / originals)
    if is_behind_link(batch.home, f"{layout.CACHES}/any"):
        return
    for name in disk.names_in(batch.home / layout.CACHES):
        if (cache := storages.CACHE_NAME.fullmatch(name)) and cache["id"] in session_ids:
            _remove(batch, batch.home / layout.CACHES / name)


def _remove(batch: HomeBatch, path: Path) -> None:
    size = size_of(path)
    fs.remove(path)
    batch.swept_bytes += size


def sweep(batch: HomeBatch, purges: list[Intent]) -> None:
    purged = {session.session_id for intent in purges for session in intent.purged}
    batch.guards.refresh(afresh=True)
    remove_caches(batch, {session_id for session_id in purged if not batch.guards.is_present(session_id)})
    with batch.catalog.read("verified", EVERYTHING) as connection:
        for row in rows(connection, _COPIES, source=batch.source):
            if row["session_id"] in purged:
                batch.warn(
                    notice(
                        "purge.copy_stays",
                        conversation=conversation(row["session_id"]),
                        path=paths.for_people(batch.home / row["path"]),
                    )
                )
        for fork in rows(connection, _FORKS, ids=sorted(purged)):
            batch.warn(
                notice(
                    "purge.fork_stays", fork=conversation(fork["session_key"]), purged=conversation(fork["purged_id"])
                )
            )
        _remove_spill_folders(connection, batch, purged)
        _remove_output_files(connection, batch, purges)
    _collect_attachments(batch, purges)


def _remove_spill_folders(connection: DuckDBPyConnection, batch: HomeBatch, purged: set[str]) -> None:
    query = f"select session_id, path, keep_reason from residue(in_source := $source, {VOUCHED}) where kind = 'spill'"
    for row in rows(connection, query, source=batch.source, vouched=batch.vouched):
        if row["session_id"] not in purged:
            continue
        if row["keep_reason"]:
            batch.warn(notice("purge.spill_stays", path=row["path"]))
        else:
            for folder in spill.own_spill_folders(row["session_id"]):
                _remove(batch, folder)


def _remove_output_files(connection: DuckDBPyConnection, batch: HomeBatch, purges: list[Intent]) -> None:
    """A command's full output goes on the same terms as a spill file."""
    cited = set(column(connection, "select name from _output_mentions"))
    has_gaps = rows(connection, f"from _open_gaps({VOUCHED}) limit 1", vouched=batch.vouched)
    for intent in purges:
        files = {name: spill.own_output_file(name) for name in (intent.sweep.outputs if intent.sweep else ())}
        is_shared = files and held_by_default_home([session.session_id for session in intent.purged], batch.home)
        for name, file in files.items():
            if file and (has_gaps or is_shared or name in cited):
                batch.warn(notice("purge.output_stays", path=file))
            elif file:
                _remove(batch, file)


def _collect_attachments(batch: HomeBatch, purges: list[Intent]) -> None:
    options = {
        digest: Collecting(intent.sweep.grace_seconds, intent.sweep.files, intent.sweep.linked_store)
        for intent in purges
        if intent.sweep
        for digest in intent.sweep.digests
    }
    if not options:
        return
    with batch.catalog.read("verified", EVERYTHING) as connection:
        try:
            require_every_mention(connection, batch.source, batch.vouched)
        except DshdbError as error:
            batch.warn(notice("purge.attachments_stay", cause=error))
            return
        orphans = {
            collecting: attachments.orphans(connection, batch.source, collecting, [], batch.vouched)
            for collecting in set(options.values())
        }
    for digest, collecting in options.items():
        if objects := orphans[collecting].get(key := f"sha256:{digest}"):
            try:
                attachments.set_aside(batch, objects, collecting, [])
            except Blocked as blocked:
                batch.warn(notice("purge.attachment_stays", key=key, cause=blocked))
        batch.to_unlink.add(key)

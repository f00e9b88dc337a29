"""What is done once per batch: the index edits, what purged sessions leave behind, and the attachment rescan."""

import logging

import duckdb
from duckdb import DuckDBPyConnection

from ..catalog.gaps import VOUCHED, require_every_mention
from ..catalog.query import column, rows
from ..dsh import disk, layout, paths, spill, storages
from ..dsh.workspace import Index
from ..errors import DshdbError, describe
from ..journal import places
from ..journal.records import Indexed, Intent, Swept
from ..journal.trash import trashed_id
from ..scan.default_home import held_by_default_home
from ..scan.scope import EVERYTHING
from ..units import plural
from . import attachments, fs
from .batch import HomeBatch
from .moves import remove_unlinked
from .plans import Blocked, Result
from .requests import Collecting

log = logging.getLogger("dshdb")

_COPIES = """
    select session_id, path from shelved_sessions where source = $source
    union
    select session_id, path from _headers as header
    where source = $source and not exists (from shelved_sessions where starts_with(header.path, path || '/'))
    order by all
"""


def finish_batch(batch: HomeBatch) -> list[Result]:
    """Safe to repeat: the journal says what is still owed."""
    batch.operations.clear_scratch()
    write_index(batch)
    if owed := list(batch.journal.state.unswept):
        _sweep(batch, owed)
    results = attachments.settle(batch)
    if owed:
        batch.journal.write(Swept())
        results += _clear_catalog(batch)
    return results


def _clear_catalog(batch: HomeBatch) -> list[Result]:
    try:
        batch.catalog.forget_purged_text()
    except (OSError, DshdbError, duckdb.Error) as error:
        cause = describe(error) if isinstance(error, OSError) else str(error).splitlines()[0].partition(". ")[0]
        why = f"the purged text is still in the catalog: {cause}. Put that right, then run `dshdb sync`"
        return [Result("catalog", "failed", why)]
    return []


def write_index(batch: HomeBatch) -> None:
    """The host reads these files once and overwrites them later, so edits wait until it has stopped."""
    edits, guards = batch.journal.state.pending_edits, batch.guards

    def is_host_running() -> bool:
        guards.refresh(afresh=True)
        return guards.host is not None

    if edits and not is_host_running():
        if purged := {e.session_id for e in edits if e.verb == "purge" and not guards.is_present(e.session_id)}:
            _remove_caches(batch, purged)  # again, in case the host wrote one as it stopped
            for store in (layout.LEGACY_CACHE, layout.FEEDBACK):
                if content := storages.without_sessions(batch.home / store, purged):
                    fs.replace_content(batch.home / store, content)
        index = Index.read(batch.home)
        if (edited := index.edited(edits, guards.is_present)) is not index and edited.text:
            batch.operations.replace_index(edited.text, is_host_running)
        elif not is_host_running():
            batch.journal.write(Indexed())
    if batch.journal.state.pending_edits:
        log.warning(
            "A host is running (%s), so %s to workspace.json will stay pending until the next change or "
            "`dshdb recover` after it stops. dshdb counts them as made.",
            guards.host,
            plural(len(edits), "edit"),
        )


def _remove_caches(batch: HomeBatch, session_ids: set[str]) -> None:
    """A cache stays while the trash holds another session with its id."""
    for trash in places.both_places(layout.TRASH):
        entries = (f"{trash}/{entry}" for entry in disk.names_in(batch.home / trash))
        session_ids = session_ids - {trashed_id(batch.journal.state, entry) for entry in entries}
    for name in disk.names_in(batch.home / layout.CACHES):
        if (cache := storages.CACHE_NAME.fullmatch(name)) and cache["id"] in session_ids:
            remove_unlinked(batch.home, f"{layout.CACHES}/{name}")


def _sweep(batch: HomeBatch, purges: list[Intent]) -> None:
    purged = {session.session_id for intent in purges for session in intent.purged}
    batch.guards.refresh(afresh=True)
    _remove_caches(batch, {session_id for session_id in purged if not batch.guards.is_present(session_id)})
    with batch.catalog.open(EVERYTHING, for_decisions=True) as connection:
        for row in rows(connection, _COPIES, source=batch.source):
            if row["session_id"] in purged:
                log.warning("A copy of %s stays in %s.", row["session_id"], paths.for_people(batch.home / row["path"]))
        _remove_spill_folders(connection, batch, purged)
        _remove_output_files(connection, batch, purges)
    _collect_attachments(batch, purges)


def _remove_spill_folders(connection: DuckDBPyConnection, batch: HomeBatch, purged: set[str]) -> None:
    query = f"select session_id, path, keep_reason from residue(in_source := $source, {VOUCHED}) where kind = 'spill'"
    for row in rows(connection, query, source=batch.source, vouched=batch.vouched):
        if row["session_id"] not in purged:
            continue
        if row["keep_reason"]:
            log.warning("The spill files in %s stay, since another session may need them.", row["path"])
        else:
            for folder in spill.own_spill_folders(row["session_id"]):
                fs.remove(folder)


def _remove_output_files(connection: DuckDBPyConnection, batch: HomeBatch, purges: list[Intent]) -> None:
    """A command's full output goes on the same terms as a spill file."""
    cited = set(column(connection, "select name from _output_mentions"))
    has_gaps = rows(connection, f"from _open_gaps({VOUCHED}) limit 1", vouched=batch.vouched)
    for intent in purges:
        files = {name: spill.own_output_file(name) for name in (intent.sweep.outputs if intent.sweep else ())}
        is_shared = files and held_by_default_home([session.session_id for session in intent.purged], batch.home)
        for name, file in files.items():
            if file and (has_gaps or is_shared or name in cited):
                log.warning("The output in %s stays, since another session may need it.", file)
            elif file:
                fs.remove(file)


def _collect_attachments(batch: HomeBatch, purges: list[Intent]) -> None:
    options = {
        digest: Collecting(intent.sweep.grace_seconds, intent.sweep.files, intent.sweep.linked_store)
        for intent in purges
        if intent.sweep
        for digest in intent.sweep.digests
    }
    if not options:
        return
    with batch.catalog.open(EVERYTHING, for_decisions=True) as connection:
        try:
            require_every_mention(connection, batch.source, batch.vouched)
        except DshdbError as error:
            log.warning("The purged sessions' attachments stay: %s", error)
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
                log.warning("%s stays: %s.", key, blocked)
        batch.to_unlink.add(key)

"""What is done once per batch: the index edits, what purged sessions leave behind, and the attachment rescan."""

import logging

import duckdb
from duckdb import DuckDBPyConnection

from ..catalog.gaps import VOUCHED, require_every_mention
from ..catalog.query import column, rows
from ..dsh import disk, layout, paths, spill, storages
from ..dsh.journal import Indexed, Intent, Swept
from ..dsh.workspace import Index
from ..errors import DshdbError, describe
from ..scan.scope import EVERYTHING
from ..units import plural
from . import attachments, fs
from .moves import remove_unlinked
from .plans import Blocked, Result
from .requests import Collecting
from .workbench import Workbench

log = logging.getLogger("dshdb")

_COPIES = """
    select session_id, path from shelved_sessions where source = $source
    union
    select session_id, path from _headers as header
    where source = $source and not exists (from shelved_sessions where starts_with(header.path, path || '/'))
    order by all
"""


def finish_batch(work: Workbench) -> list[Result]:
    """Safe to repeat: the journal says what is still owed."""
    work.operations.clear_scratch()
    write_index(work)
    if owed := list(work.journal.state.unswept):
        _sweep(work, owed)
    results = attachments.settle(work)
    if owed:
        work.journal.write(Swept())
        results += _clear_catalog(work)
    return results


def _clear_catalog(work: Workbench) -> list[Result]:
    try:
        work.catalog.forget_purged_text()
    except (OSError, DshdbError, duckdb.Error) as error:
        cause = describe(error) if isinstance(error, OSError) else str(error).splitlines()[0].partition(". ")[0]
        why = f"the purged text is still in the catalog: {cause}. Put that right, then run `dshdb sync`"
        return [Result("catalog", "failed", why)]
    return []


def write_index(work: Workbench) -> None:
    """The host reads these files once and overwrites them later, so edits wait until it has stopped."""
    edits, guards = work.journal.state.pending_edits, work.guards

    def is_host_running() -> bool:
        guards.look_around(afresh=True)
        return guards.host is not None

    if edits and not is_host_running():
        if purged := {e.session_id for e in edits if e.verb == "purge" and not guards.is_present(e.session_id)}:
            _remove_caches(work, purged)  # again, in case the host wrote one as it stopped
            for store in (layout.LEGACY_CACHE, layout.FEEDBACK):
                if content := storages.without_sessions(work.home / store, purged):
                    fs.replace_content(work.home / store, content)
        index = Index.read(work.home)
        if (edited := index.edited(edits, guards.is_present)) is not index and edited.text:
            work.operations.replace_index(edited.text, is_host_running)
        elif not is_host_running():
            work.journal.write(Indexed())
    if work.journal.state.pending_edits:
        log.warning(
            "A host is running (%s), so %s to workspace.json will stay pending until the next change or "
            "`dshdb recover` after it stops. dshdb counts them as made.",
            guards.host,
            plural(len(edits), "edit"),
        )


def _remove_caches(work: Workbench, session_ids: set[str]) -> None:
    """A cache stays while the trash holds another session with its id."""
    for trash in layout.both_places(layout.TRASH):
        entries = (f"{trash}/{entry}" for entry in disk.names_in(work.home / trash))
        session_ids = session_ids - {storages.trashed_id(work.journal.state, entry) for entry in entries}
    for name in disk.names_in(work.home / layout.CACHES):
        if (cache := storages.CACHE_NAME.fullmatch(name)) and cache["id"] in session_ids:
            remove_unlinked(work.home, f"{layout.CACHES}/{name}")


def _sweep(work: Workbench, purges: list[Intent]) -> None:
    purged = {session.session_id for intent in purges for session in intent.purged}
    work.guards.look_around(afresh=True)
    _remove_caches(work, {session_id for session_id in purged if not work.guards.is_present(session_id)})
    with work.catalog.open(EVERYTHING, for_decisions=True) as connection:
        for row in rows(connection, _COPIES, source=work.source):
            if row["session_id"] in purged:
                log.warning("A copy of %s stays in %s.", row["session_id"], paths.for_people(work.home / row["path"]))
        _remove_spill_folders(connection, work, purged)
        _remove_output_files(connection, work, purges)
    _collect_attachments(work, purges)


def _remove_spill_folders(connection: DuckDBPyConnection, work: Workbench, purged: set[str]) -> None:
    query = f"select session_id, path, keep_reason from residue(in_source := $source, {VOUCHED}) where kind = 'spill'"
    for row in rows(connection, query, source=work.source, vouched=work.vouched):
        if row["session_id"] not in purged:
            continue
        if row["keep_reason"]:
            log.warning("The spill files in %s stay, since another session may need them.", row["path"])
        else:
            for folder in spill.own_spill_folders(row["session_id"]):
                fs.remove(folder)


def _remove_output_files(connection: DuckDBPyConnection, work: Workbench, purges: list[Intent]) -> None:
    """A command's full output goes on the same terms as a spill file."""
    cited = set(column(connection, "select name from _output_mentions"))
    has_gaps = rows(connection, f"from _open_gaps({VOUCHED}) limit 1", vouched=work.vouched)
    for intent in purges:
        files = {name: spill.own_output_file(name) for name in (intent.sweep.outputs if intent.sweep else ())}
        is_shared = files and spill.held_by_default_home([session.session_id for session in intent.purged], work.home)
        for name, file in files.items():
            if file and (has_gaps or is_shared or name in cited):
                log.warning("The output in %s stays, since another session may need it.", file)
            elif file:
                fs.remove(file)


def _collect_attachments(work: Workbench, purges: list[Intent]) -> None:
    options = {
        digest: Collecting(intent.sweep.grace_seconds, intent.sweep.files, intent.sweep.linked_store)
        for intent in purges
        if intent.sweep
        for digest in intent.sweep.digests
    }
    if not options:
        return
    with work.catalog.open(EVERYTHING, for_decisions=True) as connection:
        try:
            require_every_mention(connection, work.source, work.vouched)
        except DshdbError as error:
            log.warning("The purged sessions' attachments stay: %s", error)
            return
        orphans = {
            collecting: attachments.orphans(connection, work.source, collecting, [], work.vouched)
            for collecting in set(options.values())
        }
    for digest, collecting in options.items():
        if objects := orphans[collecting].get(key := f"sha256:{digest}"):
            try:
                attachments.set_aside(work, objects, collecting, [])
            except Blocked as blocked:
                log.warning("%s stays: %s.", key, blocked)
        work.to_unlink.add(key)

"""Lists what a home keeps outside its sessions: attachments, caches, spill files and side chats."""

import os
from collections.abc import Iterable

from ..catalog.settings import key_prefix
from ..dsh import disk, layout, spill
from ..dsh.plugins import side_chats
from ..dsh.storages import CACHE_NAME
from ..journal import places
from ..journal.state import JournalState
from .default_home import held_by_default_home
from .inventory import Survey

_Files = list[tuple[str, os.stat_result]]


def survey_attachments(survey: Survey, journal: JournalState) -> None:
    for kind, folders in layout.OBJECT_FOLDERS.items():
        stored: dict[str, _Files] = {}
        aside: dict[str, _Files] = {}
        for folder in folders:
            for shard, status in survey.entries(f"{layout.STORE}/{folder}"):
                if disk.is_real_directory(status):
                    _objects(survey, f"{layout.STORE}/{folder}/{shard}", shard, stored)
            _objects(survey, f"{places.ASIDE}/{folder}", None, aside)
        for digest, files in stored.items():
            survey.add("attachments", **_object_row(kind, digest, files), path=files[0][0])
        for digest, files in aside.items():
            row = _object_row(kind, digest, files)
            if moved := journal.moved_by.get(places.aside_path(folders[0], digest)):
                row |= {"changed_at": moved.at, "ignored_holders": moved.ignored_holders}
            survey.add("set_aside", **row)
    is_linked = True
    with survey.guarding(layout.STORE):
        is_linked = layout.is_store_linked(survey.home)
    for path, status in survey.tree(f"{layout.STORE}/tmp"):
        survey.count("other/attachments in the making", status.st_size)
        if not is_linked and path.count("/") == 3:
            survey.leftover("temporary", path, status.st_size, status.st_mtime_ns)
    for _, status in survey.tree(f"{layout.STORE}/request-images"):
        survey.count("caches/resized images", status.st_size)


def _objects(survey: Survey, path: str, shard: str | None, found: dict[str, _Files]) -> None:
    for name, status in survey.entries(path):
        if layout.DIGEST.fullmatch(name) and shard in (None, name[:2]) and not disk.is_link_status(status):
            below = f"{path}/{name}"
            if files := list(survey.tree(below)) if disk.is_real_directory(status) else [(below, status)]:
                found.setdefault(name, []).extend(files)


def _object_row(kind: str, digest: str, files: _Files) -> dict[str, object]:
    # Attaching the same bytes again moves only the status-change time.
    return {
        "attachment_id": f"sha256:{digest}",
        "kind": kind,
        "bytes": sum({status.st_ino: status.st_size for _, status in files}.values()),
        "changed_at": max(max(status.st_mtime_ns, status.st_ctime_ns) for _, status in files) // 1_000_000,
    }


def survey_storages(survey: Survey) -> None:
    for top in ("storages", "cache"):
        for path, status in survey.tree(top):
            folder, _, name = path.rpartition("/")
            cache = CACHE_NAME.fullmatch(name) if folder == layout.CACHES else None
            if cache:
                survey.owners[path] = key_prefix(survey.source.name) + cache["id"]
                survey.leftover("cache", path, status.st_size, status.st_mtime_ns, session_id=cache["id"])
            elif name.endswith(".tmp") and folder in ("storages", layout.CACHES):
                survey.leftover("temporary", path, status.st_size, status.st_mtime_ns)
            is_projection = path.startswith("storages/session_projcache")
            survey.count(
                "caches/projections" if is_projection else "caches/cache" if top == "cache" else "other/storages",
                status.st_size,
            )


def survey_aside_residue(survey: Survey) -> None:
    for aside in places.both_places(places.ASIDE_RESIDUE):
        for name, own_status in survey.entries(aside):
            with survey.guarding(f"{aside}/{name}"):
                if disk.is_real_directory(own_status):
                    sizes = [status.st_size for _, status in disk.files_below(survey.absolute(f"{aside}/{name}"))]
                    survey.add(
                        "_aside_residue", name=name, bytes=sum(sizes), modified_at=own_status.st_mtime_ns // 10**6
                    )
                    for size in sizes:
                        survey.count("trash/residue", size)


def survey_spills(survey: Survey, purged_ids: Iterable[str], cited: list[tuple[str, str]]) -> None:
    folders = spill.spill_folders(root for root, _ in cited)
    if not folders:
        return
    owners = {spill.folder_name(session_id): key for session_id, key in survey.session_keys.items()}
    purged = {spill.folder_name(session_id): session_id for session_id in purged_ids}
    wanted = {*owners, *(name for _, name in cited)}
    left_behind = {purged[name] for name in map(os.path.basename, folders) if name in purged}
    shared = held_by_default_home(left_behind, survey.home)
    for folder in folders:
        name = os.path.basename(folder)
        files = list(survey.tree(folder)) if name in wanted or name in purged else []
        if name in wanted:
            for path, status in files:
                survey.search(path, status, owners.get(name), past_limits=True)
        if name in purged:
            size = sum(status.st_size for _, status in files)
            survey.leftover("spill", folder, size, 0, session_id=purged[name], is_proven=purged[name] not in shared)


def survey_side_chats(survey: Survey) -> None:
    for name, own_status in survey.entries(layout.SIDE_CHATS):
        path = f"{layout.SIDE_CHATS}/{name}"
        if side_chats.is_side_chat_name(name) and disk.is_real_directory(own_status):
            with survey.guarding(path):
                chat = side_chats.read_side_chat(survey.home, name)
                files = [status for _, status in disk.files_below(survey.absolute(path))]
                newest = max(status.st_mtime_ns for status in (own_status, *files))
                facts = {"session_id": chat.session_id, "status": chat.status, "is_proven": chat.is_proven}
                survey.leftover("side_chat", path, sum(status.st_size for status in files), newest, **facts)


def survey_originals(survey: Survey) -> None:
    """The logs that a repair or a move replaced, which are kept for undoing it."""
    for originals in places.both_places(places.ORIGINALS):
        for _, status in survey.tree(originals):
            survey.count("backups/original logs", status.st_size)

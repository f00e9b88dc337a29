"""Adds dshdb's plugin and MCP server to the host, or takes them out.

The journal keeps dshdb's own row for an undo, and nothing of the user's file, which may hold keys.
"""

import hashlib
import json
import os
import stat
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import msgspec
from duckdb import DuckDBPyConnection

from ...catalog.query import source_home
from ...catalog.settings import LOCAL
from ...dsh import disk, patch_file, paths
from ...dsh.patch_file import Row
from ...errors import BadInput, Refused
from ...host_plugin import plugin_rows
from ...job import Job
from ...journal import places
from ...journal.records import Intent
from ...notices import Notice, conversation, notice
from ...scan.scope import LOGS
from ..disk import fs
from ..disk.in_place import has_files_for, patch_content, plugin_change
from ..disk.operations import new_op
from ..plans import Effect, Item, amount
from ..requests import InstallPlugin, RemovePlugin
from ..steps import waiting
from ..steps.action import Action, Reverse, always, titled
from ..steps.batch import HomeBatch, Proposal
from ..steps.groups import already_done, blocked
from ..steps.undoing import Undoing


def _propose_install(connection: DuckDBPyConnection, request: InstallPlugin) -> list[Proposal]:
    names_workspaces = bool(request.workspaces) or request.all_workspaces
    if names_workspaces and request.only == "plugin":
        raise BadInput(notice("plugin.workspaces_without_mcp"))
    if request.workspaces and request.all_workspaces:
        raise BadInput(notice("plugin.all_or_some"))
    if not all(name.strip() for name in request.workspaces):  # as when a script's variable was never set
        raise BadInput(notice("plugin.empty_workspace"))
    home, db = source_home(connection, LOCAL), request.db and os.path.abspath(request.db)
    proposals = [] if request.only == "mcp" else [_propose(home, LOCAL, "plugin", plugin_rows.plugin_row(db))]
    earlier = _installed_server(home)
    if request.only == "mcp" or names_workspaces or (earlier and request.only is None):
        workspaces = request.workspaces if names_workspaces else plugin_rows.workspaces_of(earlier)
        proposals.append(_propose(home, LOCAL, "mcp", plugin_rows.mcp_row(home, db, workspaces)))
    return proposals


def _installed_server(home: Path) -> Row:
    try:
        return plugin_rows.installed_rows(patch_content(home)).get("mcp", {})
    except Refused:  # the same refusal then blocks every part
        return {}


def _propose_removal(connection: DuckDBPyConnection, request: RemovePlugin) -> list[Proposal]:
    home = source_home(connection, LOCAL)
    return [_propose(home, LOCAL, part, None) for part in plugin_rows.PARTS if request.only in (None, part)]


def _reverse(undoing: Undoing, intent: Intent) -> Iterator[Proposal]:
    part, before, after = plugin_change(intent)
    proposal = _propose(undoing.home, undoing.source, part, before)
    if proposal.perform and plugin_rows.installed_rows(patch_content(undoing.home)).get(part) not in (before, after):
        proposal = blocked(proposal.item, notice("undo.changed_since"))
    yield proposal


def _propose(home: Path, source: str, part: plugin_rows.Part, row: Row | None) -> Proposal:
    """Without a row, the part is removed."""
    item = Item(key=part, source=source).of_kind(part)
    try:
        content = patch_content(home)
        before = plugin_rows.installed_rows(content).get(part)
        is_there = before == row and has_files_for(home, part, row) and not plugin_rows.is_set_up_by_hand(content, part)
        if is_there and (row is None or plugin_rows.with_row(content, part, row) == content):
            return already_done(item, notice("plugin.installed") if row else notice("plugin.not_installed"))
        _edited(home, content, part, row)
    except Refused as refusal:
        return blocked(item, refusal.notice)
    revision = hashlib.sha256(ascii((before, row)).encode()).hexdigest()[:16]
    item = item.saying(_consequence(part, row), revisions={part: revision})
    if before == row:  # only its files are renewed, and an undo has no earlier ones
        item = msgspec.structs.replace(item, effect="lossless")
    return Proposal(item, partial(_change, part, row))


def _consequence(part: plugin_rows.Part, row: Row | None) -> Notice:
    if row is None:
        return notice("plugin.remove")
    if part == "plugin":
        return notice("plugin.what_it_adds")
    return notice("plugin.model_reads", workspaces=plugin_rows.workspaces_of(row) or notice("plugin.every_workspace"))


def _edited(home: Path, content: bytes | None, part: plugin_rows.Part, row: Row | None) -> bytes | None:
    for name in (patch_file.NAME, plugin_rows.FOLDER) if part == "plugin" else (patch_file.NAME,):
        if disk.is_link(paths.on_disk(home, name)):
            raise Refused(notice("plugin.linked", name=name))
    if plugin_rows.is_set_up_by_hand(content, part):
        raise Refused(notice("plugin.row_in_the_way", name=patch_file.NAME))
    return plugin_rows.with_row(content, part, row)


def _change(part: plugin_rows.Part, row: Row | None, batch: HomeBatch) -> None:
    content = patch_content(batch.home)  # again, since the other part may just have changed it
    edited, before = _edited(batch.home, content, part, row), plugin_rows.installed_rows(content).get(part)
    op = new_op()
    scratch = batch.home / places.SCRATCH / op

    def write() -> None:
        # A running host loads the file at once. In this order, no row ever names a file that is missing.
        if part == "plugin" and row:
            _copy_files(batch.home / plugin_rows.FOLDER, scratch)
        if edited != content:
            _write_patch_file(batch.home / patch_file.NAME, edited, scratch)
        if part == "plugin" and not row:
            fs.remove(batch.home / plugin_rows.FOLDER)

    rows = tuple(json.dumps(each) if each else None for each in (before, row))
    batch.operations.perform(op, "install-plugin" if row else "remove-plugin", part, write, host_rows=rows)


def _copy_files(folder: Path, scratch: Path) -> None:
    """All are written anew, `client.js` last: browsers cache the other files until that one's time changes."""
    fs.make_directories(folder)
    for name, content in sorted(plugin_rows.shipped_files().items(), key=lambda file: file[0] == "client.js"):
        fs.write_new(scratch / name, [content])
        fs.replace(scratch / name, folder / name)


def _write_patch_file(path: Path, content: bytes | None, scratch: Path) -> None:
    if content is None:
        fs.remove(path)
        return
    status = disk.status_of(path)
    fs.write_new(scratch / path.name, [content], mode=stat.S_IMODE(status.st_mode) if status else 0o600)
    fs.replace(scratch / path.name, path)


def _title(_: InstallPlugin, items: list[Item]) -> Notice:
    lets_the_model_read = any(item.key == "mcp" for item in items)
    return notice("plan.install_with_recall" if lets_the_model_read else "plan.install", what=amount(items))


def _effect_of(intent: Intent) -> Effect:
    """With the same row before and after, only the plugin's files were renewed."""
    return "lossless" if intent.host_rows and len(set(intent.host_rows)) == 1 else "reversible"


INSTALL = Action(
    request=InstallPlugin,
    title=_title,
    scope=always(LOGS),
    propose=_propose_install,
    effect=always("reversible"),
    reverses={"install-plugin": Reverse(_reverse, _effect_of)},
)


def _remarks(connection: DuckDBPyConnection, _request: RemovePlugin, items: list[Item], job: Job) -> None:
    if any(item.key == "plugin" and not item.outcome for item in items):
        for key in sorted(waiting.keys(connection)):
            job.warn(notice("release.waits_without_plugin", conversation=conversation(key)))


REMOVE = Action(
    request=RemovePlugin,
    title=titled("plan.uninstall"),
    scope=always(LOGS),
    propose=_propose_removal,
    effect=always("reversible"),
    reverses={"remove-plugin": Reverse(_reverse, always("reversible"))},
    remarks=_remarks,
)

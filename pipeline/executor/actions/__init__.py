"""One module for each kind of change, and the table that says which one answers a request."""

from collections.abc import Callable
from typing import Any

from duckdb import DuckDBPyConnection

from ...scan.scope import EVERYTHING, LOGS, WHOLE_LOGS, Scope
from .. import requests
from ..batch import Proposal
from . import (
    clean,
    collect_attachments,
    compress,
    decompress,
    delete,
    flag,
    importing,
    plugin,
    purge,
    rename,
    residue,
    restore,
    save_policy,
    tag,
    undo,
    when_closed,
)

PROPOSERS: dict[type, Callable[[DuckDBPyConnection, Any], list[Proposal]]] = {
    requests.Delete: when_closed.propose,
    requests.CancelDelete: when_closed.propose_cancelling,
    requests.Prune: delete.propose_old,
    requests.CollectSubagents: delete.propose_orphans,
    requests.Restore: restore.propose,
    requests.Purge: purge.propose_named,
    requests.EmptyTrash: purge.propose_all,
    requests.CollectAttachments: collect_attachments.propose,
    requests.CollectResidue: residue.propose,
    requests.Flag: flag.propose,
    requests.Rename: rename.propose,
    requests.Tag: tag.propose,
    requests.Compress: compress.propose,
    requests.Decompress: decompress.propose,
    requests.Import: importing.propose,
    requests.Clean: clean.propose,
    requests.SavePolicy: save_policy.propose,
    requests.InstallPlugin: plugin.propose_install,
    requests.RemovePlugin: plugin.propose_removal,
    requests.Undo: undo.propose,
}


def scope_for(request: requests.AnyRequest) -> Scope:
    """How much must have been read before the request can be judged."""
    match request:
        case requests.Delete() | requests.Prune():
            return EVERYTHING if request.disposal.permanent else WHOLE_LOGS
        case requests.Clean():
            return EVERYTHING if request.policy.collect_orphans or request.policy.empties_trash() else WHOLE_LOGS
        case requests.Decompress() | requests.Undo():
            return WHOLE_LOGS
        case (
            requests.Restore()
            | requests.Flag()
            | requests.Rename()
            | requests.Tag()
            | requests.Compress()
            | requests.Import()
            | requests.SavePolicy()
            | requests.InstallPlugin()
            | requests.RemovePlugin()
        ):
            return LOGS
    return EVERYTHING

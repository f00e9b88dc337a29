"""Every action but `undo`, which reverses these."""

from typing import Any

from ..steps.action import Action
from . import (
    cancel_delete,
    clean,
    collect_attachments,
    collect_subagents,
    compress,
    decompress,
    delete,
    empty_trash,
    flag,
    importing,
    move,
    plugin,
    prune,
    purge,
    rename,
    repair,
    residue,
    restore,
    save_policy,
    tag,
)

FORWARD: tuple[Action[Any], ...] = (
    cancel_delete.ACTION,
    clean.ACTION,
    collect_attachments.ACTION,
    collect_subagents.ACTION,
    compress.ACTION,
    decompress.ACTION,
    delete.ACTION,
    empty_trash.ACTION,
    flag.ACTION,
    importing.ACTION,
    move.ACTION,
    plugin.INSTALL,
    plugin.REMOVE,
    prune.ACTION,
    purge.ACTION,
    rename.ACTION,
    repair.ACTION,
    residue.ACTION,
    restore.ACTION,
    save_policy.ACTION,
    tag.ACTION,
)

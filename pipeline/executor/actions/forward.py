"""Every action but `undo`, which reverses these."""

from typing import Any

from ...scan.scope import LOGS
from ..action import Action, Reverse, always
from ..requests import Compress
from ..undoing import leave_the_log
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
    install_plugin,
    prune,
    purge,
    remove_plugin,
    rename,
    residue,
    restore,
    save_policy,
    tag,
)

_COMPRESS = Action(
    request=Compress,
    scope=always(LOGS),
    propose=compress.propose,
    effect=always("lossless"),
    reverses={"compress": Reverse(leave_the_log, always("lossless"))},
)
FORWARD: tuple[Action[Any], ...] = (
    _COMPRESS,
    cancel_delete.ACTION,
    clean.ACTION,
    collect_attachments.ACTION,
    collect_subagents.ACTION,
    decompress.ACTION,
    delete.ACTION,
    empty_trash.ACTION,
    flag.ACTION,
    importing.ACTION,
    install_plugin.ACTION,
    prune.ACTION,
    purge.ACTION,
    remove_plugin.ACTION,
    rename.ACTION,
    residue.ACTION,
    restore.ACTION,
    save_policy.ACTION,
    tag.ACTION,
)

"""Adds dshdb's plugin or MCP server to the host."""

from collections.abc import Iterator

from ...journal.records import Intent
from ...scan.scope import LOGS
from ..plans import Effect
from ..requests import InstallPlugin
from ..steps.action import Action, Reverse, always
from ..steps.batch import Proposal
from ..steps.undoing import Undoing
from . import plugin


def reverse(undoing: Undoing, intent: Intent) -> Iterator[Proposal]:
    yield plugin.propose_reverse(undoing.home, undoing.source, intent)


def _effect(intent: Intent) -> Effect:
    """With the same row before and after, only the plugin's files were renewed."""
    return "lossless" if intent.host_rows and len(set(intent.host_rows)) == 1 else "reversible"


ACTION = Action(
    request=InstallPlugin,
    scope=always(LOGS),
    propose=plugin.propose_install,
    effect=always("reversible"),
    reverses={"install-plugin": Reverse(reverse, _effect)},
)

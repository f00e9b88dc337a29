"""Takes dshdb's plugin or MCP server out of the host."""

from duckdb import DuckDBPyConnection

from ...job import Job
from ...scan.scope import LOGS
from ..plans import Item
from ..requests import RemovePlugin
from ..steps import waiting
from ..steps.action import Action, Reverse, always
from . import install_plugin, plugin


def _remarks(connection: DuckDBPyConnection, _request: RemovePlugin, _items: list[Item], job: Job) -> None:
    waiting.warn_of(waiting.keys(connection), job)


ACTION = Action(
    request=RemovePlugin,
    scope=always(LOGS),
    propose=plugin.propose_removal,
    effect=always("reversible"),
    reverses={"remove-plugin": Reverse(install_plugin.reverse, always("reversible"))},
    remarks=_remarks,
)

"""Lets a running program carry out the deletes that wait for a host to close a session."""

from ...catalog.query import column, rows
from ...dsh import paths
from ...dsh.host.links import by_plugin
from ...dsh.host.locks import is_held
from ...scan.scope import LOGS
from ..context import Call, service
from ..results import Answer, Row


class Waiting(Answer):
    count: int
    is_any_due: bool  # its locks are free or may be released, or it is to be dropped


@service
def waiting_deletes(call: Call) -> Waiting:
    """This only looks, and is cheap enough to repeat. `recover` acts on what is due."""
    with call.reading(LOGS, warn=False) as connection:
        wishes = rows(connection, "from _waiting_folders()") if column(connection, "from _wishes limit 1") else []
    return Waiting(len(wishes), any(map(_is_due, wishes)))


def _is_due(wish: Row) -> bool:
    if wish["drop_reason"] or not any(is_held(paths.on_disk(wish["home"], path)) for path in wish["paths"] or ()):
        return True
    plugin = by_plugin(paths.on_disk(wish["home"])) if wish["ids_to_release"] else None
    return plugin is not None and plugin.holding(wish["ids_to_release"]).is_idle

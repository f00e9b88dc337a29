"""Setting dshdb up inside the host, and seeing whether it is."""

import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from ...catalog.filter_names import explain_misses, with_directories
from ...catalog.filters import Filters, each
from ...dsh import disk, layout, paths
from ...executor.plans import english
from ...notices import Notice, notice
from ...scan.scope import LOGS
from ..context import Call, service
from ..results import Answer, Row, Rows
from .changes import requests

if TYPE_CHECKING:
    from ...host_plugin.plugin_rows import Part


class PluginRequest(Answer):
    request: requests.InstallPlugin


@service
def plugin_request(
    call: Call,
    *,
    only: Literal["plugin", "mcp"] | None = None,
    workspaces: str | Sequence[str] = (),
    all_workspaces: bool = False,
) -> PluginRequest:
    """The request to install with this catalog. Workspaces such as `.` are spelt out, since the host runs elsewhere."""
    names = (workspaces,) if isinstance(workspaces, str) else tuple(workspaces)
    if names:
        with call.reading(LOGS, warn=False) as connection:
            filters = with_directories(connection, Filters(in_workspace=names))
            explain_misses(connection, filters, call.job, is_empty=False)
        names = tuple(each(filters.in_workspace))
    return PluginRequest(requests.InstallPlugin(only, names, paths.for_people(call.catalog.path), all_workspaces))


@service
def plugin_status(call: Call) -> Rows:
    """A row for the plugin and one for the MCP server. The state is installed, absent, outdated, broken or by_hand."""
    from ...dsh import patch_file  # here, so that other services are spared the import of YAML
    from ...host_plugin import plugin_rows

    layout.require_home(home := call.catalog.home)
    content = disk.content_of(paths.on_disk(home, patch_file.NAME))
    installed, rows = plugin_rows.installed_rows(content), []
    for part in plugin_rows.PARTS:
        row = installed.get(part, {})
        state, reason = _state(home, part, plugin_rows.python_of(row)) if row else ("absent", None)
        if plugin_rows.is_set_up_by_hand(content, part):
            state, reason = "by_hand", notice("plugin.by_hand", name=patch_file.NAME)
        workspaces = plugin_rows.workspaces_of(row) or None
        python = plugin_rows.python_of(row) or None
        said = {"reason": english(reason), "notice": reason}
        rows.append(Row(part=part, state=state, python=python, workspaces=workspaces, **said))
    return Rows(["part", "state", "python", "workspaces", "reason"], rows)


def _state(home: Path, part: "Part", python: str) -> tuple[str, Notice | None]:
    from ...host_plugin import plugin_rows

    if not os.path.isfile(python):
        return "broken", notice("plugin.python_gone")
    if part == "plugin" and not plugin_rows.copied_files(home):
        return "broken", notice("plugin.files_gone")
    if part == "plugin" and plugin_rows.copied_files(home) != plugin_rows.shipped_files():
        return "outdated", notice("plugin.outdated")
    if paths.location(python) != paths.location(sys.executable):
        return "installed", notice("plugin.other_python")
    return "installed", None

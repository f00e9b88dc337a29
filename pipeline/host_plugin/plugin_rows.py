"""What dshdb adds to the host: a row for its plugin, a row for its MCP server, and the plugin's files."""

import sys
from collections.abc import Sequence
from importlib import resources
from pathlib import Path
from typing import Literal

from ..dsh import disk, patch_file, paths
from ..dsh.patch_file import Row

Part = Literal["plugin", "mcp"]
PARTS: tuple[Part, ...] = ("plugin", "mcp")
# The host loads a copy, so that it finds the plugin whatever becomes of dshdb.
FOLDER = "dshdb/plugin"
_SERVER_NAME = "dshdb"
_LONGEST_CALL_MS = 300_000  # the host's own minute is too short for a call that must first sync a large home


def row_id(part: Part) -> str:
    return f"dshdb-{part}"


def plugin_row(db: str | None) -> Row:
    """The plugin adds the home itself. The host takes the relative path from the patch file."""
    return {"id": row_id("plugin"), "name": f"./{FOLDER}/index.js", "config": _command(db)}


def mcp_row(home: Path, db: str | None, workspaces: Sequence[str]) -> Row:
    """The host does not pass its home on to an MCP server."""
    confinement = [word for name in workspaces for word in ("--workspace", name)]
    command = _command(db, "--home", paths.for_people(home), then=["mcp", *confinement])
    config = {"serverName": _SERVER_NAME, "transport": "stdio", **command, "toolCallTimeoutMs": _LONGEST_CALL_MS}
    return {"id": row_id("mcp"), "name": "@deepseek-ai/dsh-mcp-client", "config": config}


def _command(db: str | None, *options: str, then: Sequence[str] = ()) -> Row:
    # The host starts it in some project. Without PYTHONSAFEPATH, a `click.py` that a model wrote there would run.
    arguments = ["-m", "dshdb", *options, *(["--db", db] if db else []), *then]
    return {"command": sys.executable, "args": arguments, "env": {"PYTHONSAFEPATH": "1", "PYTHONIOENCODING": "utf-8"}}


def _config_of(row: Row) -> Row:
    return config if isinstance(config := row.get("config"), dict) else {}


def python_of(row: Row) -> str:
    return str(_config_of(row).get("command", ""))


def workspaces_of(row: Row) -> list[str]:
    arguments = map(str, _config_of(row).get("args") or ())
    return [
        word.partition("=")[2] if "=" in word else next(arguments, "")
        for word in arguments
        if word.partition("=")[0] == "--workspace"
    ]


def installed_rows(content: bytes | None) -> dict[Part, Row]:
    by_id = {row["id"]: row for row in patch_file.own_rows(content)}
    return {part: by_id[row_id(part)] for part in PARTS if row_id(part) in by_id}


def with_row(content: bytes | None, part: Part, row: Row | None) -> bytes | None:
    """The patch file with one part's row added, replaced or taken out."""
    others = [other for other in patch_file.own_rows(content) if other["id"] != row_id(part)]
    return patch_file.with_rows(content, sorted([*others, row] if row else others, key=lambda each: each["id"]))


def is_set_up_by_hand(content: bytes | None, part: Part) -> bool:
    """The host allows each id, and each name of an MCP server, only once."""
    return any(
        row.get("id") == row_id(part) or (part == "mcp" and _config_of(row).get("serverName") == _SERVER_NAME)
        for row in patch_file.users_rows(content)
    )


def shipped_files() -> dict[str, bytes]:
    return {file.name: file.read_bytes() for file in (resources.files(__package__) / "javascript").iterdir()}


def copied_files(home: Path) -> dict[str, bytes | None]:
    """Those of the shipped files that the home has, in whatever state."""
    folder = paths.on_disk(home, FOLDER)
    return {name: disk.content_of(folder / name) for name in shipped_files() if disk.exists(folder / name)}

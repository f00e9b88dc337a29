"""Where else the host keeps sessions. Their attachments are in the home's store all the same."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from ..notices import NoticeError, notice
from . import disk, layout, paths

if TYPE_CHECKING:
    import yaml

_ROW = "session-persistence-jsonl"
_CONFIGURATION = re.compile(r"cordis(\.[\w-]+)*\.ya?ml")
_IN_THE_HOME = re.compile(r"""\s*dshHomePath\(\s*(['"])([^'"\\]*)\1\s*\)\s*""")
ROOT_VARIABLES = ("DSH_SESSION_ROOT", "DSH_TUI_SESSION_ROOT")


class UnresolvedRoot(NoticeError):
    """A configuration file names a session root, and there is no telling where that is."""


def configuration_files(home: Path) -> list[str]:
    """By their paths relative to the home."""
    folders = ["", *(f"{layout.PROFILES}/{name}/" for name in disk.names_in(home / layout.PROFILES))]
    return [
        folder + name for folder in folders for name in disk.names_in(home / folder) if _CONFIGURATION.fullmatch(name)
    ]


def configured_roots(home: Path, configuration: str) -> list[str]:
    content = disk.content_of(home / configuration) or b""
    if _ROW.encode() not in content.replace(b"\0", b""):
        return []
    import yaml  # few homes have such a row, so the rest are spared the import

    try:
        # Composing stops short of building objects, so the host's `!!js` tag needs no handler and nothing runs.
        rows = [row for document in yaml.compose_all(content, yaml.SafeLoader) for row in _mappings(document, set())]
    except (yaml.YAMLError, RecursionError) as error:
        raise UnresolvedRoot(notice("scan.bad_yaml", detail=" ".join(str(error).split())[:200])) from None
    roots = []
    for row in rows:
        is_store = any(str(row[key].value).endswith(_ROW) for key in ("id", "name") if key in row)
        if is_store and (config := row.get("config")):
            if not isinstance(config, yaml.MappingNode) or "<<" in _fields(config):
                raise UnresolvedRoot(notice("scan.odd_store"))
            if root := _fields(config).get("root"):
                roots.append(_resolve(home, root))
    return roots


def other_programs_roots(home: Path) -> list[str]:
    """The Python SDK and dsh-TUI keep sessions elsewhere, for the home that they use by default."""
    if not any(paths.is_same(home, default) for default in (layout.resolve_home(), layout.resolve_home("~/.dsh"))):
        return []
    named = [os.environ.get(name, "").strip() for name in ROOT_VARIABLES]
    roots = [os.path.abspath(os.path.expanduser(root)) for root in (*named, "~/.dsh-tui/sessions") if root]
    return [root for root in roots if disk.exists(root)]


def _fields(mapping: "yaml.MappingNode") -> dict[str, "yaml.Node"]:
    return {key.value: value for key, value in mapping.value if isinstance(key.value, str)}


def _mappings(node: "yaml.Node", seen: set[int]) -> Iterator[dict[str, "yaml.Node"]]:
    """Rows can be nested, as under `insert`. An alias repeats a node, which is visited once."""
    import yaml

    if id(node) in seen or isinstance(node, yaml.ScalarNode):
        return
    seen.add(id(node))
    if isinstance(node, yaml.MappingNode):
        yield _fields(node)
    for child in _fields(node).values() if isinstance(node, yaml.MappingNode) else node.value:
        yield from _mappings(child, seen)


def _resolve(home: Path, root: "yaml.Node") -> str:
    written = str(root.value)
    if root.tag.endswith(":js") and (in_home := _IN_THE_HOME.fullmatch(written)):
        return os.path.normpath(home / in_home[2])
    path = os.path.expanduser(written)
    if not root.tag.endswith(":str") or not os.path.isabs(path):
        raise UnresolvedRoot(notice("scan.unresolved_root", root=written[:200]))
    return os.path.normpath(path)

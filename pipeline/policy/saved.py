"""The policy that is saved in a home."""

from pathlib import Path

from .. import user_files
from ..dsh import disk, paths
from ..journal import places
from ..notices import Notice, notice
from .parsing import MOST_BYTES, parse_policy, starter_text
from .rules import Policy


def read_policy(path: Path) -> tuple[Policy, str]:
    """The policy in a file, and its text."""
    text = user_files.read_text(Path(paths.for_disk(path)), notice("policy.file", path=path), MOST_BYTES)
    return parse_policy(text.encode(), str(path)), text


def starter_policy() -> Policy:
    return parse_policy(starter_text().encode(), notice("policy.starter"))


def saved_policy(home: Path) -> Policy:
    """The home's own, or else the starter."""
    path = home / places.POLICY
    return read_policy(path)[0] if disk.exists(path) else starter_policy()


def misnamed_policy(home: Path) -> Notice | None:
    """What to say of a file that was meant as the policy. Notepad adds .txt to a name, and Explorer hides it."""
    path = home / places.POLICY
    for name in () if disk.exists(path) else disk.names_in(path.parent):
        if name.lower() in (path.name, f"{path.name}.txt", f"{path.name}.toml", f"{path.stem}.txt"):
            return notice("policy.misnamed", path=path.with_name(name), name=path.name)
    return None

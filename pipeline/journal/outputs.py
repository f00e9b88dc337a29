"""Keeps the files that dshdb writes for people (reports, plans, packages, the catalog) off a home's own files."""

import os
from pathlib import Path

from ..dsh import layout, paths
from ..errors import Refused
from . import places

_OWN_DIRECTORIES = (*layout.HOST_DIRECTORIES, layout.SIDE_CHATS, layout.UPLOAD_CACHE)
_OWN_PATHS = (
    places.JOURNAL,
    places.ASIDE,
    places.DOOMED,
    places.SCRATCH,
    places.RESERVE,
    places.EXECUTOR_LOCK,
    places.TAGS,
    places.POLICY,
)


def check_output(output: str | os.PathLike[str], home: Path) -> None:
    """A new file may lie loose in the home, but only one in dshdb's directory may be written over."""
    target = paths.real(output)
    for own in (*_OWN_DIRECTORIES, *_OWN_PATHS):
        if paths.is_within(target, paths.real(home / own)):
            raise Refused(f"{output} lies among the home's own files, in {home / own}. Choose another place.")
    is_in_home = paths.is_within(target, paths.real(home)) and not paths.is_within(
        target, paths.real(home / places.OWN)
    )
    if is_in_home and os.path.isfile(paths.for_disk(target)):
        raise Refused(f"{output} is a file of the home {home}, and is never replaced. Choose another name.")

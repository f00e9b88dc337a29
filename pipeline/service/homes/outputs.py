"""Checks to make before any work is done: where a result may be written, and that there is a home."""

from collections.abc import Iterable
from pathlib import Path

from ...dsh import layout
from ...errors import NotFound
from ...notices import notice
from ...sync.store.earlier_output import PAGE as PAGE
from ...sync.store.earlier_output import PLAN as PLAN
from ...sync.store.earlier_output import TEXT as TEXT
from ...sync.store.earlier_output import kind_of as kind_of
from ..context import Call, PathName, service
from ..results import Answer


def require_safe_output(call: Call, path: Path, inputs: Iterable[PathName] = (), kind: str | None = TEXT) -> None:
    from ...sync.store.outputs import check_output

    if not path.absolute().parent.is_dir():
        raise NotFound(notice("file.no_directory", path=path))
    check_output(path, call.catalog.home, call.catalog.path, inputs, kind)


@service
def check_output(call: Call, path: Path, inputs: Iterable[PathName] = (), kind: str | None = TEXT) -> Answer:
    """Call this before the work is done, since a change cannot be taken back for want of a place to report it."""
    require_safe_output(call, path, inputs, kind)
    return Answer()


@service
def check_home(call: Call) -> Answer:
    """For a program that would otherwise find out only after it has started."""
    layout.require_home(call.catalog.home)
    return Answer()

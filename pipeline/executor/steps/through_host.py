"""Has a running host make a change, and looks in the home to see that it did."""

import time
from collections.abc import Callable
from pathlib import Path

from ...catalog.settings import LOCAL
from ...dsh.host import links
from ...dsh.host.links import HostLink
from ...dsh.host.loopback import Unreachable
from ...errors import Refused
from ...notices import notice
from ...sync.update.catalog import Catalog
from ..plans import Blocked

_PATIENCE_SECONDS = 5  # the host writes a log a moment after it answers


def find_link(catalog: Catalog, source: str, home: Path) -> HostLink | None:
    """A URL that leads to another home is taken for a mistake, unless the change is to another source."""
    if catalog.host_url:
        try:
            return links.by_url(catalog.host_url, home)
        except Unreachable as error:
            catalog.job.warn(notice("change.url_unused", cause=error))
        except links.OtherHome:
            if source == LOCAL:
                raise
    return links.by_plugin(home)


def ask_and_verify(ask: Callable[[], None], has_happened: Callable[[], bool]) -> None:
    """The home has the last word, since a host whose answer was lost may have made the change all the same."""
    doubt = notice("change.not_shown")
    try:
        ask()
    except Unreachable as error:
        doubt = notice("change.lost_answer", cause=error)
    except Refused as error:
        raise Blocked(error.notice) from None
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while not has_happened():
        if time.monotonic() > deadline:
            raise Blocked(doubt)
        time.sleep(0.1)

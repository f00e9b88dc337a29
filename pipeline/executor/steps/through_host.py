"""Has a running host make a change, and looks in the home to see that it did."""

import time
from collections.abc import Callable
from pathlib import Path

from ...catalog.settings import LOCAL
from ...dsh.host import links
from ...dsh.host.links import HostLink
from ...dsh.host.loopback import Unreachable
from ...errors import Refused
from ...sync.update.catalog import Catalog
from ..plans import Blocked

WAYS_TO_A_HOST = "run `dshdb plugin install`, or give --host-url with the URL that the host printed"
_PATIENCE_SECONDS = 5  # the host writes a log a moment after it answers


def find_link(catalog: Catalog, source: str, home: Path) -> HostLink | None:
    """A URL that leads to another home is taken for a mistake, unless the change is to another source."""
    if catalog.host_url:
        try:
            return links.by_url(catalog.host_url, home)
        except Unreachable as error:
            catalog.job.warn(f"The host's URL was not used: {error}.")
        except links.OtherHome:
            if source == LOCAL:
                raise
    return links.by_plugin(home)


def ask_and_verify(ask: Callable[[], None], has_happened: Callable[[], bool]) -> None:
    """The home has the last word, since a host whose answer was lost may have made the change all the same."""
    doubt = "the host agreed, but this home does not show the change"
    try:
        ask()
    except Unreachable as error:
        doubt = f"{error}, and this home does not show the change"
    except Refused as error:
        raise Blocked(str(error)) from None
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while not has_happened():
        if time.monotonic() > deadline:
            raise Blocked(doubt)
        time.sleep(0.1)

"""Reading several homes into one catalog."""

import re

import msgspec

from ...catalog.settings import LOCAL, Settings, Source
from ...dsh import layout, paths
from ...errors import BadInput, NotFound, Refused
from ...notices import notice
from ...scan.scope import LOGS
from ..context import Call, PathName, service
from ..results import Rows, query

NAME = re.compile(r"^\w[\w.-]{0,63}\Z")  # of a source or a user; it is safe in a key and in a file's name
_RESERVED = (LOCAL, "trash", "backup", "purged", "sha256")
_SOURCES = """
    select source, home, is_writable, is_reachable,
        (select count(*) from sessions where sessions.source = sources.source and state = 'present') as sessions
    from sources order by source <> 'local', source
"""


def _listed(call: Call) -> Rows:
    with call.reading(LOGS) as connection:
        return query(connection, _SOURCES)


@service
def sources(call: Call) -> Rows:
    """The homes in the catalog."""
    return _listed(call)


@service
def add_source(call: Call, directory: PathName, name: str | None = None, *, writable: bool = False) -> Rows:
    """The name defaults to the directory's. Adding the same home again changes only `writable`."""
    home = layout.resolve_home(directory)
    layout.require_home(home)
    if name is None:
        name = re.sub(r"[^\w.-]+", "-", home.name).strip(".-")
    if not NAME.match(name) or name.lower() in _RESERVED:
        raise BadInput(notice("source.bad_name", name=repr(name), reserved=_RESERVED))
    added = Source(name, str(home), writable)

    def with_source(settings: Settings) -> Settings:
        others = [other for other in settings.sources if other.name != name or not paths.is_same(other.home, home)]
        for other in (Source(LOCAL, str(call.catalog.home)), *others):
            if other.name == name or paths.is_same(other.home, home):
                raise Refused(notice("source.taken", name=other.name, home=other.home))
        return msgspec.structs.replace(settings, sources=(*others, added))

    call.catalog.reconfigure(with_source)
    return _listed(call)


@service
def remove_source(call: Call, name: str) -> Rows:
    """Forget a home. Its files stay as they are."""

    def without_source(settings: Settings) -> Settings:
        kept = tuple(source for source in settings.sources if source.name != name)
        if kept == settings.sources:
            raise NotFound(notice("source.not_added", name=repr(name)))
        return msgspec.structs.replace(settings, sources=kept)

    call.catalog.reconfigure(without_source)
    return _listed(call)

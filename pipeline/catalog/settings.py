"""What the catalog remembers beside its rows."""

from typing import TYPE_CHECKING

import msgspec
from msgspec import Struct

from ..dsh.log.limits import Limits

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

LOCAL = "local"


def key_prefix(source: str) -> str:
    return "" if source == LOCAL else f"{source}:"


class Source(Struct, frozen=True):
    name: str
    home: str
    is_writable: bool = False


class Settings(Struct, frozen=True):
    """The user's choices. They outlive rebuilds and upgrades, so fields are only ever added."""

    limits: Limits = Limits()
    sources: tuple[Source, ...] = ()
    vouched: tuple[str, ...] = ()  # paths that cannot be searched, and that the user says refer to nothing


class Progress(Struct):
    """How far the rows have been brought. A rebuild starts it afresh."""

    version: str = ""
    home: str = ""
    fingerprints: dict[str, str] = {}
    cited_spills: list[tuple[str, str]] = []
    prices: str = ""  # the fingerprint of the sources that `_prices` was filled from
    remembered: str = ""  # a checksum of the remembered calls, as their spare copy has them
    new_names: dict[str, str] = {}  # of renamed objects of the user's, until their views have followed
    seal: str = ""
    purges: int = 0
    compact_size: int = 0
    is_parquet: bool = False


class CatalogState(Struct):
    settings: Settings = Settings()
    objects: dict[str, str] = {}  # what dshdb installed, by name; anything else is the user's
    progress: Progress = msgspec.field(default_factory=Progress)


def write_state(connection: "DuckDBPyConnection", state: CatalogState) -> None:
    """One statement replaces the document, so a kill leaves either the old one or the new one."""
    document = [msgspec.json.encode(state).decode()]
    if connection.execute("update _dshdb set memory = ?", document).fetchall() == [(0,)]:
        connection.execute("insert into _dshdb (memory) values (?)", document)

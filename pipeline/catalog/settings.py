"""What the catalog remembers beside its rows."""

from typing import TYPE_CHECKING, Literal

import msgspec
from msgspec import Struct

from ..dsh.log.limits import MIB, Limits

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

LOCAL = "local"
_STORED_DEFAULTS = {"compressed": 32 * MIB, "text": 64 * MIB, "frames": 20_000}


def key_prefix(source: str) -> str:
    return "" if source == LOCAL else f"{source}:"


class Source(Struct, frozen=True):
    name: str
    home: str
    is_writable: bool = False


class Settings(Struct, frozen=True, omit_defaults=True):
    """The user's choices. They outlive rebuilds and upgrades, so fields are only ever added."""

    limits: Limits = msgspec.field(default=Limits(), name="caps")
    sources: tuple[Source, ...] = ()
    vouched: tuple[str, ...] = ()  # paths that cannot be searched, and that the user says refer to nothing
    stored_limits: dict[str, int | None] | None = msgspec.field(default=None, name="limits")

    def __post_init__(self) -> None:
        """Releases up to e249861 stored their default limits too. Only what the user chose is still a cap."""
        if self.stored_limits is not None:
            chosen = {name: value for name, value in self.stored_limits.items() if value != _STORED_DEFAULTS.get(name)}
            msgspec.structs.force_setattr(self, "limits", msgspec.convert(chosen, Limits))
            msgspec.structs.force_setattr(self, "stored_limits", None)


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
    # Unless it is `whole`, the tables of text are hidden.
    text: Literal["absent", "loading", "whole"] = "whole"

    @property
    def has_text(self) -> bool:
        return self.text == "whole"


class CatalogState(Struct):
    settings: Settings = Settings()
    objects: dict[str, str] = {}  # what dshdb installed, by name; anything else is the user's
    progress: Progress = msgspec.field(default_factory=Progress)


def write_state(connection: "DuckDBPyConnection", state: CatalogState) -> None:
    """One statement replaces the document, so a kill leaves either the old one or the new one."""
    document = [msgspec.json.encode(state).decode()]
    if connection.execute("update _dshdb set memory = ?", document).fetchall() == [(0,)]:
        connection.execute("insert into _dshdb (memory) values (?)", document)

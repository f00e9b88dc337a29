"""A spare copy of the settings beside the catalog, for when the catalog is corrupt or cannot be opened."""

from contextlib import suppress
from pathlib import Path

import msgspec

from ..catalog.settings import Settings
from .side_files import replace_privately


def read(catalog: Path) -> Settings | None:
    try:
        return msgspec.json.decode(_path(catalog).read_bytes(), type=Settings)
    except (OSError, msgspec.DecodeError):
        return None


def write(catalog: Path, settings: Settings) -> None:
    """A copy that cannot be written is left out. It is never left out of date."""
    if read(catalog) == settings:
        return
    _path(catalog).unlink(missing_ok=True)
    with suppress(OSError):
        replace_privately(_path(catalog), msgspec.json.encode(settings))


def _path(catalog: Path) -> Path:
    return Path(f"{catalog}.settings")

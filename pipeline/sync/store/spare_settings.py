"""A spare copy of the settings beside the catalog, for when the catalog is deleted, corrupt or cannot be opened."""

from contextlib import suppress
from pathlib import Path

import msgspec

from ...catalog.settings import Settings
from .side_files import SETTINGS, replace_privately


def read(catalog: Path) -> Settings | None:
    try:
        return msgspec.json.decode(SETTINGS.beside(catalog).read_bytes(), type=Settings)
    except (OSError, msgspec.DecodeError):
        return None


def write(catalog: Path, settings: Settings) -> None:
    """A copy that cannot be written is left out. It is never left out of date."""
    if read(catalog) == settings:
        return
    SETTINGS.beside(catalog).unlink(missing_ok=True)
    with suppress(OSError):
        replace_privately(SETTINGS.beside(catalog), msgspec.json.encode(settings))

"""Finds the sources of prices, and tells when one has changed. Every command asks, so this loads neither."""

import hashlib
import os
from importlib.util import find_spec
from pathlib import Path

from ... import user_files
from ...errors import BadInput
from ...notices import notice


def default_path() -> Path:
    import platformdirs

    return platformdirs.user_config_path("dshdb", appauthor=False) / "prices.toml"


def own_file(given: Path | None = None) -> Path | None:
    """The given file, else $DSHDB_PRICES, else the default one if it exists."""
    if chosen := given or os.environ.get("DSHDB_PRICES", "").strip():
        return Path(chosen).expanduser()
    return default_path() if os.path.exists(default_path()) else None


def fingerprint() -> str:
    """Changes with the user's file, and when another version of genai-prices is installed."""
    path, library = own_file(), find_spec("genai_prices")
    try:
        content = user_files.read_bytes(path, notice("prices.file", path=path)) if path else None
    except (OSError, BadInput) as error:
        content = str(error).encode(errors="replace")
    listed = Path(library.origin).with_name("data.py").stat() if library and library.origin else None
    return hashlib.sha256(ascii([path, content, listed and (listed.st_size, listed.st_mtime)]).encode()).hexdigest()

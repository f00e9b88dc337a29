"""Finds the sources of prices, and tells when one has changed. Every command asks, so this loads neither."""

import hashlib
import os
import time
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
    """Changes with the user's file, when another version of genai-prices or holidays is installed, and each year."""
    path = own_file()
    try:
        content = user_files.read_bytes(path, notice("prices.file", path=path)) if path else None
    except (OSError, BadInput) as error:
        content = str(error).encode(errors="replace")
    lists = [_stamp("genai_prices", "data.py"), _stamp("holidays", "countries/china.py")]
    return hashlib.sha256(ascii([path, content, lists, time.gmtime().tm_year]).encode()).hexdigest()


def _stamp(library: str, file: str) -> tuple[int, float] | None:
    if not ((found := find_spec(library)) and found.origin):
        return None
    status = (Path(found.origin).parent / file).stat()
    return status.st_size, status.st_mtime

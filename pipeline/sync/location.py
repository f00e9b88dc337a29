"""Where a home's catalog is, and which paths no other output may take."""

import hashlib
import os
from pathlib import Path

from ..dsh import paths
from ..errors import BadInput, Refused
from ..journal import outputs
from . import spare_settings

PathName = str | os.PathLike[str] | None


def catalog_path(home: Path, db: PathName) -> Path:
    """The given file, else $DSHDB_DB, else one for this home in the user's data directory."""
    if db is not None and not os.fspath(db).strip():
        raise BadInput("the catalog's path is empty. Name a file, or leave it out to use the default.")
    chosen = db or os.environ.get("DSHDB_DB", "").strip()
    path = Path(chosen).expanduser().resolve() if chosen else _default_path(home)
    if "?" in paths.for_people(path):
        raise BadInput(f"DuckDB cannot write to {path}, because of the '?'.", "db")
    has_catalog_files = any(os.path.exists(f"{path}{ending}") for ending in (".settings", ".lock"))
    if not (path.exists() and (path.suffix == ".duckdb" or has_catalog_files)):
        outputs.check_output(path, home)
    return path


def _default_path(home: Path) -> Path:
    import platformdirs

    name = hashlib.sha256(os.fsencode(os.path.normcase(home.resolve()))).hexdigest()[:16]
    return platformdirs.user_data_path("dshdb", appauthor=False) / f"home-{name}.duckdb"


def check_output(output: str | os.PathLike[str], home: Path, catalog: Path) -> None:
    """Refuse a path for a report, plan, package or result that would replace the catalog or a home's own file."""
    if paths.real(output) in (paths.real(f"{catalog}{ending}") for ending in ("", ".wal", ".settings")):
        raise Refused(f"{output} is the catalog itself. Choose another file.")
    settings = spare_settings.read(catalog)
    for each in (home, *(Path(source.home) for source in (settings.sources if settings else ()))):
        outputs.check_output(output, each)

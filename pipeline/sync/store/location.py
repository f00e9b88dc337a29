"""Where a home's catalog is."""

import hashlib
import os
from pathlib import Path

from ...dsh import paths
from ...errors import BadInput
from ...journal import outputs
from ...notices import notice
from . import side_files

PathName = str | os.PathLike[str] | None


def catalog_path(home: Path, db: PathName) -> Path:
    """The given file, else $DSHDB_DB, else one for this home in the user's data directory."""
    if db is not None and not os.fspath(db).strip():
        raise BadInput(notice("catalog.empty_path"))
    chosen = db or os.environ.get("DSHDB_DB", "").strip()
    path = Path(chosen).expanduser().resolve() if chosen else default_path(home)
    if "?" in paths.for_people(path):
        raise BadInput(notice("catalog.question_mark", path=path))
    has_catalog_files = any(kind.beside(path).exists() for kind in (side_files.SETTINGS, side_files.LOCK))
    if not (path.exists() and (path.suffix == ".duckdb" or has_catalog_files)):
        outputs.check_output(path, home)
    return path


def default_path(home: Path) -> Path:
    import platformdirs

    name = hashlib.sha256(os.fsencode(os.path.normcase(home.resolve()))).hexdigest()[:16]
    return platformdirs.user_data_path("dshdb", appauthor=False) / f"home-{name}.duckdb"


def default_catalogs(home: Path) -> list[Path]:
    """Those of every home, even if only the files beside one are left."""
    names = default_path(home).parent.glob("home-*.duckdb*")
    return sorted({path.with_name(f"{path.name.partition('.')[0]}.duckdb") for path in names})


def is_default(catalog: Path, home: Path) -> bool:
    """Also where it is named in full, as `dshdb status` prints it."""
    return catalog.name.startswith("home-") and paths.is_same(catalog, default_path(home))

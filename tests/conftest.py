"""Every test gets a home, a catalog and a user directory of its own."""

import gc
import os
import shutil
import sys
import tarfile
import tempfile
from itertools import count
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

os.environ["TZ"] = "UTC"  # before DuckDB reads it
os.environ["DSHDB_LANG"] = "en"
if "PYTEST_XDIST_WORKER" in os.environ:
    os.environ.pop("LD_PRELOAD", None)  # CI's allocator is for the workers, and not for the programs that they start
pytest.register_assert_rewrite("tests.client")

from dshdb.catalog.settings import write_state  # noqa: E402
from dshdb.sync.store import database  # noqa: E402

from .builder import Home  # noqa: E402
from .client import Client  # noqa: E402
from .platforms import mend_realpath_under_wine  # noqa: E402

if sys.platform == "win32":
    mend_realpath_under_wine()

ROOT = Path(__file__).parent.parent
# Homes and logs that other people's programs wrote. They are no part of this project, so their tests are optional.
REFERENCE = Path(os.environ.get("DSHDB_TEST_REFERENCE", ROOT.parent / "shared"))
RECORDED = sorted(path.name.removesuffix(".tar.gz") for path in REFERENCE.glob("homes/*.tar.gz"))

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def isolated(tmp_path, monkeypatch):
    user, temporary = tmp_path / "user", tmp_path / "temp"
    user.mkdir()
    temporary.mkdir()
    for name in [name for name in os.environ if name.startswith(("DSH", "XDG_", "COLUMNS"))]:
        monkeypatch.delenv(name)
    for name, path in {"HOME": user, "USERPROFILE": user, "TMPDIR": temporary}.items():
        monkeypatch.setenv(name, str(path))
    monkeypatch.setenv("WIN_PD_OVERRIDE_LOCAL_APPDATA", str(user))  # on Windows, platformdirs goes by neither of those
    monkeypatch.setenv("DSHDB_LANG", "en")
    monkeypatch.setenv("DSHDB_DB", str(user / "default.duckdb"))
    monkeypatch.setattr(tempfile, "tempdir", str(temporary))


@pytest.fixture(scope="session")
def empty_catalog(tmp_path_factory):
    """Installing the schema takes longer than most tests do, so they start from a copy."""
    folder = tmp_path_factory.mktemp("empty")
    db = folder / "catalog.duckdb"
    Client(Home(folder / "home"), db).run("usage")  # so it has no text, and each test shows that it gets what it needs
    with database.connect(db, read_only=False) as connection:
        state = database.read_state(connection, db)
        state.progress.home = ""
        write_state(connection, state)
    return db


@pytest.fixture
def new_client(tmp_path, empty_catalog):
    """A client with a catalog of its own, for a new home unless given one."""
    numbers = count()

    def make(home=None):
        number = next(numbers)
        db = shutil.copy(empty_catalog, tmp_path / f"catalog-{number}.duckdb")
        return Client(home or Home(tmp_path / f"home-{number}"), db)

    return make


@pytest.fixture
def dsh(new_client):
    return new_client()


@pytest.fixture
def home(dsh):
    return dsh.home


@pytest.fixture(params=RECORDED)
def recorded(request, tmp_path, new_client):
    """A client for a home that a real host wrote. `expected.json` lies beside the home."""
    with tarfile.open(REFERENCE / "homes" / f"{request.param}.tar.gz") as archive:
        archive.extractall(tmp_path / "recorded", filter="tar")
    (path,) = (tmp_path / "recorded").glob("*/home")
    return new_client(Home(path))


def pytest_collection_modifyitems(items):
    """Slow tests first, and the slowest by far before them, so that parallel workers finish together."""
    items.sort(
        key=lambda item: (
            not ("every_step" in item.name and "purge" in item.name),
            item.get_closest_marker("slow") is None,
        )
    )


def pytest_collection_finish():
    """What has been imported and collected stays to the end, so the garbage collector need not keep looking at it."""
    gc.freeze()

"""Unpacks what a release stored, and tells it where it now is."""

import json
import tarfile
from pathlib import Path

import duckdb

from ..client import Client

RELEASED = Path(__file__).parents[2] / "fixtures" / "released"
RECORDED_AT = "/srv/dshdb-fixture"


def read_json(path):
    return json.loads(path.read_text("utf-8"))


def files(folder):
    """Every file's content by relative path, without locks."""
    found = (path for path in folder.rglob("*") if path.is_file() and path.suffix != ".lock")
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in found}


class Release:
    """A copy of one release's files. `record.py` says what they are."""

    def __init__(self, folder, path):
        with tarfile.open(folder / "stored.tar.xz") as archive:
            archive.extractall(path, filter="data")
        self.path, self.home, self.db = path, path / "home", path / "catalog.duckdb"
        self.dsh = Client(self.home, self.db)
        self.answers = read_json(path / "answers.json")

    def _moved(self, text, *names):
        """JSON text, with the recorded paths of these files replaced by those of their copies."""
        for name in names:
            text = text.replace(json.dumps(f"{RECORDED_AT}/{name}"), json.dumps(str(self.path / name)))
        return text

    def relocate_catalog(self):
        """Edits the file in the release's own format, so that the installed dshdb has not opened it before the test."""
        with duckdb.connect(self.db) as connection:
            ((memory,),) = connection.execute("select memory from _dshdb").fetchall()
            connection.execute("update _dshdb set memory = ?", [self._moved(memory, "home", "laptop")])

    def relocate_plans(self):
        for plan in (self.path / "plans").iterdir():
            plan.write_text(self._moved(plan.read_text("utf-8"), "home", "laptop.dsh.gz"), "utf-8")

    def relocate_parquet(self):
        """The folder's catalog names the files by absolute path. Its other views and its macros stay as they are."""
        here = self.path.as_posix().replace("'", "''")
        with duckdb.connect(self.path / "lake" / "catalog.duckdb") as connection:
            views = connection.execute("select sql from duckdb_views() where contains(sql, ?)", [RECORDED_AT])
            for (sql,) in views.fetchall():
                connection.execute(sql.replace("CREATE VIEW", "CREATE OR REPLACE VIEW", 1).replace(RECORDED_AT, here))

    def original(self, session_id):
        """A session's files from before the release changed anything."""
        return session_files(self.path / "original", session_id)


def session_files(home, session_id):
    """With the project directory in each path, so that a session in the wrong place differs."""
    return {name: data for name, data in files(home / "sessions").items() if name.split("/")[1] == session_id}

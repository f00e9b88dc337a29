"""Builds the template of the catalog again, after a change to `queries/`: python -m tests.template"""

import shutil
import tempfile
from pathlib import Path

import zstandard
from dshdb.sync.store import template

with tempfile.TemporaryDirectory() as scratch:
    template.build(file := Path(scratch, "template.duckdb"))
    shutil.rmtree(template.BUILT_FOLDER, ignore_errors=True)
    template.BUILT_FOLDER.mkdir()
    template.built_file().write_bytes(zstandard.compress(file.read_bytes(), level=19))

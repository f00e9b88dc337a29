"""Writes the example home and the generated pages again: python -m tests.manual"""

import shutil
import tempfile
from pathlib import Path

from ..client import Client
from . import example_home, reference

root = Path(__file__).parents[2]
shutil.rmtree(root / "fixtures/home", ignore_errors=True)
home = example_home.write(root / "fixtures/home")
with tempfile.TemporaryDirectory() as scratch:
    pages = {
        "commands": reference.commands(),
        "schema": reference.schema(Client(home, Path(scratch, "catalog.duckdb"))),
    }
shutil.copyfile(root / "queries/cookbook.md", root / "docs/cookbook.md")
for name, page in pages.items():
    (root / "docs" / f"{name}.md").write_text(page, "utf-8", newline="\n")

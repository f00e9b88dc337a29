"""Imports run one way, and only what a command needs is loaded."""

import ast
import subprocess
import sys

from .conftest import ROOT

LAYERS = ["dsh", "projection", "journal", "catalog", "scan", "sync", "transfer", "executor", "service", "render", "cli"]


def test_no_layer_imports_a_later_one():
    for rank, layer in enumerate(LAYERS):
        for path in (ROOT / "pipeline" / layer).rglob("*.py"):
            depth = len(path.relative_to(ROOT / "pipeline").parts)
            for node in ast.walk(ast.parse(path.read_text("utf-8"))):
                if isinstance(node, ast.ImportFrom) and node.level == depth:
                    names = [node.module] if node.module else [alias.name for alias in node.names]
                    assert {name.partition(".")[0] for name in names}.isdisjoint([*LAYERS[rank + 1 :], "api"]), path


def test_help_imports_no_duckdb():
    command = [sys.executable, "-X", "importtime", "-m", "dshdb", "--help"]
    imported = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert "click" in imported
    assert "duckdb" not in imported

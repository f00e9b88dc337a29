"""Front ends hold no SQL, and only what a command needs is loaded. CI also runs lint-imports."""

import ast
import re
import subprocess
import sys

import click
import dshdb
from dshdb.cli.main import cli

from .conftest import ROOT

SOURCE = {path.relative_to(ROOT / "pipeline").as_posix(): path for path in (ROOT / "pipeline").rglob("*.py")}
SQL = re.compile(r"\bselect\b.+\bfrom\b|^\s*from \w+(\(| where| join| order|$)|\bgroup by\b", re.DOTALL)


def nodes_in(*folders):
    for name, path in SOURCE.items():
        if name.startswith(folders):
            yield from ((name, node) for node in ast.walk(ast.parse(path.read_text("utf-8"))))


def pieces_of_sql(*folders):
    """Help texts may show SQL, and are left out."""
    nodes = list(nodes_in(*folders))
    help_texts = {node.value for _, node in nodes if isinstance(node, ast.Expr)}
    strings = [(name, node) for name, node in nodes if isinstance(node, ast.Constant) and node not in help_texts]
    found = [name for name, node in strings if isinstance(node.value, str) and SQL.search(node.value)]
    return found + [name for name, node in nodes if isinstance(node, ast.Attribute) and node.attr == "execute"]


def test_no_front_end_holds_sql():
    assert pieces_of_sql("cli/", "web/", "mcp/", "api.py", "render/") == []
    assert len(pieces_of_sql("sync/")) > 20  # so the pattern does find SQL


def test_whatever_the_command_line_can_do_python_can():
    called = {
        node.func.attr
        for _, node in nodes_in("cli/")
        if isinstance(node, ast.Call) and node.args and ast.unparse(node.args[0]).startswith("app.context")
    }
    assert len(called) > len(cli.list_commands(click.Context(cli))) / 2
    assert called - set(dir(dshdb.Client)) == set()


def test_help_imports_no_duckdb():
    command = [sys.executable, "-X", "importtime", "-m", "dshdb", "--help"]
    imported = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert "click" in imported
    assert not re.search(r"\| +_?duckdb\b", imported)

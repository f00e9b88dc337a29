"""The Python of the page on the plugin runs."""

from .test_manual import blocks, example

__all__ = ["example"]


def test_it_installs_and_removes(example, capsys):
    (code,) = blocks("plugin.md", "python")
    exec(code, {})
    assert "'installed'" in capsys.readouterr().out
    assert {row["action"] for row in example.json("history")} == {"install-plugin", "remove-plugin"}

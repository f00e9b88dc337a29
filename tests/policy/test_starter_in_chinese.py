"""The starter policy differs between the languages only in its remarks."""

import re
from importlib import resources


def settings(name):
    """Those in force, and those that are there to be uncommented."""
    text = resources.files("dshdb.policy").joinpath(name).read_text("utf-8")
    return re.findall(r"(?m)^(?:# )?(?:\w+ = \S+|\[\[\w+\]\])", text)


def test_both_have_the_same_settings():
    assert len(settings("starter.toml")) > 10
    assert settings("starter.zh.toml") == settings("starter.toml")

"""Every requirement says how old a release may be."""

import tomllib

from .conftest import ROOT


def test_every_requirement_has_a_lower_bound():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    groups = [project["dependencies"], *project["optional-dependencies"].values()]
    assert [name for group in groups for name in group if ">=" not in name and "==" not in name] == []

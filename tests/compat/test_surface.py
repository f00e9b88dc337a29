"""A program written against a release keeps working: its public names may grow, but never go or change."""

from importlib.metadata import entry_points

import pytest

from . import routes, surface
from .release import read_json
from .surface import lost


@pytest.fixture
def promised(folder):
    return read_json(folder / "surface.json")


def test_the_command_is_installed_under_its_name():
    (script,) = entry_points(group="console_scripts", name="dshdb")
    assert callable(script.load())


def test_commands_flags_and_routes(promised):
    assert lost(promised["commands"], surface.commands()) == []
    assert lost(promised.get("routes", {}), routes.installed()) == []  # early releases had no server


@pytest.mark.slow
@pytest.mark.parametrize("part", ["json of reads", "json of writes"])
def test_json_keys_and_exit_statuses(promised, release, part):
    statuses = {line: facts["status"] for line, facts in promised[part].items()}
    assert lost(promised[part], surface.json_output(release, statuses)) == []


def test_tables_views_and_macros(promised, untouched):
    assert lost(promised["sql"], surface.sql(untouched)) == []


def test_python_names(promised, untouched):
    assert lost(promised["python"], surface.python(untouched)) == []


BEFORE = {
    "columns": {"a": "BIGINT", "b": "VARCHAR"},
    "parameters": {"x": {"position": 0}, "y": {"position": 1, "default": 3, "choices": [3, 4]}},
    "must be given": ["x"],
}


@pytest.mark.parametrize(
    "change",
    [
        {"columns": {"a": "BIGINT", "new": "DATE", "b": "VARCHAR"}},
        {"parameters": BEFORE["parameters"] | {"z": {"position": 2, "default": 0}}},
        {"parameters": {"x": {"position": 0}, "y": {"position": 1, "default": 3, "choices": [2, 3, 4]}}},
        {"must be given": []},
    ],
)
def test_an_addition_is_no_loss(change):
    assert lost(BEFORE, BEFORE | change) == []


@pytest.mark.parametrize(
    "change",
    [
        {"columns": {"a": "BIGINT", "renamed": "VARCHAR"}},
        {"columns": {"a": "DOUBLE", "b": "VARCHAR"}},
        {"parameters": {"x": {"position": 0}, "y": {"position": 2, "default": 3, "choices": [3, 4]}}},
        {"parameters": {"x": {"position": 0}, "y": {"position": 1, "default": 4, "choices": [3, 4]}}},
        {"parameters": {"x": {"position": 0}, "y": {"position": 1, "default": 3, "choices": [3]}}},
        {"must be given": ["x", "y"]},
    ],
)
def test_any_other_change_is_a_loss(change):
    assert len(lost(BEFORE, BEFORE | change)) == 1

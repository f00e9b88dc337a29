"""However sessions leave a workspace and come back, they end up in the order that they had."""

import random

import pytest
from dshdb import requests

from ...builder import Log
from ...client import host_running
from ..scenes import listed

NAMES = list("abcde")


@pytest.fixture(autouse=True)
def workspace(home):
    for name in NAMES:
        home.add(Log(name).turn())
    home.index(app=NAMES)


def test_in_two_steps_and_past_a_new_conversation(dsh, home):
    dsh.do(requests.Delete(("b", "c", "d")))
    home.add(Log("new").turn())
    home.index(app=["new", "a", "e"])
    dsh.do(requests.Restore(("d",)))
    dsh.do(requests.Restore(("b", "c")))
    assert listed(home) == ["new", *NAMES]


def shuffle_about(dsh, seed):
    chance, absent = random.Random(seed), set()
    for _ in range(4):
        name = chance.choice(NAMES)
        alike = [other for other in NAMES if (other in absent) == (name in absent)]
        keys = tuple(chance.sample(alike, min(2, len(alike))))
        dsh.do(requests.Restore(keys) if name in absent else requests.Delete(keys))
        absent ^= set(keys)
    for name in chance.sample(sorted(absent), len(absent)):
        dsh.do(requests.Restore((name,)))


@pytest.mark.thorough
@pytest.mark.parametrize("seed", range(2))
def test_in_any_steps(dsh, home, seed):
    shuffle_about(dsh, seed)
    assert listed(home) == NAMES


@pytest.mark.thorough
def test_while_the_edits_wait_for_a_host(dsh, home):
    dsh.do(requests.Delete(("a", "b", "d")))
    with host_running(home):
        for name in "dab":
            dsh.do(requests.Restore((name,)))
    dsh.recover()
    assert listed(home) == NAMES

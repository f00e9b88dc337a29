"""For every action, what its plan says of an item is what `undo` then does."""

import dshdb
import msgspec
import pytest
from dshdb import requests
from dshdb.dsh import layout
from dshdb.executor.actions import ACTIONS, undo
from dshdb.executor.steps.undoing import GONE
from dshdb.journal import places
from dshdb.journal.runs import finished_runs
from dshdb.journal.state import read_journal

from ..builder import Log
from ..client import held_open
from ..mock_host import mock_host
from . import test_faults
from .scenes import family
from .test_faults import AT_ONCE, BACKED_UP, HEAD, after

FAULT_SCENES = {
    "delete": (requests.Delete, "reversible"),
    "prune with a backup": (requests.Prune, "reversible"),
    "delete for good": (requests.Delete, "destructive"),
    "restore": (requests.Restore, "reversible"),
    "restore a backup": (requests.Restore, "reversible"),
    "purge": (requests.Purge, "destructive"),
    "empty the trash": (requests.EmptyTrash, "destructive"),
    "gc attachments": (requests.CollectAttachments, "reversible"),
    "gc subagents": (requests.CollectSubagents, "reversible"),
    "gc residue": (requests.CollectResidue, "reversible"),
    "pin": (requests.Flag, "reversible"),
    "compress": (requests.Compress, "lossless"),
    "repair": (requests.Repair, "reversible"),
    "undo a repair": (requests.Undo, "reversible"),
    "decompress": (requests.Decompress, "lossless"),
    "import": (requests.Import, "reversible"),
    "import an update": (requests.Import, "reversible"),
    "move": (requests.Move, "reversible"),
    "undo a move": (requests.Undo, "reversible"),
    "tag": (requests.Tag, "reversible"),
    "clean": (requests.Clean, "reversible"),
    "undo a delete": (requests.Undo, "reversible"),
    "undo gc residue": (requests.Undo, "lossless"),
    "save a policy": (requests.SavePolicy, "reversible"),
    "install the plugin": (requests.InstallPlugin, "reversible"),
    "remove the plugin": (requests.RemovePlugin, "reversible"),
}


def only_in_the_index(request):
    def prepare(dsh):
        dsh.home.add(Log("s").turn())
        dsh.home.index(app=["s", "elsewhere"])
        return request

    return prepare


def orphan_for_good(dsh):
    test_faults.orphaned_upload(dsh)
    return requests.CollectAttachments(AT_ONCE, permanent=True)


OTHER_SCENES = {
    "delete a missing session": (only_in_the_index(requests.Delete(("elsewhere",))), "destructive"),
    "gc an index entry": (only_in_the_index(requests.CollectResidue()), "destructive"),
    "delete for good after a backup": (after(then=BACKED_UP), "reversible"),
    "gc attachments for good": (orphan_for_good, "destructive"),
}


def check_effect(dsh, request, effect):
    client = dshdb.Client(dsh.home, dsh.db)
    plan = dsh.plan(request)
    assert [(item.effect, item.is_reversible) for item in plan.items] == [(effect, effect == "reversible")]
    applied = client.apply(plan)
    assert [result.outcome for result in applied.results] == ["done"]
    assert applied.can_be_undone == (effect == "reversible")
    last = finished_runs(read_journal(dsh.home.path))[applied.run][-1]
    assert undo.effect_of(msgspec.structs.replace(last, effect=None)) == effect  # as an older journal has it
    results = dsh.do(requests.Undo(applied.run))
    assert {result.outcome == "done" for result in results} <= {effect == "reversible"}
    assert any(result.notice == GONE for result in results) == (effect == "destructive")
    assert results or effect == "lossless"


def test_every_action_has_a_fault_scene_and_is_checked_here():
    assert FAULT_SCENES.keys() == test_faults.ACTIONS.keys()
    assert {request for request, _ in FAULT_SCENES.values()} | test_faults.WITH_A_HOST == ACTIONS.keys()
    assert set(requests.AnyRequest.__args__) == ACTIONS.keys()


@pytest.mark.thorough
@pytest.mark.parametrize("scene", FAULT_SCENES)
def test_the_effect_is_what_undo_does(dsh, scene):
    kind, effect = FAULT_SCENES[scene]
    request = test_faults.ACTIONS[scene](dsh)
    assert type(request) is kind
    check_effect(dsh, request, effect)


@pytest.mark.thorough
@pytest.mark.parametrize("scene", OTHER_SCENES)
def test_so_it_is_where_the_item_decides(dsh, scene):
    prepare, effect = OTHER_SCENES[scene]
    check_effect(dsh, prepare(dsh), effect)


@pytest.mark.thorough
def test_so_it_is_with_a_host(dsh, home, tmp_path):
    home.add(titled := Log("titled").turn().title("First"), plain=True)
    home.add(Log("untitled").turn(), plain=True)
    home.index(app=["titled", "untitled"])
    with held_open(home, titled):
        dsh.do(requests.Delete(("titled",), when_closed=True))
        check_effect(dsh, requests.CancelDelete(("titled",)), "lossless")
    with mock_host(home, tmp_path / "host") as host:
        host.install_plugin()
        check_effect(dsh, requests.Rename(("titled",), title="Second"), "reversible")
        check_effect(dsh, requests.Rename(("untitled",), title="First"), "lossless")


def test_the_terminal_and_json_show_it(dsh, home):
    home.add(Log("s").turn())
    home.index(app=["s", "elsewhere"])
    rows = dsh.json("delete", "s", "elsewhere", "--dry-run")
    assert [(row["effect"], row["is_reversible"]) for row in rows] == [("reversible", True), ("destructive", False)]
    shown = dsh.run("delete", "s", "elsewhere", "--dry-run")
    assert "destructive" in shown.stdout
    assert "deleting 1 item PERMANENTLY" in shown.stderr


def test_a_delete_that_waits_makes_its_backup(dsh, home):
    with held_open(home, family(home)):
        assert dsh.change("delete", *HEAD, "--when-closed", "--backup") == {"session-a": "pending"}
    dsh.recover()
    assert [len(row["session_ids"]) for row in dsh.json("trash", "list", "--backups")] == [2]


def test_archiving_says_that_the_pin_goes(dsh, home):
    home.add(Log("s").turn())
    home.index(app=["s"])
    unpinned = dsh.plan(requests.Flag(("s",), verb="archive"))
    home.index(pinned=["s"], app=["s"])
    assert [result.outcome for result in dsh.apply(unpinned)] == ["blocked"]
    assert "loses its pin" in dsh.json("archive", "s", "--dry-run")[0]["reason"]


def test_a_plan_from_the_homes_policy_is_refused_once_another_is_saved(dsh, home, tmp_path):
    family(home)
    home.write(places.POLICY, b"keep = 0")
    dsh.run("clean", "--save-plan", plan := tmp_path / "plan.json")
    for policy in (b"keep = 0\n[[workspace]]\nmatch = 'app'\nkeep = 99", b"keep = "):
        home.write(places.POLICY, policy)
        assert "policy has been changed" in dsh.error("apply", plan, "--yes")
    assert home.files(layout.TRASH) == {}
    home.write(places.POLICY, b"keep = 0  # only a comment is new")
    assert set(dsh.change("apply", plan).values()) == {"done"}

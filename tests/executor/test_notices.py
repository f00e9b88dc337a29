"""What a change says has a code, names conversations by their titles, and can be said in Chinese."""

import json

import dshdb
import pytest
from dshdb import DshdbError, requests
from dshdb.executor.plans import IN_USE, Plan
from dshdb.notices import word
from dshdb.service.cleanup.changes import plan_title

from ..builder import Log, png
from ..client import held_open


@pytest.fixture
def client(dsh, home):
    for name, title in (("session-a", "Jam"), ("session-b", "Bread")):
        log = Log(name).turn()
        log.title(title)
        home.add(log, days_old=40)
    home.index(pinned=["session-a"], app=["session-a", "session-b"])
    return dshdb.Client(home.path, dsh.db)


def test_a_plan_names_the_title_to_people_and_the_key_to_programs(client):
    (item,) = client.plan(requests.Delete(("session-a",))).plan.items
    assert (item.reason, item.notice.code) == ("session-a is pinned", "guard.pinned")
    assert word(item.notice, "zh", "terminal") == "「Jam」已置顶"


def test_so_does_a_guard_in_a_preview_and_in_a_result(client, home):
    planned = client.plan(requests.Delete(("session-b",)))
    with held_open(home, Log("session-b")):
        for said in (client.preview(planned).plan.items[0].notice, client.apply(planned).results[0].notice):
            assert said.code == IN_USE
            assert word(said, "en", "terminal").startswith("“Bread” is in use")


def test_an_undo_that_has_nothing_to_do_still_has_a_title(client):
    run = client.apply(client.plan(requests.Delete(("session-b",)))).run
    client.apply(client.plan(requests.Restore(("session-b",))))
    (item,) = client.plan(requests.Undo(run)).plan.items
    assert (item.title, item.notice.code) == ("Bread", "undo.back")


def test_a_picture_is_known_by_its_kind(client, home):
    home.image(png(1))
    plan = client.plan(requests.CollectAttachments(requests.Collecting(grace=0), permanent=True)).plan
    (item,) = plan.items
    assert (item.kind, item.title, word(item.title_notice, "zh")) == ("image", "image", "图片")
    assert plan_title(plan).code == "plan.destroy"


def test_a_reason_that_an_earlier_release_saved_is_quoted(client, tmp_path):
    client.plan(requests.Delete(("session-a",))).plan.save(path := tmp_path / "plan.json")
    saved = json.loads(path.read_bytes())
    assert Plan.load(path).items[0].notice.code == "guard.pinned"
    del saved["items"][0]["notice"]
    path.write_text(json.dumps(saved))
    (result,) = client.apply(Plan.load(path)).results
    assert (result.reason, result.notice.code) == ("session-a is pinned", "plan.earlier_reason")


def test_a_bad_package_is_called_what_the_user_calls_it(client, tmp_path):
    (upload := tmp_path / "upload-1234").write_bytes(b"no package")
    with pytest.raises(DshdbError) as refusal:
        client.plan(requests.Import((str(upload),), names=("jam.dsh.gz",)))
    assert "jam.dsh.gz" in str(refusal.value) and "upload-1234" not in str(refusal.value)


def test_a_backup_is_named_as_the_reason_why_a_permanent_delete_can_be_undone(client):
    planned = client.plan(requests.Delete(("session-b",), disposal=requests.Disposal(backup=True, permanent=True)))
    assert [said.code for said in planned.notices] == ["trash.backup_stays"]


def test_a_key_that_has_gone_to_the_trash_is_named_by_its_title(client):
    client.apply(client.plan(requests.Delete(("session-b",))))
    (item,) = client.plan(requests.Flag(("session-b",), whole_keys=True)).plan.items
    assert "'session-b'" in item.reason and "「Bread」" in word(item.notice, "zh", "window")

"""`move` follows a project folder to another path, and `undo` takes that back."""

import json

import pytest
from dshdb import BadInput, NotFound, requests
from dshdb.dsh import layout

from ...builder import Log
from ...client import held_open

CHANGE = "working-directory/change"
OLD, NEW = r"C:\Work\app", r"D:\shop"


def move(dsh, old=OLD, new=NEW):
    return outcome(dsh, requests.Move(old, str(new)))


def outcome(dsh, request):
    (result,) = dsh.do(request)
    return result.outcome if result.outcome == "done" else result.notice.code


def directories(dsh):
    return dict(dsh.sql("select session_key, cwd from sessions where state = 'present'"))


def index(home, pinned=(), **workspaces):
    """Each keyword is a workspace, with its path and its session ids."""
    home.index(pinned, **{name: ids for name, (_, ids) in workspaces.items()})
    document = home.read_index()
    document["global"]["defaultWorkspaceId"] = document["global"]["workspaceIds"][0]
    for name, (path, _) in workspaces.items():
        document["tables"]["workspaces"][f"w-{name}"]["path"] = path
    home.write(layout.INDEX, (json.dumps(document, indent=2) + "\n").encode())


def workspaces(home):
    return {name: (w["path"], w["sessionIds"]) for name, w in home.read_index()["tables"]["workspaces"].items()}


@pytest.mark.parametrize("plain", [False, True])
def test_all_at_or_below_the_folder_follows_and_comes_back_byte_for_byte(dsh, home, plain):
    head = Log("a", OLD).turn()
    for log in (head, head.subagent("child").turn(), Log("old", r"c:/work/APP/web", version=0).turn()):
        home.add(log, days_old=9, plain=plain)
    home.add(Log("beside", OLD + "le").turn(), plain=plain)
    index(home, ["a"], app=(OLD, ["a"]), web=(OLD + r"\Web", ["old"]), apple=(OLD + "le", ["beside"]))
    cache = home.cache("a", OLD, title={"val": "Mine"}, workingDirectory={"val": OLD})
    facts = "select session_key, modified_at, last_active_at, is_pinned from sessions order by 1"
    before, known = home.files(), dsh.sql(facts)

    assert move(dsh, "c:/WORK//app/", "d:/shop/") == "done"
    assert directories(dsh) == {"a": r"d:\shop", "child": r"d:\shop", "old": r"d:\shop\Web", "beside": OLD + "le"}
    assert home.folder(Log("child", r"d:\shop")).is_dir()
    assert not home.folder(head).parent.exists()
    assert workspaces(home)["w-web"] == (r"d:\shop\Web", ["old"])
    record = json.loads(cache.read_bytes())["record"]
    assert (record["identity"]["cwd"], record["rows"]) == (r"d:\shop", {"title": {"val": "Mine"}})
    assert dsh.sql(facts) == known

    assert outcome(dsh, requests.Undo()) == "done"
    assert home.files() == before


def test_a_home_from_another_system(dsh, home, tmp_path):
    home.add(Log("a", OLD + r"\web").turn())
    home.add(Log("b", "/srv/app/web").turn())
    (new := tmp_path.resolve() / "项目").mkdir()
    assert set(dsh.change("move", OLD, new).values()) == {"done"}
    assert move(dsh, "/srv/app") == "done"
    assert directories(dsh) == {"a": str(new / "web"), "b": NEW + r"\web"}


def test_a_workspace_merges_into_the_one_that_is_there(dsh, home):
    home.add(Log("a", OLD).turn())
    home.add(Log("b", NEW).turn())
    index(home, ["a"], app=(OLD, ["a"]), shop=(NEW, ["b"]))
    before = home.files()
    assert move(dsh, OLD, "d:/SHOP") == "done"
    assert (workspaces(home), directories(dsh)) == ({"w-shop": (NEW, ["b", "a"])}, {"a": NEW, "b": NEW})
    settings = home.read_index()["global"]
    assert (settings["workspaceIds"], settings["defaultWorkspaceId"]) == (["w-shop"], "w-shop")
    assert settings["pinnedSessionIds"] == ["a"]
    assert outcome(dsh, requests.Undo()) == "done"
    assert home.files() == before


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        (r"C:\a", r"C:\a\b", {"top": r"C:\a\b", "below": r"C:\a\b"}),
        (r"C:\a", "C:\\", {"top": "C:\\", "below": r"C:\b"}),
        (r"C:\a\b", r"C:\a-b", {"top": r"C:\a", "below": r"C:\a-b"}),  # both have one project directory
        (r"C:\a", r"C:\A", {"top": r"C:\A", "below": r"C:\A\b"}),
    ],
)
def test_paths_that_overlap(dsh, home, old, new, expected):
    home.add(Log("top", r"C:\a").turn())
    home.add(Log("below", r"C:\a\b").turn())
    index(home, top=(r"C:\a", ["top"]), below=(r"C:\a\b", ["below"]))
    assert move(dsh, old, new) == "done"
    assert directories(dsh) == expected
    assert {name: path for path, ids in workspaces(home).values() for name in ids} == expected


@pytest.mark.parametrize("kind", [CHANGE, "workspace-root/change"])
def test_a_directory_that_was_entered_later_follows(dsh, home, kind):
    home.add(Log("inside", OLD).turn().emit(kind, {"cwd": OLD + r"\docs"}).turn())
    home.add(Log("visitor", r"C:\other").turn().emit(kind, {"cwd": OLD}).turn())
    home.add(Log("left", OLD).turn().emit(kind, {"cwd": r"C:\other"}).turn())
    assert move(dsh) == "done"
    last = f"select session_key, arg_max(data ->> 'cwd', seq) from events where type = '{kind}' group by 1"
    assert dict(dsh.sql(last)) == {"inside": NEW + r"\docs", "visitor": NEW, "left": r"C:\other"}
    assert directories(dsh)["visitor"] == r"C:\other"
    assert dsh.sql("select distinct log_status from sessions") == [("ok",)]


def test_one_session_that_cannot_follow_stops_them_all(dsh, home):
    home.add(Log("a", OLD).turn())
    torn = Log("b", OLD).turn().emit(CHANGE, {"cwd": OLD + r"\docs"}).turn().turn()
    home.add(torn, data=torn.data()[:-9])
    before = home.files()
    assert move(dsh) == "move.needs_repair"
    assert home.files() == before


def test_a_running_host_stops_a_move(dsh, home):
    home.add(Log("a", OLD).turn())
    home.add(other := Log("other").turn())
    with held_open(home, other):
        assert move(dsh) == "guard.host_running"
    assert directories(dsh)["a"] == OLD


def test_undo_never_drops_a_later_turn(dsh, home):
    home.add(Log("a", OLD).turn())
    move(dsh)
    home.add(Log("a", NEW).turn().turn("later"))
    before = home.files()
    assert outcome(dsh, requests.Undo()) == "move.changed_since"
    assert home.files() == before


def test_a_purge_takes_the_original_too(dsh, home):
    home.add(Log("a", OLD).turn())
    home.cache("a", OLD)
    move(dsh)
    assert home.files("dshdb/originals")
    dsh.change("delete", "a", "--permanent")
    assert not home.files("dshdb/originals")


@pytest.mark.parametrize(
    ("old", "new", "error"),
    [(r"C:\Wrok", NEW, NotFound), ("", NEW, BadInput), (OLD, " ", BadInput), (OLD, OLD, BadInput)],
)
def test_a_slip_is_refused(dsh, home, old, new, error):
    home.add(Log("a", OLD).turn())
    with pytest.raises(error):
        move(dsh, old, new)

"""A crash, and separately an I/O error or a full disk, at every filesystem step of every action."""

import errno
import os
import re
import shutil
from contextlib import suppress
from itertools import count

import pytest
from dshdb import DshdbError, NotFound, requests
from dshdb.dsh import layout
from dshdb.executor.disk import fs
from dshdb.journal import places
from dshdb.journal.records import Start, encode_record
from dshdb.journal.runs import finished_runs
from dshdb.journal.state import read_journal

from ..builder import Log, package, packed_file, packed_session
from ..client import held_open
from ..damage import add_damaged
from ..faults import killed_at, watching
from ..mock_host import mock_host
from .scenes import CHILD, GROUP, family, listed, side_chat, trashed

pytestmark = pytest.mark.slow

NEED_SPACE = {"mkdir", "write", "link"}
AT_ONCE = requests.Collecting(grace=0, files=True)
HEAD = ("session-a",)


def after(*earlier, then):
    def prepare(dsh):
        family(dsh.home)
        for request in earlier:
            dsh.do(request)
        return then

    return prepare


def orphaned_subagent(dsh):
    dsh.home.add(Log("lost").subagent(CHILD).turn(), days_old=9)
    return requests.CollectSubagents()


def orphaned_upload(dsh):
    dsh.home.add(Log("s").turn("Look", dsh.home.image(b"in use")))
    dsh.home.upload(b"never sent")
    return requests.CollectAttachments(AT_ONCE)


def set_aside(dsh):
    dsh.do(orphaned_upload(dsh))
    return requests.EmptyTrash()


def abandoned_side_chat(dsh):
    side_chat(dsh.home, "sc-1", "session-side")
    return requests.CollectResidue()


def packed(dsh):
    log = Log("session-p").turn()
    older = packed_file("session.v3.jsonl.zstd", Log("session-p", version=3).data())
    dsh.home.add_packed(log).write_bytes(package(packed_session(log, older)))
    return requests.Decompress(every=True)


def packaged(dsh):
    dsh.home.index(app=[])
    log, upload = Log("session-p").turn(), {**packed_file("", b"upload"), "kind": "file", "names": ["a.csv"]}
    extra = {"sessions": [packed_session(log.subagent(CHILD))], "attachments": [upload]}
    (path := dsh.db.with_name("package.gz")).write_bytes(package(packed_session(log), dshdb=extra))
    return requests.Import((str(path),))


def renamed_project(dsh):
    dsh.home.add(log := Log("session-p").turn())
    dsh.home.add(log.subagent(CHILD).turn())
    dsh.home.cache("session-p", workingDirectory={"val": "/srv/app"})
    dsh.home.write(layout.LEGACY_CACHE, {"tables": {"sessions": {"session-p": {"identity": {"cwd": "/srv/app"}}}}})
    dsh.home.index(app=["session-p"], shop=[])
    return requests.Move("/srv/app", "/srv/shop")


def moved_project(dsh):
    dsh.do(renamed_project(dsh))
    return requests.Undo()


def went_on_elsewhere(dsh):
    dsh.home.add(log := Log("session-p").turn())
    extra = {"sessions": [packed_session(log.subagent(CHILD))]}
    (path := dsh.db.with_name("package.gz")).write_bytes(package(packed_session(log.turn()), dshdb=extra))
    return requests.Import((str(path),), update=True)


def long_log(dsh):
    dsh.home.add(Log("s").turn().turn().turn())
    return requests.Compress(("s",))


def damaged_log(dsh):
    dsh.home.cache(add_damaged(dsh.home, "unanswered_call").parent.name, title={"val": "A"}, tokenUsage={"val": 1})
    return requests.Repair(every=True)


def repaired_log(dsh):
    dsh.do(damaged_log(dsh))
    return requests.Undo()


def residue_set_aside(dsh):
    dsh.home.add(Log("s").turn())
    dsh.home.cache("session-gone")
    dsh.do(requests.CollectResidue())
    return requests.Undo()


def with_settings(*earlier, then):
    def prepare(dsh):
        dsh.home.write("cordis.patch.yml", b"# mine\r\n- id: model\r\n")
        dsh.home.write(places.POLICY, b"keep = 10\n")
        for request in earlier:
            dsh.do(request)
        return then

    return prepare


PLUGIN = requests.InstallPlugin(only="plugin")
FOR_GOOD = requests.Disposal(permanent=True, collecting=AT_ONCE)
BACKED_UP = requests.Delete(HEAD, disposal=requests.Disposal(backup=True, permanent=True))
ACTIONS = {
    "delete": after(then=requests.Delete(HEAD)),
    "prune with a backup": after(then=requests.Prune(keep=1, disposal=requests.Disposal(backup=True))),
    "delete for good": after(then=requests.Delete((CHILD,), disposal=FOR_GOOD)),
    "restore": after(requests.Delete(HEAD), then=requests.Restore(HEAD)),
    "restore a backup": after(BACKED_UP, then=requests.Restore(HEAD)),
    "purge": after(requests.Delete(HEAD), then=requests.Purge(HEAD, collecting=AT_ONCE)),
    "empty the trash": set_aside,
    "gc attachments": orphaned_upload,
    "gc subagents": orphaned_subagent,
    "gc residue": abandoned_side_chat,
    "pin": after(then=requests.Flag(HEAD)),
    "compress": long_log,
    "repair": damaged_log,
    "undo a repair": repaired_log,
    "decompress": packed,
    "import": packaged,
    "import an update": went_on_elsewhere,
    "move": renamed_project,
    "undo a move": moved_project,
    "tag": after(then=requests.Tag(HEAD, tag="keep")),
    "clean": after(then=requests.Clean(requests.Policy(keep=1, older_than=365 * 86_400, max_size=0))),
    "undo a delete": after(requests.Delete(HEAD), then=requests.Undo()),
    "undo gc residue": residue_set_aside,
    "save a policy": with_settings(then=requests.SavePolicy("keep = 0\n")),
    "install the plugin": with_settings(then=PLUGIN),
    "remove the plugin": with_settings(PLUGIN, then=requests.RemovePlugin(only="plugin")),
}
# These need a host throughout, and so have tests of their own below.
WITH_A_HOST = {requests.CancelDelete, requests.Rename}
NEED_THE_JOURNAL = ("undo a delete", "undo a move", "undo a repair", "undo gc residue", "remove the plugin")


def state(home):
    """Sessions, trash, backups and settings, without what differs from run to run; loose content; runs."""
    users_own = {name: data for name, data in home.files(places.OWN).items() if name in (places.TAGS, places.POLICY)}
    files = home.files() | users_own
    placed = {
        re.sub(r"\d{8}T\d{6}Z|\d{4}-\d\d-\d\dT[^/]+", "STAMP", name): (
            re.sub(rb'"(updatedAt|deletedAt|restoreHint)": ".*', b"", data) if name.endswith(".json") else data
        )
        for name, data in files.items()
        if not name.startswith(layout.STORE) and not name.endswith(".tmp")
    }
    runs = finished_runs(read_journal(home.path))
    return placed, home.files(layout.STORE), set(home.files(places.ASIDE).values()), len(runs)


def shape(home):
    """Equal for two moments at which a crash would leave the very same files."""
    return frozenset(
        (re.sub(r"\b[0-9a-f]{16}\b", "OP", str(path)), path.is_file() and path.stat().st_size)
        for path in home.path.rglob("*")
    )


def assert_whole(dsh, before, done, moment):
    """Returns whether the change took place."""
    assert {result.outcome for result in dsh.recover()} <= {"done"}, moment
    placed, stored, aside, runs = state(dsh.home)
    assert placed in (before[0], done[0]), moment
    if before[0] == done[0]:  # only attachments move, each with all its names
        assert stored in (before[1], done[1]), moment
    else:
        assert stored.items() >= (before if placed == before[0] else done)[1].items(), moment
        assert placed == before[0] or runs > before[3], moment  # or the history would not show it, nor undo find it
    assert aside | {*stored.values(), *placed.values()} >= done[2], moment  # residue is set aside from `placed`
    assert not read_journal(dsh.home.path).unfinished, moment
    assert dsh.home.files(places.DOOMED) == dsh.home.files("dshdb/scratch") == {}, moment
    return (placed, stored) == done[:2]


def copy_home(source, target):
    """Files that are already the same stay as they are, which spares the catalog a sync."""
    target.mkdir(exist_ok=True)
    for path in target.iterdir():
        original = source / path.name
        if not original.exists() or (path.is_file() and path.read_bytes() != original.read_bytes()):
            fs.remove(path)
    for path in source.iterdir():
        if path.is_dir():
            copy_home(path, target / path.name)
        elif not (target / path.name).exists():
            shutil.copy2(path, target)
    shutil.copystat(source, target)


each_action = pytest.mark.parametrize(
    ("action", "past"),
    [(action, "used before") for action in ACTIONS]
    + [(action, "no journal") for action in ACTIONS if action not in NEED_THE_JOURNAL],
)


@pytest.fixture
def prepared(dsh, home, action, past, monkeypatch):
    """The action's request, with the home made ready for it."""
    monkeypatch.setattr("dshdb.executor.disk.journal._RESERVE_BYTES", 8)
    home.write(places.JOURNAL, encode_record(Start(1)))
    home.write(places.RESERVE, bytes(8))
    asked = ACTIONS[action](dsh)
    if past == "no journal":
        for path in (places.JOURNAL, places.RESERVE) if (home / places.ASIDE).exists() else (places.OWN,):
            fs.remove(home / path)
    return asked


def crashes_during(dsh, request, folder):
    """A crash leaves what was on disk before some step, or half of a write. One run yields all those states."""
    home, plan, crashes = dsh.home, dsh.plan(request), {}
    folder.mkdir()

    def note_state(moment):
        if (tree := shape(home)) not in crashes:
            crashes[tree] = moment, folder / f"crash-{len(crashes)}"
            copy_home(home.path, crashes[tree][1])

    def crash_here(name, arguments):
        note_state(f"before {name}{arguments}")
        if name == "write":
            descriptor, data = arguments
            size = os.fstat(descriptor).st_size
            os.write(descriptor, data[: len(data) // 2])
            note_state(f"halfway through {bytes(data[:200])}")
            os.ftruncate(descriptor, size)
            os.lseek(descriptor, size, os.SEEK_SET)

    with watching(crash_here):
        results = dsh.apply(plan)
    return [result.outcome for result in results], list(crashes.values())


@each_action
def test_a_crash_at_every_step(dsh, home, tmp_path, prepared):
    before = state(home)
    outcomes, crashes = crashes_during(dsh, prepared, tmp_path / "crashes")
    assert outcomes == ["done"]
    done, sides = state(home), set()
    assert done != before
    for moment, copy in crashes:
        copy_home(copy, home.path)
        sides.add(assert_whole(dsh, before, done, moment))
    assert True in sides
    assert len(crashes) > 5


@pytest.mark.parametrize("interrupted", ["clean", "undo"])
def test_undo_brings_everything_back_after_a_crash_at_every_step_of_a_long_run(dsh, home, tmp_path, interrupted):
    family(home)
    home.add(Log("lost").subagent("stray").turn(), days_old=9)
    home.cache("session-gone")
    before, request = home.files(), requests.Clean(requests.Policy(keep=0, older_than=0, collect_orphans=True))
    if interrupted == "undo":
        dsh.do(request)
        request = requests.Undo()
    outcomes, crashes = crashes_during(dsh, request, tmp_path / "crashes")
    assert outcomes == ["done"] * 4
    for moment, copy in crashes:
        copy_home(copy, home.path)
        assert {result.outcome for result in dsh.recover()} <= {"done"}, moment
        with suppress(NotFound):  # nothing had been done yet, or all had been undone
            assert {result.outcome for result in dsh.do(requests.Undo())} <= {"done", "already_done"}, moment
        after_undo = home.files()
        assert sorted(listed(home)) == ["session-a", "session-b"], moment
        assert after_undo | {layout.INDEX: b""} == before | {layout.INDEX: b""}, moment


def test_a_crash_at_every_step_of_a_delete_that_waited(dsh, home, tmp_path):
    parent = family(home)
    before = home.files(layout.SESSIONS)
    with held_open(home, parent):
        assert [result.outcome for result in dsh.do(requests.Delete(HEAD, when_closed=True))] == ["pending"]
    copy_home(home.path, tmp_path / "waiting")
    for step in count():
        copy_home(tmp_path / "waiting", home.path)
        results = None
        with killed_at(step):
            results = dsh.recover()
        dsh.recover()
        assert (trashed(home), listed(home)) == (GROUP, ["session-b"]), step
        assert [result.outcome for result in dsh.do(requests.Undo())] == ["done"], step
        assert (dsh.recover(), home.files(layout.SESSIONS)) == ([], before), step
        if results is not None:
            break
    assert step > 5


def fail_at_every_step(dsh, request_for, failure):
    """Yields each step after it has failed once and been recovered from, and at last the one that does not exist."""
    for failing in count():
        taken, plan = [], dsh.plan(request_for(failing))

        def fail(name, _, failing=failing, taken=taken):
            taken.append(name)
            if len(taken) == failing + 1:
                raise OSError(errno.EIO, os.strerror(errno.EIO))

        if failure == "crash":
            with killed_at(failing):
                dsh.apply(plan)
                taken = None
            is_last = taken is None
        else:
            with watching(fail), suppress(OSError, DshdbError):
                dsh.apply(plan)
            is_last = len(taken) <= failing
        dsh.recover()
        assert not read_journal(dsh.home.path).unfinished, failing
        yield failing
        if is_last:
            assert failing > 2
            return


@pytest.mark.parametrize("failure", ["crash", "error"])
def test_cancelling_a_delete_fails_at_every_step(dsh, home, failure):
    parent = family(home)
    before = home.files()

    def cancelling(_):
        dsh.do(requests.Delete(HEAD, when_closed=True))
        return requests.CancelDelete(HEAD)

    with held_open(home, parent):
        for step in fail_at_every_step(dsh, cancelling, failure):
            journal = read_journal(home.path)
            was_cancelled = list(journal.committed.values())[-1].action == "cancel-delete"
            assert bool(journal.wishes) != was_cancelled, step
    assert was_cancelled
    dsh.recover()
    assert home.files().items() >= before.items()


@pytest.mark.parametrize("failure", ["crash", "error"])
def test_a_rename_fails_at_every_step(dsh, home, tmp_path, failure):
    home.add(Log("a").turn().title("First"), plain=True)
    home.index(app=["a"])
    titles = ["First"]
    with mock_host(home, tmp_path / "host") as host:
        host.install_plugin()
        for step in fail_at_every_step(dsh, lambda step: requests.Rename(("a",), title=f"Title {step}"), failure):
            titles.append(dsh.value("select title from sessions"))
            assert titles[-1] in (titles[-2], f"Title {step}")
        assert [result.outcome for result in dsh.do(requests.Undo())] == ["done"]
    assert (titles[-1], dsh.value("select title from sessions")) == (f"Title {step}", titles[-2])


@each_action
def test_an_error_at_every_step(dsh, home, tmp_path, prepared):
    """A step that needs space finds the disk full from then on. Any other fails once."""
    before = state(home)
    copy_home(home.path, tmp_path / "before")
    dsh.do(prepared)
    done = state(home)
    for failing in count():
        taken, results = [], []

        def fail(name, _, failing=failing, taken=taken):
            taken.append(name)
            if len(taken) > failing and name in NEED_SPACE and taken[failing] in NEED_SPACE:
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
            if len(taken) == failing + 1:
                raise OSError(errno.EIO, os.strerror(errno.EIO))

        copy_home(tmp_path / "before", home.path)
        plan = dsh.plan(prepared)
        with watching(fail), suppress(OSError, DshdbError):
            results = dsh.apply(plan)
        if len(taken) <= failing:
            break
        moment = f"step {failing}, {taken[failing]}: {results}"
        took_place = assert_whole(dsh, before, done, moment)
        assert took_place or {result.outcome for result in results} != {"done"}, moment
    assert [result.outcome for result in results] == ["done"]  # the loop ended for want of steps, not on a refusal
    assert failing > 5

"""A crash, and separately an I/O error or a full disk, at every filesystem step of every action."""

import errno
import os
import re
import shutil
from contextlib import suppress
from itertools import count

import pytest
from dshdb import DshdbError, requests
from dshdb.dsh import layout
from dshdb.executor import fs
from dshdb.journal import places
from dshdb.journal.records import Start, encode_record
from dshdb.journal.state import read_journal

from ..builder import Log, package, packed_file, packed_session
from ..faults import watching
from .scenes import CHILD, family, side_chat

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


def long_log(dsh):
    dsh.home.add(Log("s").turn().turn().turn())
    return requests.Compress(("s",))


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
    "decompress": packed,
    "import": packaged,
}


def state(home):
    """Sessions, trash, backups and stores, without what differs from one run to the next; then loose content."""
    files = home.files()
    placed = {
        re.sub(r"\d{8}T\d{6}Z|\d{4}-\d\d-\d\dT[^/]+", "STAMP", name): (
            re.sub(rb'"(updatedAt|deletedAt|restoreHint)": ".*', b"", data) if name.endswith(".json") else data
        )
        for name, data in files.items()
        if not name.startswith(layout.STORE) and not name.endswith(".tmp")
    }
    return placed, home.files(layout.STORE), set(home.files(places.ASIDE).values())


def shape(home):
    """Equal for two moments at which a crash would leave the very same files."""
    return frozenset(
        (re.sub(r"\b[0-9a-f]{16}\b", "OP", str(path)), path.is_file() and path.stat().st_size)
        for path in home.path.rglob("*")
    )


def assert_whole(dsh, before, done, moment):
    """Returns whether the change took place."""
    assert {result.outcome for result in dsh.recover()} <= {"done"}, moment
    placed, stored, aside = state(dsh.home)
    assert placed in (before[0], done[0]), moment
    if before[0] == done[0]:  # only attachments move, each with all its names
        assert stored in (before[1], done[1]), moment
    else:
        assert stored.items() >= (before if placed == before[0] else done)[1].items(), moment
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


@pytest.fixture(params=["used before", "no journal"])
def prepared(request, dsh, home, action, monkeypatch):
    """The action's request, with the home made ready for it."""
    monkeypatch.setattr("dshdb.executor.journal._RESERVE_BYTES", 8)
    home.write(places.JOURNAL, encode_record(Start(1)))
    home.write(places.RESERVE, bytes(8))
    asked = ACTIONS[action](dsh)
    if request.param == "no journal":
        for path in (places.JOURNAL, places.RESERVE) if (home / places.ASIDE).exists() else (places.OWN,):
            fs.remove(home / path)
    return asked


@pytest.mark.parametrize("action", ACTIONS)
def test_a_crash_at_every_step(dsh, home, tmp_path, prepared):
    """A crash leaves what was on disk before some step, or half of a write. One run yields all those states."""
    plan, crashes = dsh.plan(prepared), {}
    before = state(home)

    def note_state(moment):
        if (tree := shape(home)) not in crashes:
            crashes[tree] = moment, tmp_path / f"crash-{len(crashes)}"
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
        assert [result.outcome for result in dsh.apply(plan)] == ["done"]
    done, sides = state(home), set()
    assert done != before
    for moment, copy in crashes.values():
        copy_home(copy, home.path)
        sides.add(assert_whole(dsh, before, done, moment))
    assert True in sides
    assert len(crashes) > 5


@pytest.mark.parametrize("action", ACTIONS)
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

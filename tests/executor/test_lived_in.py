"""Changes, kills and other tools' moves, in any order, against a simple model of what must still exist."""

import gzip
import os
import random
import shutil
from contextlib import ExitStack, nullcontext, suppress

import pytest
from dshdb import DshdbError, requests
from dshdb.dsh import layout
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule, run_state_machine_as_test

from ..builder import Log
from ..faults import failing, killed_at
from ..scan.packers import tar, zipped
from .scenes import flagged, trashed

AT_ONCE = requests.Collecting(grace=0)
pickers = st.integers(0, 99).map(lambda seed: lambda options: random.Random(seed).choice(sorted(options)))
kills = st.none() | st.integers(0, 45)
STORERS = {
    "plugin-trash/{}/session.v4.jsonl.zstd": bytes,
    "sessions/--srv-app--/repaired/{}.corrupt": bytes,
    "sessions-archive/{}.tgz": lambda data: gzip.compress(tar({"s/session.v4.jsonl.zstd": data})),
    "我的备份/{}": lambda data: zipped({"log": data}),
}
CLEANUPS = [
    requests.Prune(1, 0, disposal=requests.Disposal(permanent=True, collecting=AT_ONCE), age_by="activity"),
    requests.Prune(0, 0, age_by="activity"),
    requests.EmptyTrash(collecting=AT_ONCE),
    requests.CollectAttachments(AT_ONCE),
    requests.CollectAttachments(AT_ONCE, permanent=True),
    requests.CollectSubagents(requests.Disposal(permanent=True, collecting=AT_ONCE)),
    requests.CollectResidue(0, permanent=True),
]


class LivedInHome(RuleBasedStateMachine):
    def __init__(self, dsh):
        super().__init__()
        self.dsh, self.home, self.unreadable = dsh, dsh.home, ExitStack()
        self.logs, self.parents, self.pinned = {}, {}, set()
        self.stored = {}  # what other tools hold: the session in each file
        self.backed_up = set()

    def start(self, log):
        self.logs[log.id] = log.turn("Look", self.home.image(log.id.encode()))
        self.home.add(log, days_old=1)

    @initialize()
    def a_few_conversations(self):
        for name in ("a", "b", "c"):
            self.start(Log(name))
        self.start(self.logs["a"].subagent("a-child"))
        self.parents["a-child"] = "a"
        self.home.index()

    def present(self):
        return self.home.present() & self.logs.keys()

    def restorable(self):
        return self.present() | trashed(self.home) | self.backed_up | set(self.stored.values())

    def change(self, request, kill):
        """Returns what is gone for good afterwards. A refusal is always allowed."""
        before = self.restorable()
        with suppress(DshdbError):
            plan = self.dsh.plan(request)
            with nullcontext() if kill is None else killed_at(kill):
                self.dsh.apply(plan)
        self.unreadable.close()
        assert {result.outcome for result in self.dsh.recover()} <= {"done"}
        self.backed_up |= {path.name for path in self.home.path.glob(f"{layout.BACKUPS}/*/*/")}
        return before - self.restorable()

    @rule(pick=pickers, is_subagent=st.booleans())
    def the_host_starts_a_session(self, pick, is_subagent):
        name = f"s{len(self.logs)}"
        if is_subagent and self.present():
            self.parents[name] = pick(self.present())
        self.start(self.logs[self.parents[name]].subagent(name) if name in self.parents else Log(name))

    @rule(pick=pickers)
    def the_user_pins_in_the_host(self, pick):
        self.pinned |= {pick(self.present())} if self.present() else set()
        self.home.index(pinned=sorted(self.pinned))

    @rule(pick=pickers, place=st.sampled_from(sorted(STORERS)), keeps_original=st.booleans())
    def another_tool_copies_renames_or_archives(self, pick, place, keeps_original):
        if movable := self.present() - self.pinned:
            log = self.logs[pick(movable)]
            self.stored[self.home.write(place.format(log.id), STORERS[place](log.data()))] = log.id
            if not keeps_original:
                shutil.rmtree(self.home.folder(log))

    @rule(pick=pickers)
    def another_tool_puts_a_session_back(self, pick):
        if away := {path for path, name in self.stored.items() if name not in self.present()}:
            (path := pick(away)).unlink()
            self.home.add(self.logs[self.stored.pop(path)])

    @rule(seconds=st.sampled_from([1e9, 1.7e9]))
    def another_tool_restamps_every_file(self, seconds):
        for path in self.home.path.rglob("*"):
            os.utime(path, (seconds, seconds))

    @rule(pick=pickers, is_directory=st.booleans(), request=st.sampled_from(CLEANUPS[3:]))
    def a_cleanup_meets_an_unreadable_file(self, pick, is_directory, request):
        if files := {*self.stored, *self.home.path.glob("session*/**/session.v4*")}:
            self.unreadable.enter_context(failing(pick(files).parent if is_directory else pick(files)))
            self.cleanup(request, None)

    @rule(pick=pickers, backup=st.booleans(), permanent=st.booleans(), kill=kills)
    def delete(self, pick, backup, permanent, kill):
        name = pick(self.logs)
        gone = self.change(requests.Delete((name,), disposal=requests.Disposal(backup, permanent, AT_ONCE)), kill)
        assert gone <= ({other for other in self.logs if name in self.line_of(other)} if permanent else set())
        assert not (gone and backup)

    @rule(pick=pickers, kill=kills)
    def restore(self, pick, kill):
        assert not self.change(requests.Restore((pick(trashed(self.home) | self.backed_up or self.logs),)), kill)

    @rule(request=st.sampled_from(CLEANUPS), kill=kills)
    def cleanup(self, request, kill):
        restorable, in_trash = self.restorable(), trashed(self.home)
        gone = self.change(request, kill)
        if isinstance(request, requests.CollectSubagents):
            assert all(not set(self.line_of(name)) <= restorable for name in gone)
        elif request is not CLEANUPS[0]:
            assert gone <= (in_trash if isinstance(request, requests.EmptyTrash) else set())

    def line_of(self, name):
        return [name, *(self.line_of(self.parents[name]) if name in self.parents else [])]

    @invariant()
    def nothing_that_is_needed_is_missing(self):
        if self.logs:
            assert all(self.home.has_image(name.encode()) for name in self.restorable())
            assert self.pinned <= self.present()
            assert set(flagged(self.home, "pinned")) == self.pinned

    def teardown(self):
        """Keeping everything would pass too, so what is not needed must really go."""
        if self.logs:
            self.start(Log("last"))
            self.dsh.do(requests.CollectAttachments(AT_ONCE, permanent=True))
            assert set(self.home.files(layout.STORE).values()) == {name.encode() for name in self.restorable()}


@pytest.mark.slow
@pytest.mark.timeout(1500)
def test_whatever_a_restorable_session_needs_exists_and_nothing_pinned_goes(new_client):
    steps = settings(max_examples=25, stateful_step_count=20)
    run_state_machine_as_test(lambda: LivedInHome(new_client()), settings=steps)

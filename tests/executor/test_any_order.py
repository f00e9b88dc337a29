"""Whatever the order of cleanups and of the host's own work, no session that can come back lacks an attachment."""

import random

import dshdb
import pytest
from dshdb import requests
from dshdb.dsh import layout
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule, run_state_machine_as_test

from ..builder import Log
from .scenes import trashed

AT_ONCE = requests.Collecting(grace=0)
images = st.sampled_from([b"red", b"green", b"blue", b"yellow"])
pickers = st.integers(0, 99).map(lambda seed: lambda options: random.Random(seed).choice(sorted(options)))


@pytest.mark.slow
def test_every_surviving_or_restorable_session_keeps_its_attachments(new_client):
    class Machine(RuleBasedStateMachine):
        def __init__(self):
            super().__init__()
            self.dsh = new_client()
            self.home, self.logs, self.shown, self.parents = self.dsh.home, {}, {}, {}
            self.present, self.trash, self.backups, self.kept = set(), set(), set(), set()
            self.clean_ups = {}  # the heads that each run of `clean` took, until it is undone
            self.start(Log("s0"), b"red")
            self.start(Log("s1"), b"green")
            self.start(Log("s2"), b"blue")
            (self.home / layout.TRASH).mkdir()
            self.home.folder(self.logs["s2"]).rename(self.home / layout.TRASH / "20260101T000000Z-s2")
            self.present, self.trash = {"s0", "s1"}, {"s2"}

        def start(self, log, image, inherited=()):
            self.logs[log.id], self.shown[log.id] = log, set(inherited)
            self.present.add(log.id)
            self.show(log.id, image)

        def show(self, name, image):
            self.home.add(self.logs[name].turn("Look", self.home.image(image)))
            self.shown[name].add(image)

        def group(self, head):
            return {head, *(child for child, parent in self.parents.items() if parent == head)}

        def heads(self, names):
            return names - self.parents.keys()

        def do(self, request):
            results = self.dsh.do(request)
            assert {result.outcome for result in results} <= {"done"}, results

        has_sessions = precondition(lambda self: self.present)
        has_trash = precondition(lambda self: self.trash)

        @rule(image=images)
        def new_session(self, image):
            self.start(Log(f"s{len(self.logs)}"), image)

        @has_sessions
        @rule(pick=pickers, image=images)
        def append(self, pick, image):
            self.show(pick(self.present), image)

        @has_sessions
        @rule(pick=pickers, image=images, is_fork=st.booleans())
        def fork_or_delegate(self, pick, image, is_fork):
            parent, name = self.logs[pick(self.heads(self.present))], f"s{len(self.logs)}"
            if is_fork:
                self.start(parent.fork(name), image, self.shown[parent.id])
            else:
                self.parents[name] = parent.id
                self.start(parent.subagent(name), image)

        @has_sessions
        @rule(pick=pickers, backup=st.booleans(), permanent=st.booleans())
        def delete(self, pick, backup, permanent):
            head = pick(self.heads(self.present))
            request = requests.Delete((head,), True, requests.Disposal(backup, permanent, AT_ONCE))
            if head in self.kept:
                assert [result.outcome for result in self.dsh.do(request)] == ["blocked"]
                return
            self.do(request)
            self.present -= self.group(head)
            self.trash |= set() if permanent else self.group(head)
            self.backups |= {image for name in self.group(head) for image in self.shown[name] if backup}

        @has_trash
        @rule(pick=pickers, is_restored=st.booleans())
        def restore_or_purge(self, pick, is_restored):
            head = pick(self.heads(self.trash))
            self.do(requests.Restore((head,), True) if is_restored else requests.Purge((head,), True, AT_ONCE))
            self.trash -= self.group(head)
            self.present |= self.group(head) if is_restored else set()

        @rule(unsent=images, permanent=st.booleans())
        def collect(self, unsent, permanent):
            self.home.image(unsent)
            self.do(requests.CollectAttachments(AT_ONCE, permanent=permanent))
            assert set(self.home.files(layout.STORE).values()) == self.needed()

        @has_sessions
        @rule(pick=pickers)
        def protect_or_release(self, pick):
            head = pick(self.heads(self.present))
            self.do(requests.Tag((head,), True, "keep", "untag" if head in self.kept else "tag"))
            self.kept ^= {head}

        @rule(empties=st.booleans())
        def clean(self, empties):
            policy = requests.Policy(max_size=0, collect_orphans=True, empty_trash_after=0 if empties else None)
            client = dshdb.Client(self.home, self.dsh.db)
            applied = client.apply(client.plan(requests.Clean(policy)))
            assert {result.outcome for result in applied.results} <= {"done"}, applied
            if heads := self.heads(self.present) - self.kept:
                self.clean_ups[applied.run] = heads
            taken = {name for head in heads for name in self.group(head)} & self.present
            self.present, self.trash = self.present - taken, taken | (set() if empties else self.trash)

        @precondition(lambda self: self.clean_ups)
        @rule(pick=pickers)
        def undo_a_clean_up(self, pick):
            run = pick(self.clean_ups)
            heads, results = self.clean_ups.pop(run), self.dsh.do(requests.Undo(run))
            restored = {result.key for result in results if result.outcome == "done"} & heads
            assert restored == heads & self.trash
            back = {name for head in restored for name in self.group(head)} & self.trash
            self.present, self.trash = self.present | back, self.trash - back

        @rule()
        def empty_the_trash(self):
            self.dsh.do(requests.EmptyTrash(collecting=AT_ONCE))
            self.trash = set()

        def teardown(self):
            self.do(requests.Restore(tuple(self.heads(self.trash)), True))
            self.present, self.trash = self.present | self.trash, set()
            self.nothing_is_missing()

        def needed(self):
            return self.backups.union(*(self.shown[name] for name in self.present | self.trash))

        @invariant()
        def nothing_is_missing(self):
            assert (self.home.present(), trashed(self.home)) == (self.present, self.trash)
            assert self.kept <= self.present
            assert all(map(self.home.has_image, self.needed()))

    run_state_machine_as_test(Machine, settings=settings(max_examples=20, stateful_step_count=18))

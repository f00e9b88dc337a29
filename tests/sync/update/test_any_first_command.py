"""Whatever commands come first, a catalog that starts empty answers as one that was synced in full."""

import json
import shutil
from itertools import count

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ... import damage, lived_in
from ...builder import Home, Log, png, text
from ...client import Client

KEY = "KEY"  # stands for some session of the home
OF_NUMBERS = [
    (),
    ("usage", "--by", "session"),
    ("prices",),
    ("budget",),
    ("list",),
    ("list", "--sort", "costliest", "--status", "trashed"),
    ("du",),
    ("schema",),
    ("status",),
    ("retention", "--keep", 1, "--older-than", "0d"),
    ("orphans", "attachments", "--grace", 0),
    ("orphans", "subagents"),
    ("doctor",),
    ("trash", "list"),
    ("history",),
    ("clean", "--dry-run"),
    ("prune", "--keep", 0, "--permanent", "--dry-run"),
    ("repair", "--all", "--dry-run"),
    ("sql", "from calls order by all"),
    ("sql", "from attachment_refs order by all"),
    ("sql", "with t as (from turns) select count(*), max(ended_at) from t, range(2)"),
]
OF_TEXT = [
    ("search", "question", "--tools", "--inherited"),
    ("search", "first output", "--ranked"),
    ("show", KEY),
    ("why",),
    ("files",),
    ("secrets",),
    ("sql", "from conversations order by all"),
    ("sql", "from blocks order by all"),
    ("sql", "from tool_calls order by all"),
    ("sql", "select count(*) from query_table('eve' || 'nts')"),
    ("sql", "select table_name from duckdb_tables() order by all"),
]
CHANGES = [("delete", KEY), ("delete", KEY, "--permanent"), ("tag", "keep", KEY), ("trash", "empty"), ("undo",)]
ABOUT_THE_FILE = ("db_bytes", "catalog_bytes", "has_text")


def about(number):
    """Threads add up costs in any order, which shows in the last digits."""
    return pytest.approx(float(number), rel=1e-9)


def answer(client, command, parse_float=float):
    result = client.run_any(*command, "--format", "json")
    said = json.loads(result.stdout or "null", parse_float=parse_float)
    if isinstance(said, dict):
        said = {name: value for name, value in said.items() if name not in (*ABOUT_THE_FILE, "db")}
    remarks = [line for line in result.stderr.replace(str(client.db), "").splitlines() if "dshdb's catalog" not in line]
    return result.exit_code, said, remarks


def assert_same_answer(lazy, full, command):
    assert full.run_any("sync").exit_code in (0, 3)
    assert answer(lazy, command) == answer(full, command, about), command


def clients(home, folder):
    return Client(home, folder / "lazy.duckdb"), Client(home, folder / "full.duckdb")


@pytest.mark.slow
def test_each_command_on_a_home_with_every_kind_of_damage(tmp_path):
    home = lived_in.write(tmp_path / "home")
    damage.damaged_logs(home)
    lazy, full = clients(home, tmp_path)
    for command in OF_NUMBERS:
        assert_same_answer(lazy, full, command)
    assert not lazy.json("status")["has_text"]
    for command in OF_TEXT:
        assert_same_answer(lazy, full, [lived_in.LONG if word == KEY else word for word in command])
    assert lazy.tables() == full.tables()


class Host:
    """Does to a home what DSH and other tools do."""

    def __init__(self, home):
        self.home, self.logs, self.names = home, [], (f"s{number}" for number in count())

    def start(self, pick):
        self.add(damage.sound_log(next(self.names), damage.FORMATS[pick % 3]))

    def damage(self, pick):
        name = sorted(damage.KINDS)[pick % len(damage.KINDS)]
        damage.add_damaged(self.home, name)

    def fork(self, pick):
        self.add(self.some(pick).fork(next(self.names)).turn("Another question"))

    def delegate(self, pick):
        self.add(self.some(pick).subagent(next(self.names)).turn("The brief"))

    def leave_an_orphan(self, pick):
        orphan = Log("gone").subagent(next(self.names)).turn("The brief").start_turn()
        typed = {"role": "user", "content": [text(f"Typed {pick % 2}")], "source": {"kind": "user", "rpcId": "r"}}
        self.add(orphan.emit("user/message", typed, surfaceOp="append").answer("Hi").end_turn())

    def go_on(self, pick):
        log = self.some(pick).start_turn().say("A later question", self.home.image(png("red")))
        self.home.add(log.answer("Looking").call("c").result("c", "Seen", self.home.image(png("blue"))).end_turn())

    def tear(self, pick):
        log = self.some(pick).start_turn().say("Cut short").answer("Running").call("open").flush().answer("Lost")
        self.home.add(log, data=log.data()[: -1 - pick])

    def remove(self, pick):
        shutil.rmtree(self.home.folder(self.some(pick)), ignore_errors=True)

    def add(self, log):
        self.logs.append(log)
        self.home.add(log, days_old=90)

    def some(self, pick):
        return self.logs[pick % len(self.logs)]


DOINGS = [Host.start, Host.damage, Host.fork, Host.delegate, Host.leave_an_orphan, Host.go_on, Host.tear, Host.remove]
doings = st.tuples(st.sampled_from(DOINGS), st.integers(0, 59))
# Numbers come up most, so that a catalog goes through several changes before it gets its text.
commands = st.sampled_from([*OF_NUMBERS * 2, *OF_TEXT, *CHANGES * 2])
steps = st.tuples(st.lists(doings, max_size=2), commands, st.integers(0, 59))


@pytest.mark.slow
@settings(max_examples=25)
@given(st.lists(doings, max_size=6), st.lists(steps, min_size=2, max_size=7))
def test_random_commands_on_random_homes(tmp_path_factory, at_first, later):
    folder = tmp_path_factory.mktemp("random")
    host = Host(Home(folder / "home"))
    lazy, full = clients(host.home, folder)
    for doing, pick in [(Host.start, 2), *at_first]:
        doing(host, pick)
    has_needed_text = False
    for meanwhile, command, some in later:
        for doing, pick in meanwhile:
            doing(host, pick)
        words = [host.some(some).id if word == KEY else word for word in command]
        if command in CHANGES:
            assert_same_answer(lazy, full, [*words, "--dry-run"])
            lazy.run_any(*words, "--yes")
            words = ["usage", "--by", "session"]
        assert_same_answer(lazy, full, words)
        has_needed_text |= command in OF_TEXT
    assert lazy.json("status")["has_text"] == has_needed_text
    assert lazy.tables() == full.tables()

"""What releases from e249861 on also store. It is in a home of its own, so that the figures of the first stay the same.

desk/                  A home with a policy, tags, runs, a waiting delete and the plugin's rows
desk-original/         That home before any change
desk.duckdb            With default limits, a vouched path and remembered calls; its saved queries lie beside it
desk-plans/, users.json
"""

import shlex
import shutil
import sys
from unittest import mock

import dshdb
from dshdb.service.context import Context
from dshdb.service.sql import saved_queries

from ..builder import Home
from ..client import Client, held_open
from .recorded_logs import add, chat
from .release import RECORDED_AT

POLICY = """\
# 我的规则
keep = 0
older_than = "30d"
max_size = "5GiB"

[[workspace]]
match = '/srv/thesis*'
keep = 100000
"""
OTHER_PLUGIN = "# Mine\n- insert:\n    - id: other\n      name: other\n"
PLANS = {
    "clean": "clean",
    "tag": "tag draft session-thesis",
    "undo": "undo",
    "cancel": "delete --cancel session-waiting",
    "remove-plugin": "plugin remove --only mcp",
}


def store_desk(root):
    """Returns what the release read from it."""
    home = Home(root / "desk")
    logs = {name: chat(name, day) for day, name in enumerate(("cleaned", "tagged", "waiting", "removed", "spare"))}
    logs["thesis"] = chat("thesis", 9, "thesis")
    for log in logs.values():
        add(home, log)
    home.index(app=[log.id for log in logs.values() if log.cwd == "/srv/app"], thesis=["session-thesis"])
    home.write("cordis.patch.yml", OTHER_PLUGIN.encode())
    home.write("downloads/fonts.7z", b"7z\xbc\xaf\x27\x1c packed")
    shutil.copytree(home, root / "desk-original")
    dsh = Client(home, root / "desk.duckdb")

    def run(line, status=0):
        return dsh.json(*shlex.split(line), status=status)

    run("sync")
    shutil.rmtree(home.folder(logs["removed"]))
    run("vouch add downloads/fonts.7z")
    saved_queries.save_query(Context(home.path, dsh.db), "我的查询", "select 42 as answer")
    secret = run("users add mei desk --users users.json")["secret"]
    dsh.do(dshdb.requests.SavePolicy(POLICY))
    with mock.patch.object(sys, "executable", f"{RECORDED_AT}/python"):
        run("plugin install --workspace app --yes")
    run("tag keep session-tagged --yes")
    run("tag 论文 session-thesis --yes")
    with held_open(home, logs["waiting"]):
        run("delete session-waiting --when-closed --yes")
        run("clean --yes", status=3)
        (root / "desk-plans").mkdir()
        plans = {name: run(f"{line} --save-plan desk-plans/{name}.json") for name, line in PLANS.items()}
        return {"secret": secret, "plans": plans, "history": run("history --tz UTC"), "usage": run("usage --by model")}

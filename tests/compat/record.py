"""Records the installed release in fixtures/released/NAME/. Run it once per release, and never again for that name.

To record a later release:

1. Check out the released commit, and install it with `pip install ".[test]"`.
2. Add its new commands to READS or CHANGES below, and its new kinds of stored data to `store`. The same tests run on
   every release's files, so leave what is there. If it stores paths in a new way, teach `release.py` to move them.
3. Run `python -m tests.compat.record NAME`, with the commit's short hash as NAME.
4. Run `pytest tests/compat`, which finds the new folder by itself, and commit that folder.

Plans, catalogs and backups hold absolute paths, so it works in /srv/dshdb-fixture, which it makes and removes. That
takes Linux or macOS, and the right to write in /srv.

surface.json     Commands, routes, JSON keys, tables, views, macros and Python names
stored.tar.xz    home/            A home with a journal, a trash, a backup and things set aside
                 original/        That home before any change
                 laptop/          A second home, added as a source
                 catalog.duckdb   With limits, that source, and a table, view and macro of the user's
                 plans/, lake/, prices.toml, package.dsh.gz, laptop.dsh.gz
                 desk/ and more   See `record_desk.py`
                 answers.json     What the release itself read from all these
"""

import argparse
import json
import os
import shlex
import shutil
import tarfile
import tempfile
from contextlib import chdir
from pathlib import Path

import dshdb
import duckdb

from ..builder import Home, digest_of, png
from ..client import Client, held_open
from . import routes, surface
from .record_desk import store_desk
from .recorded_logs import add, chat, talk
from .release import RECORDED_AT, RELEASED, Release

PRICES = """\
[[price]]
model = "flash"
currency = "USD"
input = 1.00
output = 2.00
cache_read = 0.10
cache_write = 0.50
valid_from = 2025-01-01
valid_through = 2025-12-31

[[price]]
model = "flash"
provider = "deepseek"
currency = "USD"
timezone = "Asia/Shanghai"
weekdays = ["mon", "tue"]
hours = ["19:00-21:00"]
input = 2.00
output = 4.00
cache_read = 0.20
cache_write = 1.00

[[price]]
model = "pro"
currency = "CNY"
input = 10
output = 20
cache_read = 1
cache_write = 5
"""

OWN_OBJECTS = """
    create table my_reviews (session_key varchar primary key, verdict varchar, stars integer);
    insert into my_reviews values ('session-kept', '很好', 5), ('session-old', null, 2);
    create view my_titles as select title, stars from my_reviews join sessions using (session_key);
    create macro my_best(least) as table select session_key from my_reviews where stars >= least;
"""

PLANS = {
    "prune": "prune --keep 1 --older-than 2w --match old --source local --workspace old --status active --min-size 10B "
    "--since 2025-01-01 --until 2025-06-01 --backup",
    "delete": "delete session-old session-kept --permanent --grace 2h --files",
    "restore": "trash restore session-trashed session-backed",
    "purge": "trash purge session-trashed --grace 0",
    "empty": "trash empty --older-than 0 --grace 0",
    "gc-attachments": "gc attachments --grace 0 --ignore-mentions session-newer",
    "gc-subagents": "gc subagents --backup",
    "gc-residue": "gc residue --grace 0 --permanent",
    "pin": "pin session-old",
    "compress": "compress session-kept",
    "decompress": "decompress --all",
    "import": "import laptop.dsh.gz --map-cwd /srv/laptop=/srv/desk --skip-existing",
}

ANSWERS = {
    "history": "history",
    "trash": "trash list",
    "backups": "trash list --backups",
    **{f"usage by {by}": f"usage --by {by} --prices prices.toml --tz UTC" for by in ("day", "model", "session")},
}

# Command lines with their exit statuses. Each must print a row in every list, or that list's keys go unrecorded.
READS = {
    "sync": 3,
    "status": 0,
    "schema": 0,
    "sql 'select session_key, bytes from sessions'": 0,
    "list": 0,
    "list --by-workspace": 0,
    "show session-kept": 0,
    "show session-kept --all": 0,
    "search hello": 0,
    **{f"usage --by {by} --prices prices.toml": 0 for by in ("day", "model", "workspace", "session")},
    "du": 0,
    "retention --keep 1": 0,
    "retention --all": 0,
    "orphans attachments --grace 0": 0,
    "orphans subagents": 0,
    "orphans residue --grace 0": 0,
    "doctor": 1,
    "trash list": 0,
    "trash list --backups": 0,
    "history": 0,
    "sources list": 0,
    "export session-kept --output again.dsh.gz": 0,
    "parquet new-lake": 0,
    "search --words hello": 0,
    "prices --prices prices.toml": 0,
    "policy": 0,
    "policy --explain": 0,
    "plugin status": 0,
    "users list --users users.json": 0,
}
CHANGES = [
    "apply plans/pin.json",
    "unpin session-old",
    "pin session-newer",
    "archive session-newer",
    "unarchive session-newer",
    "tag mine session-newer",
    "untag mine session-newer",
    "undo",
    "plugin install",
    "plugin remove",
    "compress session-kept",
    "decompress --all",
    "import laptop.dsh.gz",
    "gc attachments --grace 0",
    "gc residue --grace 0",
    "gc subagents",
    "trash restore session-trashed",
    "prune --keep 1 --workspace old",
    "delete session-archived",
    "trash purge session-archived",
    "trash empty",
]
WRITES = {
    "recover": 0,
    **{f"{line} {consent}": 0 for line in CHANGES for consent in ("--dry-run", "--yes")},
    "clean --dry-run": 0,
    "vouch add storages": 0,
    "vouch list": 0,
    "vouch remove storages": 0,
    "users add li home --users users.json": 0,
    "sources remove laptop": 0,
    "sources add laptop laptop": 0,
}
# These print no JSON, run until stopped, or need a running host or a log that another tool removed.
WITHOUT_JSON = ["attachment", "report", "serve", "mcp", "rename", "forget", "users remove"]


def write_homes(root):
    home, laptop = Home(root / "home"), Home(root / "laptop")
    picture = home.image(png("red"), mediaType="image/png", width=16, height=16, name="red.png")
    kept = chat("kept", 0, "app", picture, home.upload(b"a,b\n1,2\n"))
    trashed = chat("trashed", 1, "gone", home.image(png("green")))
    backed = chat("backed", 2)
    logs = [kept, trashed, backed]
    logs += [talk(log.subagent(f"{log.id.removeprefix('session-')}-sub", "Look around"), "Look") for log in logs]
    logs += [
        chat("purged", 3, "app", home.image(png("blue")), model="pro"),
        chat("pending", 4),
        chat("archived", 5, version=3),
        chat("old", 6, "old"),
        talk(chat("newer", 7, "old"), f"What is {digest_of(png('grey'))}?"),
        talk(chat("vanished", 8).subagent("stray-sub", "Left behind"), "Look"),
    ]
    for log in logs:
        add(home, log)
    home.add_packed(chat("packed", 9))
    home.image(png("grey"))
    home.image(png("yellow"))
    home.cache("session-forgotten")
    listed = {
        name: [log.id for log in logs if log.cwd == f"/srv/{name}" and log.id.startswith("session-")]
        for name in ("app", "gone", "old")
    }
    home.index(pinned=[kept.id], archived=["session-archived", trashed.id, backed.id], **listed)
    shutil.copytree(home, root / "original")

    add(laptop, chat("laptop", 10, "laptop"))
    long = chat("long", 11, "laptop")
    for _ in range(30):  # past the catalog's limit on frames, though not the default one
        long.turn()
    add(laptop, long)
    torn = chat("torn", 12, "laptop")
    add(laptop, torn, data=torn.data()[:-5])
    return home, kept


def store(root):
    home, kept = write_homes(root)
    dsh = Client(home, root / "catalog.duckdb")

    def run(line, status=0):
        return dsh.json(*shlex.split(line), status=status)

    run("sync --max-compressed 5MiB --max-text 7MiB --max-frames 40")
    run("sources add laptop laptop")
    dsh.run("sql", "--write", OWN_OBJECTS)
    (root / "prices.toml").write_text(PRICES, "utf-8")
    run("export session-kept session-archived --output package.dsh.gz")
    run("export laptop:session-laptop --output laptop.dsh.gz")

    run("delete session-trashed session-purged --yes")
    run("trash purge session-purged --grace 0 --yes")
    run("delete session-backed --backup --permanent --yes")
    run("gc attachments --grace 0 --yes")
    run("gc residue --grace 0 --yes")
    with held_open(home, kept):  # last, since the next change would write the index edit
        run("delete session-pending --yes")
    home.image(png("black"))
    home.cache("session-lost")

    (root / "plans").mkdir()
    plans = {}
    for name, line in PLANS.items():
        rows = run(f"{line} --tz UTC --save-plan plans/{name}.json")
        request = dshdb.Plan.load(f"plans/{name}.json").request
        plans[name] = {"class": type(request).__name__, "request": surface.plain(request), "items": rows}
    run("parquet lake")
    answers = {name: run(line) for name, line in ANSWERS.items()} | {"plans": plans, "parquet": {}}
    answers["desk"] = store_desk(root)
    with duckdb.connect() as connection:
        for table in sorted(path.name for path in Path("lake").glob("[a-z]*/")):
            (answers["parquet"][table],) = connection.execute(
                f"select count(*) from 'lake/{table}/*.parquet'"
            ).fetchone()
    (root / "answers.json").write_text(dump(answers) + "\n", "utf-8")


def pack(root, target):
    def without_owner(member):
        # The reserve is 2 MiB of random bytes, and any change writes a new one.
        if member.name.endswith("/dshdb/reserve"):
            return None
        member.uid, member.gid, member.uname, member.gname = 0, 0, "", ""
        return member

    # `dereference` stores an upload's second name as a file, not as a link.
    with tarfile.open(target, "w:xz", dereference=True) as archive:
        for path in sorted(root.iterdir()):
            archive.add(path, path.name, filter=without_owner)


def describe(folder, scratch):
    """From copies of the packed files, just as the tests do."""
    found = {"commands": surface.commands(), "routes": routes.installed()}
    for name, statuses in {"json of reads": READS, "json of writes": WRITES}.items():
        release = Release(folder, scratch / name)
        release.relocate_catalog()
        release.relocate_plans()
        found[name] = surface.json_output(release, statuses)
    release = Release(folder, scratch / "names")
    return found | {"sql": surface.sql(release), "python": surface.python(release)}


def require_every_command():
    names = [f"{name.removeprefix('dshdb ')} " for name in surface.commands() if name != "dshdb"]
    lines = [f"{line} " for line in (*READS, *WRITES, *WITHOUT_JSON)]
    if missing := [name.strip() for name in names if not any(line.startswith(name) for line in lines)]:
        raise SystemExit(f"Add these commands to READS, CHANGES or WITHOUT_JSON: {', '.join(missing)}.")


def dump(value, indent=""):
    """JSON with each short value on one line."""
    text = json.dumps(value, ensure_ascii=False)
    if len(text) <= 110 or not isinstance(value, dict):
        return text
    inner = indent + "  "
    entries = (f"{inner}{json.dumps(name)}: {dump(item, inner)}" for name, item in value.items())
    return "{\n" + ",\n".join(entries) + f"\n{indent}}}"


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("name")
    folder, root = RELEASED / parser.parse_args().name, Path(RECORDED_AT)
    for path in (folder, root):
        if path.exists():
            raise SystemExit(f"{path} exists, and is not overwritten.")
    require_every_command()
    root.mkdir()
    try:
        with tempfile.TemporaryDirectory() as temporary:
            # Nothing of the person who records may be read or get in.
            scratch = Path(temporary)
            for name in [name for name in os.environ if name.startswith(("DSH", "XDG_"))]:
                del os.environ[name]
            os.environ.update(HOME=temporary, TMPDIR=temporary)
            tempfile.tempdir = temporary
            with chdir(root):
                store(root)
            (made := scratch / "made").mkdir()
            pack(root, made / "stored.tar.xz")
            (made / "surface.json").write_text(dump(describe(made, scratch)) + "\n", "utf-8")
            shutil.copytree(made, folder)
    finally:
        shutil.rmtree(root)


if __name__ == "__main__":
    main()

"""Runs dshdb on one home and one catalog, as a user would."""

import json
import os
import subprocess
import sys
from collections import Counter
from contextlib import contextmanager

import dshdb
from click.testing import CliRunner
from dshdb.catalog import definitions
from dshdb.cli.main import cli
from dshdb.dsh.host.locks import SessionLock

from .builder import Log


class Client:
    def __init__(self, home, db):
        self.home, self.db = home, db

    def _arguments(self, arguments):
        return ["--home", os.fspath(self.home), "--db", str(self.db), *map(str, arguments)]

    def run_any(self, *arguments, stdin=None):
        """For a command that may succeed or refuse."""
        return CliRunner().invoke(cli, self._arguments(arguments), input=stdin, catch_exceptions=False)

    def run(self, *arguments, stdin=None, status=0):
        result = self.run_any(*arguments, stdin=stdin)
        assert result.exit_code == status, result.output
        return result

    def json(self, *arguments, **options):
        return json.loads(self.run(*arguments, "--format", "json", **options).stdout)

    def ids(self, *arguments):
        return self.run(*arguments, "--format", "ids").stdout.splitlines()

    def error(self, *arguments, status=1, **options):
        """The message of a command that must fail and print no result."""
        result = self.run(*arguments, status=status, **options)
        assert result.stdout == ""
        return result.stderr

    def change(self, *arguments, **options):
        """Each key's outcome."""
        return {row["key"]: row["outcome"] for row in self.json(*arguments, "--yes", **options)}

    def blocked(self, *arguments):
        """The reason why a change's only item was blocked."""
        (row,) = self.json(*arguments, "--yes", status=1)
        assert row["outcome"] == "blocked"
        return row["reason"]

    def command(self, *arguments, program=("-m", "dshdb")):
        return [sys.executable, *program, *self._arguments(arguments)]

    def spawn(self, *arguments, **options):
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        return subprocess.Popen(self.command(*arguments), encoding="utf-8", **pipes | options)

    def connect(self):
        return dshdb.connect(self.home, self.db)

    def sql(self, query, *parameters):
        with self.connect() as connection:
            return connection.execute(query, parameters).fetchall()

    def column(self, query, *parameters):
        return [row[0] for row in self.sql(query, *parameters)]

    def value(self, query, *parameters):
        ((value,),) = self.sql(query, *parameters)
        return value

    def plan(self, request):
        return dshdb.plan(request, self.home, self.db)

    def apply(self, plan):
        return dshdb.apply(plan, self.db)

    def do(self, request):
        return self.apply(self.plan(request))

    def recover(self):
        return dshdb.recover(self.home, self.db)

    def tables(self):
        with self.connect() as connection:
            return public_rows(connection)


def public_rows(connection):
    """Every public table as a bag of rows."""
    return {
        name: Counter(row for (row,) in connection.execute(f"select to_json(t) from {name} as t").fetchall())
        for name in definitions.tables()
        if not name.startswith("_")
    }


@contextmanager
def held_open(home, log):
    """The session's write lock, held as a host holds it."""
    lock = SessionLock(home.folder(log))
    try:
        yield
    finally:
        lock.release()


def host_running(home):
    """A host that has some other session open."""
    log = Log("session-open", "/srv/elsewhere")
    if not home.folder(log).exists():
        home.add(log)
    return held_open(home, log)

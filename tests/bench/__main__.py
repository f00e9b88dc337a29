"""The benchmark: python -m tests.bench [SUITE ...] [--home DIR]. It prints a Markdown table."""

import compileall
import platform
import tempfile
from functools import partial
from pathlib import Path

import click
import dshdb
import duckdb
from dshdb.sync.ingest.workers import worker_count

from . import corpus
from .suites import SUITES, release


@click.command(help=__doc__)
@click.argument("names", nargs=-1, type=click.Choice([*SUITES, "release"]))
@click.option("--home", type=click.Path(exists=True, path_type=Path), help="Measure this home. It is only read.")
@click.option("--sessions", default=500, show_default=True, help="Size of the home generated otherwise.")
@click.option("--runs", default=5, show_default=True, help="Runs per median.")
@click.option(
    "--against", metavar="PYTHON", help="A Python with an earlier release installed, for the suite `release`."
)
def main(names, home, sessions, runs, against):
    suites = SUITES | {"release": partial(release, against)}
    if "release" in names and not against:
        raise click.UsageError("The suite `release` needs --against.")
    compileall.compile_dir(Path(dshdb.__file__).parent, quiet=1)  # as an installed wheel is
    print(
        f"{worker_count()} cores, {platform.machine()}, Python {platform.python_version()}, DuckDB {duckdb.__version__}"
    )
    print("\n| What | Measured | Compared with |\n|---|---|---|")
    with tempfile.TemporaryDirectory(prefix="dshdb-bench-") as top:
        home = home or corpus.generate(Path(top, "home"), sessions).path
        for name in names or ("sync", "reads", "append"):
            with tempfile.TemporaryDirectory(dir=top) as scratch:
                for row in suites[name](home, Path(scratch), runs):
                    print(f"| {' | '.join(row)} |", flush=True)


if __name__ == "__main__":
    main()

"""The benchmark: python -m tests.bench [SUITE ...] [--home DIR]. It prints a Markdown table."""

import compileall
import json
import platform
import shutil
import tempfile
from functools import partial
from pathlib import Path

import click
import dshdb
import duckdb
from dshdb.sync.ingest.workers import worker_count

from . import corpus, real_shape
from .first_answers import first
from .suites import SUITES, release

SHAPES = {"text": corpus.generate, "real": real_shape.generate}


def generated_home(folder, shape, **size):
    """Generates `folder`/home, unless an earlier run left the same home there."""
    home, note, wanted = folder / "home", folder / "shape.json", {"shape": shape, **size}
    if not home.exists():
        SHAPES[shape](home, **size)
        note.write_text(json.dumps(wanted))  # last, so that half a home is never reused
    elif not note.exists() or json.loads(note.read_text()) != wanted:
        raise click.UsageError(f"{home} is unfinished, or was made with other options. Keep this one elsewhere.")
    return home


@click.command(help=__doc__)
@click.argument("names", nargs=-1, type=click.Choice([*SUITES, "release"]))
@click.option("--home", type=click.Path(exists=True, path_type=Path), help="Measure this home. It is only read.")
@click.option(
    "--shape",
    type=click.Choice(list(SHAPES)),
    default="text",
    show_default=True,
    help="The home generated otherwise. text: 500 sessions, 1 GB of text. real: 98 in format 0, 21 MB compressed.",
)
@click.option("--sessions", type=click.IntRange(1), help="Generate this many sessions instead.")
@click.option("--times", type=click.IntRange(1), default=1, help="Generate this many times the sessions.")
@click.option(
    "--keep",
    metavar="DIR",
    type=click.Path(file_okay=False, path_type=Path),
    help="Generate the home in DIR/home, or use the one that an earlier run left there.",
)
@click.option("--runs", default=5, show_default=True, help="Runs per median.")
@click.option(
    "--against", metavar="PYTHON", help="A Python with an earlier release installed, for `first` and `release`."
)
@click.option(
    "--tokscale",
    metavar="PROGRAM",
    type=click.Path(exists=True, dir_okay=False),
    default=lambda: shutil.which("tokscale"),
    help="For the suite `first`, which runs it offline. Default: the one on PATH.",
)
def main(names, home, shape, sessions, times, keep, runs, against, tokscale):
    suites = SUITES | {
        "first": partial(first, tokscale=tokscale, release=against),
        "release": partial(release, against),
    }
    if "release" in names and not against:
        raise click.UsageError("The suite `release` needs --against.")
    compileall.compile_dir(Path(dshdb.__file__).parent, quiet=1)  # as an installed wheel is
    print(
        f"{worker_count()} cores, {platform.machine()}, Python {platform.python_version()}, DuckDB {duckdb.__version__}"
    )
    print("\n| What | Measured | Compared with |\n|---|---|---|")
    with tempfile.TemporaryDirectory(prefix="dshdb-bench-") as top:
        size = {"times": times} | ({"sessions": sessions} if sessions else {})
        home = home or generated_home(keep or Path(top), shape, **size)
        for name in names or ("first", "sync", "reads", "append"):
            with tempfile.TemporaryDirectory(dir=top) as scratch:
                for row in suites[name](home, Path(scratch), runs):
                    print(f"| {' | '.join(row)} |", flush=True)


if __name__ == "__main__":
    main()

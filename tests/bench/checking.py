"""How long `doctor` takes, the first time and once it remembers."""

import subprocess
import time
from functools import partial

from .meters import dshdb, seconds, side_by_side


def _doctor_seconds(home, db):
    started = time.perf_counter()
    finished = subprocess.run(dshdb(home, db, "doctor"), capture_output=True)
    if finished.returncode and not finished.stdout:  # findings give status 1 too
        raise SystemExit(f"doctor failed:\n{finished.stderr.decode()}")
    return time.perf_counter() - started


def doctor(home, scratch, runs):
    db = scratch / "doctor.duckdb"
    sync = seconds(dshdb(home, db, "sync"))
    first = _doctor_seconds(home, db)
    yield "`doctor`, the first time", f"{first:.2f} s", f"{first / sync:.2f} × a first sync ({sync:.2f} s)"
    again, idle = side_by_side(runs, partial(_doctor_seconds, home, db), partial(seconds, dshdb(home, db, "list")))
    yield "`doctor`, a second time", f"{again:.2f} s", f"{again / idle:.2f} × an idle `list` ({idle:.2f} s)"

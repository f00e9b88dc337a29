"""How long it takes to explain a bill."""

from functools import partial

from .corpus import MIB
from .meters import dshdb, seconds, seconds_and_memory, side_by_side


def why(home, scratch, runs):
    db = scratch / "why.duckdb"
    seconds(dshdb(home, db, "sync"))
    usage = partial(seconds, dshdb(home, db, "usage"))
    for arguments in (["why"], ["why", "last"]):
        command, name = dshdb(home, db, *arguments), f"`{' '.join(arguments)}`"
        taken, base = side_by_side(runs, partial(seconds, command), usage)
        yield name, f"{taken:.2f} s", f"{taken / base:.2f} × `usage` ({base:.2f} s)"
        yield f"{name}: peak memory", f"{seconds_and_memory(command)[1] / MIB:.0f} MiB", ""

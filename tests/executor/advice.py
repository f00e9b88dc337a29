"""What a person at a terminal is told, which is more than the reason in JSON."""

import msgspec
from dshdb.notices import Notice, word


def advised(dsh, *arguments):
    """Why a change's only item was blocked, with what to do next."""
    (row,) = dsh.json(*arguments, "--yes", status=1)
    assert row["outcome"] == "blocked"
    return word(msgspec.convert(row["notice"], Notice), "en", "terminal")

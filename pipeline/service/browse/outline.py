"""The turns of one conversation at a glance, and the files that it changed."""

from ...catalog.health import warn_of_faults
from ...catalog.query import rows
from ...catalog.stored_notices import with_notices
from ...masking.giveaways import SecretSources
from ...masking.masker import Masked, Masker
from ..context import Call, service
from ..results import Row, Rows, query
from .reading import resolve

_LONGEST_TEXT = 200
_FILES = """
    with own_changes as (from file_changes where session_key in (select member_key from _family where head_key = $key))
    select path, changes from _changed_files('own_changes') order by path
"""


class Outline(Rows):
    """Each row is one turn."""

    summary: Row
    files: list[Row]  # each with its `path` and the number of `changes`, those by subagents too
    masked: Masked | None = None


@service
def outline(call: Call, key: str, *, redact: bool = False) -> Outline:
    """A prompt or an answer is cut to one line of 200 characters. `key` and `redact` are as in `read`."""
    with call.reading(warn=False) as connection:
        key = resolve(connection, key)
        warn_of_faults(connection, call.job, key)
        turns = query(connection, "from outline($key)", key=key)
        summary = with_notices(rows(connection, "from detail_summary($key)", key=key))[0]
        found = Outline(turns.columns, turns.rows, summary, rows(connection, _FILES, key=key))
        if masker := Masker([summary["cwd"]], hides_homes=not call.opened) if redact else None:
            SecretSources(connection, call.job, masker=masker).learn([key])
    if masker:  # before any text is cut, since a part of a secret would not be recognised
        found.rows, found.summary, found.files = map(masker.value, (found.rows, summary, found.files))
        found.masked = masker.masked
    for turn in found.rows:
        turn.update({name: _start_of(turn[name]) for name in ("prompt", "answer") if turn[name]})
    return found


def _start_of(text: str) -> str:
    line = " ".join(text.split(maxsplit=_LONGEST_TEXT))
    return line if len(line) <= _LONGEST_TEXT else line[: _LONGEST_TEXT - 1] + "…"

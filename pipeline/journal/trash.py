"""What is known about an entry in the trash."""

from pathlib import Path

from ..dsh import layout
from ..dsh.plugins.trash_rows import noted_place
from ..dsh.workspace import Place
from .state import JournalState


def trashed_id(journal: JournalState, path: str) -> str:
    """The id of the session in a trash entry. The entry's name holds only the start of a very long one."""
    origin = journal.origin_of(path)
    folder = origin.rpartition("/")[2] if origin else path.rpartition("/")[2].partition("-")[2]
    return layout.unescape_id(folder)


def trashed_from(home: Path, journal: JournalState, entry: str) -> tuple[str | None, Place | None]:
    """An entry's project directory and place in the index, as noted by whoever put it there."""
    own = journal.trashed.get(entry)
    return (own.project_dir, own.place) if own else noted_place(home, entry)

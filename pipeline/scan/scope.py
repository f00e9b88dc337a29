"""How much a sync reads."""

from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from ..catalog.settings import Progress

# Which unchecked logs and attachments a reader waits for. `quick` is all of them, or none if that would take long.
Checking = Literal["none", "quick", "all"]


class Scope(Struct, frozen=True):
    """How much a sync reads beyond the numbers in each session's log, within the user's limits."""

    text: bool = False  # load what was said too
    side_files: bool = False  # list the host's caches, the side chats and the spill files too
    whole_home: bool = False  # search every other file too
    past_limits: bool = False  # read what is larger than the limits too, without loading its text

    def covers(self, other: "Scope") -> bool:
        return all(getattr(self, part) or not getattr(other, part) for part in self.__struct_fields__)

    def with_text(self) -> "Scope":
        return replace(self, text=True)

    def for_catalog(self, progress: Progress) -> "Scope":
        """Once a catalog has begun to load the text, every sync of it does."""
        return self if progress.text == "absent" else self.with_text()


LOGS = Scope()
TEXT = Scope(text=True)
WHOLE_LOGS = Scope(past_limits=True)
SIDE_FILES = Scope(side_files=True)
WHOLE_HOME = Scope(side_files=True, whole_home=True)
EVERYTHING = Scope(side_files=True, whole_home=True, past_limits=True)

SIDE_FILE_TABLES = ("_leftovers", "_other_disk_use")
_FILLED_BY_THE_SEARCH = ("digest_mentions", "spill_mentions", "scan_gaps", "_headers", "_unfollowed_links")


def scope_that_fills(tables: set[str]) -> Scope:
    if tables.intersection(_FILLED_BY_THE_SEARCH):
        return EVERYTHING
    return SIDE_FILES if tables.intersection(SIDE_FILE_TABLES) else LOGS


def checking_that_fills(tables: set[str]) -> Checking:
    return "all" if "_checks" in tables else "none"

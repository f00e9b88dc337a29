"""How much disk space a run gave back, and how much the trash still holds."""

from contextlib import suppress
from pathlib import Path

from ...dsh import disk, layout
from ...journal import places
from ...journal.records import Intent


def size_of(*tops: Path) -> int:
    """Of files and trees, with hard links counted once. What cannot be listed is left out."""
    sizes: dict[int | Path, int] = {}
    for top in tops:
        with suppress(disk.Unknown):
            status = disk.status_of(top)
            if status and disk.is_real_directory(status):
                sizes |= {file.st_ino or top / name: file.st_size for name, file in disk.files_below(top)}
            elif status:
                sizes[top] = status.st_size
    return sum(sizes.values())


def trash_size(home: Path) -> int:
    """Trashed sessions, and whatever was set aside."""
    return size_of(*(home / place for folder in (layout.TRASH, places.ASIDE) for place in places.both_places(folder)))


def bytes_freed_by(intent: Intent) -> int:
    """What only moved, or left a backup of its own size, freed nothing."""
    if intent.action not in ("delete", "purge", "unlink", "gc-residue", "compress"):
        return 0
    return intent.bytes if all(places.is_below(move.target, places.DOOMED) for move in intent.moves) else 0

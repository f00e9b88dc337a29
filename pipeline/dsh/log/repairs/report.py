"""What a repair changes, and what it finds was lost before it."""

from collections import Counter

from ....notices import Notice, NoticeError, notice


class CannotRepair(NoticeError):
    """The log stays as it is."""


def refusal(name: str, **params: object) -> CannotRepair:
    return CannotRepair(notice(f"repair.cannot_{name}", **params))


class Report:
    """Counts by name. Each name is a notice in `repair.toml`, after `does_` or `lost_`."""

    def __init__(self) -> None:
        self.changes: Counter[str] = Counter()
        self.losses: Counter[str] = Counter()
        self.missing_images: set[str] = set()
        self.renumbers = False

    def summary(self) -> Notice:
        changes = [notice(f"repair.does_{name}", count=count) for name, count in self.changes.items()]
        losses = [notice(f"repair.lost_{name}", count=count) for name, count in self.losses.items()]
        if losses:
            return notice("repair.changes_and_losses", changes=changes, losses=losses)
        return notice("repair.changes", changes=changes)

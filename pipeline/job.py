"""How a caller follows one piece of work, hears its warnings, and stops it."""

import logging
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from threading import Event

from .errors import Cancelled
from .notices import Notice, notice
from .stages import Stage

OnProgress = Callable[[Stage, int, int], None]  # what is being done, how much of it is done, and how much there is

_log = logging.getLogger("dshdb")


@dataclass(frozen=True)
class Job:
    on_progress: OnProgress | None = None
    cancel: Event | None = None
    notices: list[Notice] = field(default_factory=list)

    def report(self, stage: Stage, done: int, total: int) -> None:
        if self.on_progress:
            self.on_progress(stage, done, total)

    def warn(self, said: Notice, level: int = logging.WARNING) -> None:
        """The result will carry it. It is logged at once too, since it may explain a wait."""
        if said not in self.notices:
            self.notices.append(said)
            _log.log(level, "%s", said)

    def remark(self, said: Notice) -> None:
        self.warn(said, logging.INFO)

    @property
    def is_cancelled(self) -> bool:
        return self.cancel is not None and self.cancel.is_set()

    def stop_if_cancelled(self) -> None:
        if self.is_cancelled:
            raise Cancelled(notice("common.cancelled"))

    def to_the_end(self) -> "Job":
        """The same job, for steps that must not be left half done."""
        return replace(self, cancel=None)

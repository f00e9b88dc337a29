"""A progress bar on standard error, for work that takes long enough to need one."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from ..job import OnProgress
from ..render.words import language, speaking, told
from ..stages import Stage

if TYPE_CHECKING:
    from rich.progress import Progress

_QUIET_SECONDS = 0.3


class _Bar:
    def __init__(self) -> None:
        self._stage, self._since = "", 0.0
        self._drawn: Progress | None = None
        self._language = language()  # progress may come from another thread

    def advance(self, stage: str, done: int, total: int) -> None:
        if stage != self._stage or done >= total:
            self.clear()
            self._stage, self._since = stage if done < total else "", time.monotonic()
        if self._drawn is None and time.monotonic() - self._since > _QUIET_SECONDS:
            from rich.console import Console
            from rich.progress import Progress

            self._drawn = Progress(console=Console(stderr=True), transient=True, redirect_stdout=False)
            with speaking(self._language):
                self._drawn.add_task(told(stage.notice) if isinstance(stage, Stage) else stage)
            self._drawn.start()
        if self._drawn:
            self._drawn.update(self._drawn.task_ids[0], completed=done, total=total)

    def clear(self) -> None:
        if self._drawn:
            self._drawn.stop()
            self._drawn = None


@contextmanager
def progress_bar() -> Iterator[OnProgress]:
    bar = _Bar()
    try:
        yield bar.advance
    finally:
        bar.clear()

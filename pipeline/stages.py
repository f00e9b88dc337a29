"""The name of a step in a long piece of work."""

from typing import Self

from .notices import Notice


class Stage(str):
    """Python's `on_progress` sees the English name. The terminal and the window word the `notice`."""

    notice: Notice

    def __new__(cls, said: Notice) -> Self:
        stage = super().__new__(cls, said)
        stage.notice = said
        return stage

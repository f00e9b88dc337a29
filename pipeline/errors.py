"""Errors meant for people."""

from typing import Literal

from .path_text import for_people, printable

# What the caller could give, or do, to get further. Each front end says that in its own words.
Hint = Literal[
    "home",
    "plan_home",
    "db",
    "sync",
    "rebuild",
    "vouch",
    "skip_existing",
    "new_plan",
    "prices",
    "parameter",
    "write",
    "remembered",
]


class DshdbError(Exception):
    """A failure whose message names the cause and, where it can, the remedy. It never names a command's flag."""

    def __init__(self, message: str, hint: Hint | None = None) -> None:
        super().__init__(message)
        self.hint = hint

    def __str__(self) -> str:
        return for_people(super().__str__())


class NotFound(DshdbError):
    """There is no such home, session, source or attachment."""


class Ambiguous(DshdbError):
    """A name fits more than one thing."""


class Busy(DshdbError):
    """Another program holds what is needed. Trying again later may work."""


class Refused(DshdbError):
    """Going on could lose something, or give a wrong answer."""


class BadInput(DshdbError):
    """An argument, a query or a file that the user wrote makes no sense."""


class Cancelled(DshdbError):
    """The caller asked to stop."""


def describe(error: OSError) -> str:
    """An operating system error as a phrase, with its file where known."""
    cause = error.strerror or str(error)
    names = [printable(for_people(str(name))) for name in (error.filename, error.filename2) if name]
    return f"{cause}: {' → '.join(names)}" if names else for_people(cause)

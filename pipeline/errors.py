"""Errors meant for people."""

from .dsh.paths import for_people, printable


class DshdbError(Exception):
    """A failure whose message names the cause and the remedy."""


def describe(error: OSError) -> str:
    """An operating system error as a phrase, with its file where known."""
    cause = error.strerror or str(error)
    names = [printable(for_people(str(name))) for name in (error.filename, error.filename2) if name]
    return f"{cause}: {' → '.join(names)}" if names else for_people(cause)

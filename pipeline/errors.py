"""Errors meant for people."""


class DshdbError(Exception):
    """A failure whose message names the cause and the remedy."""


def describe(error: OSError) -> str:
    """An operating system error as a phrase, with its file where known."""
    cause = error.strerror or str(error)
    return f"{cause}: {error.filename}" if error.filename else cause

"""How much of one log is read."""

from msgspec import Struct

MIB = 1 << 20


class Limits(Struct, frozen=True):
    """None lifts a limit. A log exactly at a limit is within it."""

    compressed: int | None = 32 * MIB
    text: int | None = 64 * MIB
    frames: int | None = 20_000


NO_LIMITS = Limits(None, None, None)


class OverLimit(Exception):
    """A log passed one of its limits."""

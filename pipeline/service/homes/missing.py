"""What only the person at this machine may be told when a home is missing."""

from ...dsh.layout import NoHome
from ...errors import DshdbError
from ...notices import Notice


def with_other_homes(error: DshdbError) -> Notice:
    """The error's notice. That of a missing home then names the homes that this machine does have."""
    return error.for_terminal() if isinstance(error, NoHome) else error.notice

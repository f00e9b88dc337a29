"""How much a sync reads."""

from msgspec import Struct


class Scope(Struct, frozen=True):
    """How much a sync reads beyond each session's log, within the user's limits. Only verdicts pay for more."""

    whole_home: bool = False  # search every other file too
    past_limits: bool = False  # read what is larger than the limits too, without loading its text

    def covers(self, other: "Scope") -> bool:
        return self.whole_home >= other.whole_home and self.past_limits >= other.past_limits


LOGS = Scope()
WHOLE_LOGS = Scope(past_limits=True)
WHOLE_HOME = Scope(whole_home=True)
EVERYTHING = Scope(whole_home=True, past_limits=True)

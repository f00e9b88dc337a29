"""Whether the host can open a log, and what else is wrong with it. The rules are those of DSH 0.2.1rc2."""

from .faults import Fault
from .whole_log import check_log

__all__ = ["Fault", "check_log"]

# Raise this with every change of a rule, so that what was remembered about each log is found out again.
RULES_VERSION = 1

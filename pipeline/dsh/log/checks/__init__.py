"""Whether the host can open a log, and what else is wrong with it. The rules are those of DSH 0.2.1rc2.

Catalogs remember the answers, so raise `PROJECTION_VERSION` with every change of a rule.
"""

from .faults import Fault
from .whole_log import check_log

__all__ = ["Fault", "check_log"]

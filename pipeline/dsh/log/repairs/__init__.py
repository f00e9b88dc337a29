"""Rewrites a log that the host refuses into one that it opens, or says why that cannot be done with certainty.

A log passes through these modules in order, one step of a turn at a time, so that memory stays bounded:
`reading`, `branches`, `fields`, `retries`, `turns` (with `inbox` and `calls`) and `numbering`.
`comparing` checks the result.
"""

from .report import CannotRepair, Report
from .rewrite import Rewriting, verify

__all__ = ["CannotRepair", "Report", "Rewriting", "verify"]

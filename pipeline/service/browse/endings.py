"""How a turn that did not complete came to its end."""

from ...notices import Notice, notice
from ..results import Row

_REASONS = ("error", "aborted", "interrupted", "max-tokens", "blocked")
_CANCELLERS = ("user", "parent", "hook", "disposed")


def ending_notice(turn: Row) -> Notice | None:
    """For a row of `outline` or `_turn_endings`."""
    reason, cause = turn["end_reason"], turn["end_cause"]
    if reason is None:
        return None
    if reason not in _REASONS:
        return notice("reading.ended_otherwise", reason=reason)
    if reason == "aborted" and cause in _CANCELLERS:
        return notice(f"reading.cancelled_by_{cause}")
    if reason == "error" and (said := ": ".join(filter(None, (turn["error_code"], turn["error_message"])))):
        return notice("reading.failed_with", cause=said)
    return notice(f"reading.ended_{reason.replace('-', '_')}")

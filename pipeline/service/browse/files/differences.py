"""One change as the lines of a unified diff."""

import difflib

from .evidence import Hunk
from .replay import Change, lines_of

_UNKNOWN_PLACE = "@@ @@"


def difference(change: Change) -> list[str]:
    """From the whole texts if they are known, and otherwise from the passages that the call shows, without numbers."""
    seen, before, after = change.evidence, change.before, change.after
    if all(version.text is not None or version.why_unknown == "absent" for version in (before, after)):
        return _compared(before.text or "", after.text or "")
    passages = seen.hunks
    if not passages and seen.replacement:
        passages = [Hunk(*seen.replacement)]
    elif not passages:
        passages = [Hunk(None, seen.insertion[1] if seen.insertion else seen.content or "")]
    lines = [line for hunk in passages for line in _compared(hunk.old_text or "", hunk.new_text)]
    return [_UNKNOWN_PLACE if line.startswith("@@") else line for line in lines]


def line_counts(change: Change) -> tuple[int, int | None]:
    """Lines added and removed. The second is None where a text that the logs do not show was replaced."""
    signs = [line[0] for line in difference(change)]
    is_hidden = change.before.text is None and change.before.why_unknown != "absent" and not change.evidence.hunks
    return signs.count("+"), None if is_hidden and change.evidence.operation != "edit" else signs.count("-")


def _compared(before: str, after: str) -> list[str]:
    return list(difflib.unified_diff(lines_of(before), lines_of(after), lineterm=""))[2:]

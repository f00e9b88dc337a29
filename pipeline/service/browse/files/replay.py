"""Works out a file's whole text before and after each change, where the logs support it and nothing contradicts it.

A text starts from a write, or from a reading of the whole file, and each edit is applied to it. Shells and people
change files too. So whatever is later seen of the file is compared with that text. If it differs, nobody can tell when
the file changed, and every text worked out since it was last seen whole is withdrawn.
"""

import re
from collections.abc import Iterable
from typing import Literal

from msgspec import Struct

from .evidence import Evidence, Hunk

Unknown = Literal["never_seen", "shell", "contradicted", "absent"]

_CUT_LINE = re.compile(r"\.\.\. \(line truncated to \d+ chars\)$")


class Version(Struct):
    text: str | None = None
    why_unknown: Unknown = "never_seen"


class Change(Struct):
    evidence: Evidence
    before: Version
    after: Version


def replay(evidence: Iterable[Evidence]) -> list[Change]:
    file = _File()
    for each in evidence:
        file.take(each)
    return file.changes


def lines_of(text: str) -> list[str]:
    """As the host counts them."""
    return _with_line_feeds(text).removesuffix("\n").split("\n") if text else []


class _File:
    def __init__(self) -> None:
        self.changes: list[Change] = []
        self._now = Version()
        self._source: str | None = None
        self._unconfirmed: list[Version] = []

    def take(self, seen: Evidence) -> None:
        if seen.operation == "shell":
            self._start_from(Version(why_unknown="shell") if self._now.text is not None else self._now)
            return
        if seen.source != self._source:
            self._source = seen.source
            self._start_from(Version())
        if seen.operation == "read":
            self._read(seen)
        elif seen.operation == "edit":
            self._edit(seen)
        else:
            self._replace(seen)

    def _start_from(self, version: Version) -> None:
        self._now, self._unconfirmed = Version(version.text, version.why_unknown), []

    def _contradict(self) -> None:
        for version in self._unconfirmed:
            version.text, version.why_unknown = None, "contradicted"
        self._start_from(Version(why_unknown="contradicted"))

    def _read(self, seen: Evidence) -> None:
        if seen.total_lines is None:
            return
        uncut = [line for line in seen.lines if not _CUT_LINE.search(line.text)]
        if self._now.text is not None:
            expected = dict(enumerate(lines_of(self._now.text), 1))
            if len(expected) != seen.total_lines or any(expected.get(line.number) != line.text for line in uncut):
                self._contradict()
        if len(uncut) == seen.total_lines:
            # What was worked out is kept, since a reading does not show how lines end.
            shown = "".join(f"{line.text}\n" for line in uncut)
            self._start_from(Version(shown) if self._now.text is None else self._now)

    def _edit(self, seen: Evidence) -> None:
        edited = None if self._now.text is None else _edited(self._now.text, seen)
        if self._now.text is not None and edited is None:
            self._contradict()
        change = Change(seen, Version(self._now.text, self._now.why_unknown), Version(edited, self._now.why_unknown))
        if edited is None and change.after.why_unknown == "absent":  # something else must have made the file
            change.before.why_unknown = change.after.why_unknown = "never_seen"
        self.changes.append(change)
        self._now = Version(edited, change.after.why_unknown)
        self._unconfirmed += [] if edited is None else [change.before, change.after]

    def _replace(self, seen: Evidence) -> None:
        """The hunks of a write show what it replaced."""
        replaced = None
        if seen.hunks and seen.content is not None:
            replaced = _patched(seen.content, [Hunk(hunk.new_text, hunk.old_text or "") for hunk in seen.hunks])
        if (text := self._now.text) is not None:
            differs = replaced is not None and lines_of(replaced) != lines_of(text)
            if differs or not _holds(text, [hunk.old_text for hunk in seen.hunks]):
                self._contradict()
        before = Version(replaced if self._now.text is None else self._now.text, self._now.why_unknown)
        after = Version(why_unknown="absent") if seen.operation == "delete" else Version(seen.content)
        self.changes.append(Change(seen, Version(why_unknown="absent") if seen.is_new else before, after))
        self._start_from(after)


def _with_line_feeds(text: str) -> str:
    return text.replace("\r\n", "\n")


def _edited(text: str, seen: Evidence) -> str | None:
    """None if the edit cannot have been made to this text. The host edits with LF, and then puts CRLF back."""
    before, after = _with_line_feeds(text), None
    if seen.replacement:
        old, new = map(_with_line_feeds, seen.replacement)
        if before.count(old) == 1 or (seen.replaces_all and old in before):
            after = before.replace(old, new)
    elif seen.insertion:
        (count, new), lines = seen.insertion, before.split("\n")
        after = "\n".join([*lines[:count], new, *lines[count:]]) if 0 <= count <= len(lines) else None
    elif seen.hunks:
        after = _patched(before, seen.hunks)
    if after is None or not _holds(before, [hunk.old_text for hunk in seen.hunks]):
        return None
    return after.replace("\n", "\r\n") if 2 * text.count("\r\n") > text.count("\n") else after


def _holds(text: str, passages: list[str | None]) -> bool:
    framed = f"\n{_with_line_feeds(text)}\n"
    return all(f"\n{passage}\n" in framed for passage in passages if passage)


def _patched(text: str, hunks: list[Hunk]) -> str | None:
    """Hunks have no line numbers, so each must fit in exactly one place after the one before."""
    done, rest = "", f"\n{_with_line_feeds(text)}\n"
    for hunk in hunks:
        old = f"\n{hunk.old_text}\n"
        if not hunk.old_text or not 0 <= rest.find(old) == rest.rfind(old):
            return None
        start, _, rest = rest.partition(old)
        done, rest = done + start + (f"\n{hunk.new_text}" if hunk.new_text else ""), f"\n{rest}"
    return (done + rest)[1:-1]

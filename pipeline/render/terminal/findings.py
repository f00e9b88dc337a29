"""What `doctor` found, for people: each kind once, with the conversations that have it."""

from collections.abc import Iterator

from ...notices import Notice, notice
from ...service.cleanup.doctor import Findings, without_file
from ...service.results import Row
from ..text import one_line
from ..words import _, counted, told

_MOST_NAMED = 10  # of one kind


def _grouped(findings: list[Row], *keys: str) -> list[list[Row]]:
    """By the first of these columns that has a value."""
    groups: dict[object, list[Row]] = {}
    for row in findings:
        groups.setdefault(next((row[key] for key in keys if row[key]), None), []).append(row)
    return list(groups.values())


def _name(of_one_conversation: list[Row]) -> str:
    """The key stays beside the title, since a command may need it."""
    first = of_one_conversation[0]
    key, title = first["root_key"] or first["subject"], first["root_title"]
    if first["problem"] == "duplicate_id":
        key, title = first["subject"], first["title"]
    name = _("{title} ({key})", title=title, key=key) if title else str(key)
    if subagents := len({row["subject"] for row in of_one_conversation if row["root_key"]} - {key}):
        return counted("{name}, in {count} subagent", "{name}, in {count} subagents", subagents, name=name)
    return name


def _kind(findings: list[Row]) -> str:
    return told(notice(f"finding.problem_{findings[0]['problem']}"))


def kind_lines(findings: list[Row]) -> list[str]:
    """One line for each kind, which names the first that has it."""
    lines = []
    for of_kind in _grouped(findings, "problem"):
        first, *others = _grouped(of_kind, "root_key", "subject")
        named = _("{name}, and {count:,} more", name=_name(first), count=len(others)) if others else _name(first)
        lines.append(_("{name}: {value}", name=_kind(of_kind), value=named))
    return lines


def finding_lines(findings: Findings) -> Iterator[str]:
    return (f"{one_line(line)}\n" for line in _lines(findings))


def _lines(findings: Findings) -> Iterator[str]:
    if not findings.rows:
        yield _("No problems found in what was checked.") if findings.unchecked else _("No problems found.")
    # Those that one command mends come last, so that it ends the report.
    kinds = sorted(_grouped(findings.rows, "problem"), key=lambda of_kind: of_kind[0]["can_be_repaired"])
    for number, of_kind in enumerate(kinds):
        if number:
            yield ""
        yield _("{kind} ({count:,})", kind=_kind(of_kind), count=len(of_kind))
        conversations = _grouped(of_kind, "root_key", "subject")
        for each in conversations[:_MOST_NAMED]:
            yield f"  {_name(each)}"
            yield f"    {told(_what_is_wrong(each[0]))}"
        if more := len(conversations[_MOST_NAMED:]):
            yield "  " + _("and {count:,} more; `--format json` lists them all", count=more)
        yield f"  → {told(of_kind[0]['remedy_notice'])}"


def _what_is_wrong(finding: Row) -> Notice:
    """Without the log's path, which says nothing to a person who has the title."""
    said: Notice = finding["notice"]
    return without_file(said) if finding["root_title"] else said

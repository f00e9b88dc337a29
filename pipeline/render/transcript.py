"""A conversation as text for a terminal, or as Markdown."""

import re
import shutil
import textwrap
from collections.abc import Iterator

from ..service.results import Row
from ..units import format_size, plural
from .formats import readable
from .text import inert, one_line

_UNFOLDED = ("user", "assistant", "compaction")
_TEXTS = (("text", "truncated"), ("arguments", "arguments_truncated"), ("result", "result_truncated"))
_MARKUP = re.compile(r"[\\`*_{}\[\]()#!|~$]|[<>&]")
_ENTITIES = {"<": "&lt;", ">": "&gt;", "&": "&amp;"}


def _facts(summary: Row) -> Iterator[tuple[str, str]]:
    counts = (
        ("turn_count", "turn"),
        ("user_message_count", "prompt"),
        ("assistant_message_count", "answer"),
        ("tool_call_count", "tool call"),
    )
    yield "Key", summary["session_key"]
    yield "Directory", summary["cwd"] or "none"
    yield "Time", " to ".join(readable("", summary[name]) or "unknown" for name in ("created_at", "last_activity"))
    yield "Counts", ", ".join(plural(summary[name], noun) for name, noun in counts)
    if summary["models"]:
        yield (
            "Models",
            f"{', '.join(summary['models'])} ({readable('', summary['total_tokens']) or 'no logged'} tokens)",
        )
    if summary["subagents_total"] and summary["tokens_with_subagents"]:
        yield "In all", f"{plural(summary['tokens_with_subagents'], 'token')} with its subagents"
    if summary["parent_key"]:
        yield "Forked from" if summary["kind"] == "fork" else "Parent", summary["parent_key"]
    if summary["log_error"]:
        yield "Incomplete", summary["log_error"]
    for subagent in summary["subagents"]:
        yield "Subagent", f"{subagent['session_key']} {subagent['title'] or ''}"
    if more := summary["subagents_total"] - len(summary["subagents"]):
        yield "Subagents", f"{more:,} more, {summary['subagents_total']:,} in all"


def _heading(block: Row) -> str:
    exit_code = f"exit {block['exit_code']}" if block["exit_code"] else None
    source = block["source_kind"] if block["kind"] == "injection" else None
    words = (
        block["kind"],
        block["name"],
        source,
        block["status"],
        exit_code,
        "inherited" if block["is_inherited"] else None,
    )
    return " · ".join(filter(None, (*words, readable("", block["time"]))))


def _attachments(block: Row) -> Iterator[str]:
    for part in block["attachments"]:
        size = None if part["bytes"] is None else format_size(part["bytes"])
        yield " ".join(filter(None, (f"{part['kind']}:", part["name"], size, part["attachment_id"])))


def for_terminal(summary: Row, blocks: list[Row], expand: bool) -> Iterator[str]:
    yield f"{one_line(summary['title'] or 'Untitled')}\n"
    yield from (f"  {name:<12}{one_line(value)}\n" for name, value in _facts(summary))
    width = max(40, shutil.get_terminal_size().columns - 8)
    for block in blocks:
        yield f"\n#{block['position']} {one_line(_heading(block))}\n"
        for name, is_truncated in _TEXTS:
            if not (text := block[name]):
                continue
            if expand or block["kind"] in _UNFOLDED:
                yield textwrap.indent(inert(text), "    ") + "\n"
                if block[is_truncated]:
                    yield "    [truncated; --all shows everything]\n"
            else:
                line = " ".join(text[: 2 * width].split())
                yield (
                    f"  {'←' if name == 'result' else '▸'} {one_line(line[:width])}{'…' if len(text) > width else ''}\n"
                )
        yield from (f"    {one_line(line)}\n" for line in _attachments(block))


def _escaped(text: str) -> str:
    return _MARKUP.sub(lambda mark: _ENTITIES.get(mark[0], f"\\{mark[0]}"), one_line(text))


def markdown(summary: Row, blocks: list[Row]) -> Iterator[str]:
    """Every text sits in a fence that it cannot close, so none of it is ever rendered as markup."""
    yield f"# {_escaped(summary['title'] or 'Untitled')}\n\n"
    yield from (f"- {name}: {_escaped(value)}\n" for name, value in _facts(summary))
    for block in blocks:
        yield f"\n## {block['position']}. {_escaped(_heading(block))}\n"
        for text in filter(None, (block[name] for name, _ in _TEXTS)):
            fence = "`" * max(3, 1 + max(map(len, re.findall("`+", text)), default=0))
            yield f"\n{fence}text\n{text}\n{fence}\n"
        yield from (f"\n- {_escaped(line)}\n" for line in _attachments(block))

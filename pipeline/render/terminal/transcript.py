"""A conversation as text for a terminal, or as Markdown."""

import re
import shutil
import textwrap
from collections.abc import Iterator
from typing import NamedTuple

from ...service.browse.reading import TEXTS, Transcript
from ...service.results import Row
from ...units import format_size, plural
from ..pictures import data_url
from ..text import inert, one_line
from .formats import readable

_UNFOLDED = ("user", "assistant", "compaction")
_MARKUP = re.compile(r"[\\`*_{}\[\]()#!|~$]|[<>&]")
_ENTITIES = {"<": "&lt;", ">": "&gt;", "&": "&amp;"}
_WHY_NOT_SHOWN = {
    "stored": "It is not in a format that can be shown.",
    "set_aside": "It was set aside by a clean-up.",
    "missing": "It is missing from the attachment store.",
    "damaged": "Its file is damaged or cannot be read.",
}


class ShownPicture(NamedTuple):
    url: str | None
    why_not: str


def shown_pictures(page: Transcript) -> dict[str, ShownPicture]:
    return {
        attachment_id: ShownPicture(data_url(each.content) if each.content else None, _WHY_NOT_SHOWN[each.state])
        for attachment_id, each in page.pictures.items()
    }


def notices(page: Transcript) -> Iterator[str]:
    """What the reader of a file should know is not in it."""
    if page.rows and (page.older_cursor or page.newer_cursor):
        first, last = page.rows[0]["position"], page.rows[-1]["position"]
        yield f"This is a part of the conversation: blocks {first} to {last} of {page.summary['block_count']:,}."
    if page.is_dialogue:
        yield "Only what was asked and answered is here. Reasoning, tools and injected context are left out."
    if page.masked:
        yield page.masked.notice


def _spent(summary: Row) -> str:
    tokens = f"{readable('', summary['total_tokens']) or 'no logged'} tokens"
    if not summary.get("costs"):
        return tokens
    return f"{tokens}, {'at least ' if summary['unpriced_calls'] else ''}{readable('costs', summary['costs'])}"


def facts(summary: Row) -> Iterator[tuple[str, str]]:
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
        yield "Models", f"{', '.join(summary['models'])} ({_spent(summary)})"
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


def describe(part: Row) -> str:
    """An attachment's kind, name and size."""
    size = None if part["bytes"] is None else format_size(part["bytes"])
    return " ".join(filter(None, (f"{part['kind']}:", part["name"], size)))


def for_terminal(page: Transcript, expand: bool) -> Iterator[str]:
    summary = page.summary
    yield f"{one_line(summary['title'] or 'Untitled')}\n"
    yield from (f"  {name:<12}{one_line(value)}\n" for name, value in facts(summary))
    width = max(40, shutil.get_terminal_size().columns - 8)
    for block in page.rows:
        is_sought = block["position"] == page.around
        yield f"\n#{block['position']} {one_line(_heading(block))}{'  ◀' if is_sought else ''}\n"
        for name, is_truncated in TEXTS.items():
            if not (text := block[name]):
                continue
            if expand or is_sought or page.is_dialogue or block["kind"] in _UNFOLDED:
                yield textwrap.indent(inert(text), "    ") + "\n"
                if block[is_truncated]:
                    yield "    [truncated; --all shows everything]\n"
            else:
                line = " ".join(text[: 2 * width].split())
                yield (
                    f"  {'←' if name == 'result' else '▸'} {one_line(line[:width])}{'…' if len(text) > width else ''}\n"
                )
        yield from (f"    {one_line(describe(part))} {part['attachment_id']}\n" for part in block["attachments"])


def _escaped(text: str) -> str:
    return _MARKUP.sub(lambda mark: _ENTITIES.get(mark[0], f"\\{mark[0]}"), one_line(text))


def markdown(page: Transcript) -> Iterator[str]:
    """Every text sits in a fence that it cannot close, so none of it is ever rendered as markup.

    The pictures' bytes come last, where they are in nobody's way.
    """
    pictures = shown_pictures(page)
    yield f"# {_escaped(page.summary['title'] or 'Untitled')}\n\n"
    yield from (f"- {name}: {_escaped(value)}\n" for name, value in facts(page.summary))
    yield from (f"\n> {notice}\n" for notice in notices(page))
    for block in page.rows:
        yield f"\n## {block['position']}. {_escaped(_heading(block))}\n"
        for name, is_truncated in TEXTS.items():
            if text := block[name]:
                fence = "`" * max(3, 1 + max(map(len, re.findall("`+", text)), default=0))
                yield f"\n{fence}text\n{text}\n{fence}\n"
            if block.get(is_truncated):
                yield "\nThis is clipped. The whole conversation has the rest.\n"
        for part in block["attachments"]:
            picture = pictures.get(part["attachment_id"]) if part["kind"] == "image" else None
            remark = f". {picture.why_not}" if picture and not picture.url else ""
            yield f"\n- {_escaped(describe(part))} {part['attachment_id']}{remark}\n"
            if picture and picture.url:
                yield f"\n![{_escaped(part['name'] or 'Picture')}][{part['attachment_id']}]\n"
    yield from (f"\n[{name}]: {picture.url}\n" for name, picture in sorted(pictures.items()) if picture.url)

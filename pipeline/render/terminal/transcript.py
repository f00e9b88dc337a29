"""A conversation as text for a terminal, or as Markdown."""

import re
import shutil
import textwrap
from collections.abc import Iterator
from typing import NamedTuple

from ...service.browse.reading import TEXTS, Transcript
from ...service.results import Row
from ...units import format_size
from ..pictures import data_url
from ..text import inert, one_line, padded, width_of
from ..words import N_, _, counted, listed, told
from .formats import readable
from .labels import label

_UNFOLDED = ("user", "assistant", "compaction")
_MARKUP = re.compile(r"[\\`*_{}\[\]()#!|~$]|[<>&]")
_ENTITIES = {"<": "&lt;", ">": "&gt;", "&": "&amp;"}
_WHY_NOT_SHOWN = {
    "stored": N_("It is not in a format that can be shown."),
    "set_aside": N_("It was set aside by a clean-up."),
    "missing": N_("It is missing from the attachment store."),
    "damaged": N_("Its file is damaged or cannot be read."),
}


class ShownPicture(NamedTuple):
    url: str | None
    why_not: str


def shown_pictures(page: Transcript) -> dict[str, ShownPicture]:
    return {
        attachment_id: ShownPicture(data_url(each.content) if each.content else None, _(_WHY_NOT_SHOWN[each.state]))
        for attachment_id, each in page.pictures.items()
    }


def notices(page: Transcript) -> Iterator[str]:
    """What the reader of a file should know is not in it."""
    if page.rows and (page.older_cursor or page.newer_cursor):
        first, last = page.rows[0]["position"], page.rows[-1]["position"]
        yield _(
            "This is a part of the conversation: blocks {first} to {last} of {total:,}.",
            first=first,
            last=last,
            total=page.summary["block_count"],
        )
    if page.is_dialogue:
        yield _("Only what was asked and answered is here. Reasoning, tools and injected context are left out.")
    if page.masked:
        yield told(page.masked.notice)


def _spent(summary: Row) -> str:
    total = summary["total_tokens"]
    tokens = _("no logged tokens") if total is None else counted("{count} token", "{count} tokens", total)
    if not summary.get("costs"):
        return tokens
    costs = readable("costs", summary["costs"])
    return listed((tokens, _("at least {amount}", amount=costs) if summary["unpriced_calls"] else costs))


def facts(summary: Row) -> Iterator[tuple[str, str]]:
    counts = (
        counted("{count} turn", "{count} turns", summary["turn_count"]),
        counted("{count} prompt", "{count} prompts", summary["user_message_count"]),
        counted("{count} answer", "{count} answers", summary["assistant_message_count"]),
        counted("{count} tool call", "{count} tool calls", summary["tool_call_count"]),
    )
    start, end = (readable("", summary[name]) or _("unknown") for name in ("created_at", "last_activity"))
    yield _("Key"), summary["session_key"]
    yield _("Directory"), summary["cwd"] or _("none")
    yield _("Time"), _("{start} to {end}", start=start, end=end)
    yield _("Counts"), listed(counts)
    if summary["models"]:
        yield _("Models"), _("{models} ({spent})", models=listed(summary["models"]), spent=_spent(summary))
    if summary["subagents_total"] and (tokens := summary["tokens_with_subagents"]):
        yield _("In all"), counted("{count} token with its subagents", "{count} tokens with its subagents", tokens)
    if summary["parent_key"]:
        yield _("Forked from") if summary["kind"] == "fork" else _("Parent"), summary["parent_key"]
    if summary["log_error"]:
        yield _("Incomplete"), told(summary["log_error_notice"])
    for subagent in summary["subagents"]:
        yield _("Subagent"), f"{subagent['session_key']} {subagent['title'] or ''}"
    if more := summary["subagents_total"] - len(summary["subagents"]):
        yield _("Subagents"), _("{more:,} more, {total:,} in all", more=more, total=summary["subagents_total"])


def _heading(block: Row) -> str:
    words = (
        label("block", block["kind"]),
        block["name"],
        block["source_kind"] if block["kind"] == "injection" else None,
        block["status"] and label("block_status", block["status"]),
        _("exit {code}", code=block["exit_code"]) if block["exit_code"] else None,
        _("inherited") if block["is_inherited"] else None,
    )
    return " · ".join(filter(None, (*words, readable("", block["time"]))))


def describe(part: Row) -> str:
    """An attachment's kind, name and size."""
    size = None if part["bytes"] is None else format_size(part["bytes"])
    return " ".join(filter(None, (label("attachment", part["kind"]) + ":", part["name"], size)))


def for_terminal(page: Transcript, expand: bool) -> Iterator[str]:
    summary = page.summary
    yield one_line(summary["title"] or _("Untitled")) + "\n"
    yield from (f"  {padded(name, 12)}{one_line(value)}\n" for name, value in facts(summary))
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
                    yield "    " + _("[truncated; --all shows everything]") + "\n"
            else:
                yield f"  {'←' if name == 'result' else '▸'} {_first_line(text, width)}\n"
        yield from (f"    {one_line(describe(part))} {part['attachment_id']}\n" for part in block["attachments"])


def _first_line(text: str, width: int) -> str:
    whole = " ".join(text[: 2 * width].split())
    line = whole[:width]
    while width_of(line) > width:
        line = line[:-1]
    return one_line(line) + ("…" if len(text) > width or line != whole else "")


def _escaped(text: str) -> str:
    return _MARKUP.sub(lambda mark: _ENTITIES.get(mark[0], f"\\{mark[0]}"), one_line(text))


def markdown(page: Transcript) -> Iterator[str]:
    """Every text sits in a fence that it cannot close, so none of it is ever rendered as markup.

    The pictures' bytes come last, where they are in nobody's way.
    """
    pictures = shown_pictures(page)
    yield "# " + _escaped(page.summary["title"] or _("Untitled")) + "\n\n"
    yield from (
        "- " + _("{name}: {value}", name=name, value=_escaped(value)) + "\n" for name, value in facts(page.summary)
    )
    yield from (f"\n> {notice}\n" for notice in notices(page))
    for block in page.rows:
        yield f"\n## {block['position']}. {_escaped(_heading(block))}\n"
        for name, is_truncated in TEXTS.items():
            if text := block[name]:
                fence = "`" * max(3, 1 + max(map(len, re.findall("`+", text)), default=0))
                yield f"\n{fence}text\n{text}\n{fence}\n"
            if block.get(is_truncated):
                yield "\n" + _("This is clipped. The whole conversation has the rest.") + "\n"
        for part in block["attachments"]:
            picture = pictures.get(part["attachment_id"]) if part["kind"] == "image" else None
            remark = f". {picture.why_not}" if picture and not picture.url else ""
            yield f"\n- {_escaped(describe(part))} {part['attachment_id']}{remark}\n"
            if picture and picture.url:
                caption = _escaped(part["name"] or _("Picture"))
                yield f"\n![{caption}][{part['attachment_id']}]\n"
    yield from (f"\n[{name}]: {picture.url}\n" for name, picture in sorted(pictures.items()) if picture.url)

"""A conversation as text for a terminal, or as Markdown."""

import re
import shutil
import textwrap
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from ...service.browse.endings import ending_notice
from ...service.browse.reading import TEXTS, Transcript
from ...service.results import Row
from ...units import format_size
from ..pictures import data_url
from ..text import inert, one_line, padded, width_of
from ..words import N_, _, counted, listed, told
from . import calls
from .formats import readable
from .labels import label

_FOLDED_EDIT_LINES = 6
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


class Remark(NamedTuple):
    kind: str  # `delegation` or `ending`
    text: str


def speaker(block: Row) -> str | None:
    """`assistant`, `user`, `brief` or `question`. None for a block that is no message."""
    if block["kind"] == "assistant":
        return "assistant"
    if block["is_human"]:
        return "user"
    if block["kind"] == "user":  # what a subagent copied from its parent is no brief
        return "user" if block["is_inherited"] else "brief"
    return "question" if calls.questions(block) else None


def remarks(page: Transcript) -> dict[int, list[Remark]]:
    """What follows each block: the subagents that it dealt with, and the end of a turn that did not complete."""
    found = defaultdict(list)
    for helper in page.delegations:
        text = _("Subagent: {title} ({key})", title=helper["title"] or _("Untitled"), key=helper["session_key"])
        found[helper["position"]].append(Remark("delegation", text))
    for ending in page.endings:
        if said := ending_notice(ending):
            found[ending["position"]].append(Remark("ending", told(said)))
    return found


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
    if count := page.summary["subagents_total"]:
        yield counted(
            "Its {count} subagent is not included here or in the cost.",
            "Its {count} subagents are not included here or in the cost.",
            count,
        )
    if page.masked:
        yield told(page.masked.notice)


def _spent(summary: Row) -> str:
    total = summary["total_tokens"]
    tokens = _("no logged tokens") if total is None else counted("{count} token", "{count} tokens", total)
    if not summary.get("costs"):
        return tokens
    costs = readable("costs", summary["costs"])
    return listed((tokens, _("at least {amount}", amount=costs) if summary["is_cost_partial"] else costs))


def facts(summary: Row) -> Iterator[tuple[str, str]]:
    counts = (
        counted("{count} turn", "{count} turns", summary["turn_count"]),
        counted("{count} prompt", "{count} prompts", summary["user_message_count"]),
        counted("{count} answer", "{count} answers", summary["answer_count"]),
        counted("{count} tool call", "{count} tool calls", summary["tool_call_count"]),
    )
    start, end = (readable("", summary[name]) or _("unknown") for name in ("created_at", "last_active_at"))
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
    if (position := summary.get("parent_position")) is not None:
        yield _("Started at"), _("block {position} of its parent", position=position)
    if summary["log_error"]:
        yield _("Incomplete"), told(summary["log_error_notice"])
    for subagent in summary["subagents"]:
        yield _("Subagent"), f"{subagent['session_key']} {subagent['title'] or ''}"
    if more := summary["subagents_total"] - len(summary["subagents"]):
        yield _("Subagents"), _("{more:,} more, {total:,} in all", more=more, total=summary["subagents_total"])


def _heading(block: Row) -> str:
    special = {"brief": _("brief"), "question": _("question"), "user": label("block", "user")}.get(speaker(block) or "")
    words = (
        special or label("block", block["kind"]),
        None if special else block["name"],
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


def head(summary: Row) -> Iterator[str]:
    yield one_line(summary["title"] or _("Untitled")) + "\n"
    yield from (f"  {padded(name, 12)}{one_line(value)}\n" for name, value in facts(summary))


def text_width() -> int:
    return max(40, shutil.get_terminal_size().columns - 8)


def _texts(block: Row) -> dict[str, str | None]:
    """A block's texts, with a question or an edit written out in place of its JSON."""
    texts = {name: block[name] for name in TEXTS}
    if questions := calls.questions(block):
        return texts | {"arguments": "\n\n".join(map(_question, questions)), "result": calls.other_reply(block)}
    fields, edit = calls.split_edit(block["name"], calls.fields_of(block["arguments"]) or {})
    if edit:
        texts["arguments"] = "\n".join([*(f"{name}: {value}" for name, value in fields.items()), *edit])
    return texts


def _question(question: calls.Question) -> str:
    options = (
        f"[{'x' if option.is_chosen else ' '}] " + " · ".join(filter(None, (option.label, option.description)))
        for option in question.options
    )
    return "\n".join([question.text, *options, *([f"[x] {question.typed}"] if question.typed else [])])


def _folded(block: Row, name: str, width: int) -> Iterator[str]:
    """One line, and for an edit its first changed lines too."""
    text = calls.gist(block[name]) if name == "arguments" else block[name]
    yield f"  {'←' if name == 'result' else '▸'} {first_line(text, width)}\n"
    if name == "arguments":
        edit = calls.split_edit(block["name"], calls.fields_of(block[name]) or {})[1]
        changed = [line for line in edit if line.startswith(("-", "+"))]
        yield from (f"    {line[0]} {first_line(line[1:], width - 2)}\n" for line in changed[:_FOLDED_EDIT_LINES])
        if len(changed) > _FOLDED_EDIT_LINES:
            yield "    " + _("[{count:,} changed lines; --expand shows all]", count=len(changed)) + "\n"


def for_terminal(page: Transcript, expand: bool) -> Iterator[str]:
    yield from head(page.summary)
    width, after = text_width(), remarks(page)
    for block in page.rows:
        is_sought = block["position"] == page.around
        yield f"\n#{block['position']} {one_line(_heading(block))}{'  ◀' if is_sought else ''}\n"
        for name, text in _texts(block).items():
            if not text:
                continue
            if expand or is_sought or page.is_dialogue or speaker(block) or block["kind"] == "compaction":
                yield textwrap.indent(inert(text), "    ") + "\n"
                if block[TEXTS[name]]:
                    yield "    " + _("[truncated; --all shows everything]") + "\n"
            else:
                yield from _folded(block, name, width)
        yield from (f"    {one_line(describe(part))} {part['attachment_id']}\n" for part in block["attachments"])
        for remark in after.get(block["position"], []):
            yield f"  {'!' if remark.kind == 'ending' else '↳'} {one_line(remark.text)}\n"


def first_line(text: str, width: int) -> str:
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
    pictures, after = shown_pictures(page), remarks(page)
    yield "# " + _escaped(page.summary["title"] or _("Untitled")) + "\n\n"
    yield from (
        "- " + _("{name}: {value}", name=name, value=_escaped(value)) + "\n" for name, value in facts(page.summary)
    )
    yield from (f"\n> {notice}\n" for notice in notices(page))
    for block in page.rows:
        yield f"\n## {block['position']}. {_escaped(_heading(block))}\n"
        for name, text in _texts(block).items():
            if text:
                fence = "`" * max(3, 1 + max(map(len, re.findall("`+", text)), default=0))
                yield f"\n{fence}text\n{text}\n{fence}\n"
            if block.get(TEXTS[name]):
                yield "\n" + _("This is clipped. The whole conversation has the rest.") + "\n"
        for part in block["attachments"]:
            picture = pictures.get(part["attachment_id"]) if part["kind"] == "image" else None
            remark = f". {picture.why_not}" if picture and not picture.url else ""
            yield f"\n- {_escaped(describe(part))} {part['attachment_id']}{remark}\n"
            if picture and picture.url:
                caption = _escaped(part["name"] or _("Picture"))
                yield f"\n![{caption}][{part['attachment_id']}]\n"
        yield from (f"\n> {_escaped(remark.text)}\n" for remark in after.get(block["position"], []))
    yield from (f"\n[{name}]: {picture.url}\n" for name, picture in sorted(pictures.items()) if picture.url)

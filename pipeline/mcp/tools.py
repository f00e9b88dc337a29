"""The tools. A class's fields are the tool's arguments, and its docstring is what the model is told of it."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Raw, Struct

from ..errors import BadInput
from ..notices import notice
from ..service.browse import recall
from ..service.browse.conversations import Filters
from ..service.browse.files import history
from ..service.browse.outline import outline
from ..service.context import Context
from ..service.measure import usage, why
from ..service.results import Row
from ..service.sql.isolated_sql import Limits, isolated_sql
from ..units import BadValue, parse_moment
from .answers import MOST_CHARACTERS, Reply, clipped, clipped_value, start_of

_SQL_LIMITS = Limits(rows=200, result_bytes=2 << 20, memory_bytes=2 << 30)
_LONGEST_FACT, _LONGEST_CELL, _LONGEST_IN_PAGE, _LONGEST_ALONE = 2_000, 2_000, 4_000, 16_000

Count = Annotated[int, Meta(ge=0, le=1_000_000_000)]
Name = Annotated[str, Meta(min_length=1, max_length=1_000)]
Moment = Annotated[str, Meta(max_length=100)]


@dataclass(frozen=True)
class Access:
    context: Context
    redact: bool
    now: datetime

    def moment(self, text: str | None) -> datetime | None:
        try:
            return parse_moment(text, self.now) if text else None
        except BadValue as error:
            raise BadInput(error.notice) from None


class Tool(Struct, forbid_unknown_fields=True):
    def answer(self, access: Access) -> Reply:
        raise NotImplementedError


def _facts(row: Row) -> Row:
    return {name: clipped_value(value, _LONGEST_FACT) for name, value in row.items()}


class Search(Tool):
    """Find the user's past conversations with DeepSeek Harness. Use it when the user refers to earlier work, or when
    an earlier decision or fix may help.

    `text` is a question or a few distinctive words, in Chinese too. Any word may match, and rare ones count most. There
    are no synonyms, so try other words, or the other language, if the hits are poor. The best conversation comes first,
    and the present one last. Each has its best hits and its latest good one, with times: a later hit may overrule an
    earlier one. `within` takes a conversation's key, and gives many more hits of that one.

    Titles, prompts and answers are searched; `tools` adds commands, files and their output. `workspace` is a project's
    title or directory. `since` and `until` say when it was said, like 2026-10-31, 30d or yesterday. To see more of a
    hit, call `read` with its `key`, and its `position` as `around`.
    """

    text: Name
    tools: bool = False
    within: Name | None = None
    workspace: Name | None = None
    since: Moment | None = None
    until: Moment | None = None
    limit: Annotated[int, Meta(ge=1, le=20)] = 8
    skip: Count = 0

    def answer(self, access: Access) -> Reply:
        found = recall.search(
            access.context,
            self.text,
            tools=self.tools,
            filters=Filters(in_workspace=self.workspace),
            said=(access.moment(self.since), access.moment(self.until)),
            within=self.within,
            skip=self.skip,
            limit=self.limit,
            redact=access.redact,
        )
        reply = Reply(warnings=found.warnings)
        shown = reply.fill(_facts(match) | {"hits": match["hits"]} for match in found.conversations)
        if found.has_more or shown < len(found.conversations):
            reply.notes.append(f"Cut: more conversations match, less well. Go on with skip={self.skip + shown}.")
        elif not shown:
            reply.notes.append(f"Nothing was found. Try other words{'' if self.tools else ', or tools=true'}.")
        return reply


class Recent(Tool):
    """List the user's conversations, the last used first. Use it for "what did we do yesterday?".

    `workspace` is a project's title or directory. `since` and `until` go by the last use, like 2026-10-31 or 30d.
    """

    workspace: Name | None = None
    since: Moment | None = None
    until: Moment | None = None
    limit: Annotated[int, Meta(ge=1, le=100)] = 20
    skip: Count = 0

    def answer(self, access: Access) -> Reply:
        filters = Filters(in_workspace=self.workspace, since=access.moment(self.since), until=access.moment(self.until))
        found = recall.recent(access.context, filters, skip=self.skip, limit=self.limit, redact=access.redact)
        reply = Reply(warnings=found.warnings)
        shown = reply.fill(map(_facts, found.conversations))
        if self.skip + shown < found.total:
            reply.notes.append(f"Cut: there are {found.total} conversations. Go on with skip={self.skip + shown}.")
        elif not shown:
            reply.notes.append("There are no such conversations.")
        return reply


class Outline(Tool):
    """The turns of one conversation, by its `key` or `last`: each prompt, the start of its answer, and how it ended.

    Use it to get the course of a long conversation. To see a turn, call `read` with its `position` as `start`.
    """

    key: Name
    skip: Count = 0

    def answer(self, access: Access) -> Reply:
        found = outline(access.context, self.key, redact=access.redact)
        heading = {"key": found.summary["session_key"], "title": found.summary["title"]}
        return _page(heading, found.rows, self.skip, found.warnings)


class Read(Tool):
    """Read a past conversation, or a subagent's session, by the `key` that another tool gave, or `last`.

    It gives a summary and then up to `blocks` blocks, from the position `start` on; `start=-6` gives the last six. With
    `around`, the page begins just before that position, as is right for a search hit. Only prompts and answers are
    shown, unless `tools` adds tool calls, reasoning and injected text.

    A long block is cut, and has a `next_offset`. Give its position as `around` and that as `offset` to go on in it.
    The `offset` of a search hit leads straight to the excerpt in the same way.
    """

    key: Name
    start: Annotated[int, Meta(ge=-1_000_000_000, le=1_000_000_000)] = 0
    around: Count | None = None
    offset: Count | None = None
    blocks: Annotated[int, Meta(ge=1, le=100)] = 20
    tools: bool = False

    def answer(self, access: Access) -> Reply:
        if self.offset and self.around is None:
            raise BadInput(notice("mcp.offset_needs_around"))
        is_alone = self.offset is not None and self.around is not None
        place = {"start": self.start, "blocks": 1 if is_alone else self.blocks}
        page = recall.read(
            access.context, self.key, around=self.around, tools=self.tools, redact=access.redact, **place
        )
        blocks = [self._part(block, _LONGEST_ALONE if is_alone else _LONGEST_IN_PAGE) for block in page.blocks]
        reply = Reply(warnings=page.warnings)
        reply.fill([_facts(page.summary)])
        shown = reply.fill(blocks)
        if any(block["next_offset"] for block in blocks[:shown]):
            reply.notes.append(
                "Cut: to go on in a block, give its position as `around` and its next_offset as `offset`."
            )
        if page.has_earlier:
            reply.notes.append("There are earlier blocks: give a lower `start`.")
        following = blocks[shown]["position"] if shown < len(blocks) else page.next_position
        reply.notes.append(
            "No block follows." if following is None else f"Cut: more blocks follow. Go on with start={following}."
        )
        return reply

    def _part(self, block: Row, most: int) -> Row:
        offset = self.offset or 0
        text = start_of(block["text"][offset:], most)
        end = offset + len(text)
        return _facts(block | {"text": None}) | {"text": text, "next_offset": end if end < len(block["text"]) else None}


class Files(Tool):
    """What conversations did to the user's files, through tools that write and edit. Shell commands are not seen.

    Without `path`, it lists the changed files, the last changed first. With `path`, or just the end of one, it
    lists that file's changes, oldest first, each with its `number` and the prompt behind it. With a `number` too, it
    gives that change as a diff. `skip` goes on in a list, or in a diff's lines.
    """

    path: Name | None = None
    number: Count | None = None
    workspace: Name | None = None
    skip: Count = 0

    def answer(self, access: Access) -> Reply:
        context, filters = access.context, Filters(in_workspace=self.workspace)
        if self.path is None:
            if self.number is not None:
                raise BadInput(notice("mcp.number_needs_path"))
            files = history.files(context, filters, redact=access.redact)
            return _page(None, files.rows, self.skip, files.warnings)
        if self.number is None:
            changes = history.file_history(context, self.path, filters, redact=access.redact)
            return _page({"path": changes.path}, changes.rows, self.skip, changes.warnings)
        change = history.file_change(context, self.path, self.number, redact=access.redact)
        return _page({"path": change.path, **change.change}, change.diff, self.skip, change.warnings)


def _page(heading: Row | None, items: Sequence[Row | str], skip: int, warnings: list[str]) -> Reply:
    reply = Reply(warnings=warnings)
    reply.fill([_facts(heading)] if heading else [])
    shown = reply.fill(clipped(item, _LONGEST_FACT) if isinstance(item, str) else _facts(item) for item in items[skip:])
    if skip + shown < len(items):
        reply.notes.append(f"Cut: there are {len(items)} in all. Go on with skip={skip + shown}.")
    elif not shown:
        reply.notes.append("There are none.")
    return reply


class Sql(Tool):
    """Run one read-only DuckDB query on the history, to count, rank or list what `search` and `usage` cannot.

    Call `schema` first. Start with the views `conversations`, `messages`, `tool_uses` and `calls` (tokens and cost).
    The first line of the answer names the columns. A query gets 10 seconds and 200 rows, and cannot reach files.
    Long values are cut: use `read` for whole texts. In a large history, a query that reads texts, arguments or results
    must name its conversations, as in `where conversation = '...'`.
    """

    sql: Annotated[str, Meta(min_length=1)]

    def answer(self, access: Access) -> Reply:
        found = isolated_sql(access.context, self.sql, limits=_SQL_LIMITS, redact=access.redact)
        most = min(_LONGEST_CELL, MOST_CHARACTERS // 3 // len(found.columns))
        whole = [[_value(cell) for cell in msgspec.json.decode(row, type=list[Raw])] for row in found.rows]
        rows = [[clipped_value(cell, most) for cell in row] for row in whole]
        reply = Reply(warnings=found.warnings)
        shown = max(0, reply.fill([[clipped_value(name, most) for name in found.columns], *rows]) - 1)
        if rows[:shown] != whole[:shown]:
            reply.notes.append("Cut: some values are too long. Use `read`, or ask for fewer columns or a substr().")
        if found.is_truncated or shown < len(rows):
            advice = f"Aggregate, or go on with ORDER BY and OFFSET {shown}." if shown else "Ask for less in each row."
            reply.notes.append(f"Cut after {shown} rows. {advice}")
        elif not rows:
            reply.notes.append("There are no rows.")
        return reply


def _value(cell: Raw) -> object:
    """All but a text stays as it is written, so that no number loses digits."""
    return msgspec.json.decode(cell) if bytes(cell).startswith(b'"') else cell


class Schema(Tool):
    """List the tables, views and table macros that `sql` can use. With `name`, explain each column of one."""

    name: Name | None = None

    def answer(self, access: Access) -> Reply:
        found = recall.schema(access.context, self.name)
        lines = []
        for item in found.objects:
            lines.append(f"{item['signature']} ({item['kind']}): {item['comment']}")
            if self.name:
                lines += [f"  {column['name']} {column['type']}: {column['comment']}" for column in item["columns"]]
            elif item["columns"]:
                lines.append("  " + ", ".join(column["name"] for column in item["columns"]))
        return Reply(notes=lines, warnings=found.warnings)


class Usage(Tool):
    """Tokens and their cost, added up `by` day, week, month, model, workspace or session, or by several of these.

    `since` and `until` are like 2026-10-31, 2026-10, 30d or yesterday. The first line is the total of all rows. Costs
    are estimates, from list prices or the user's own; deleted conversations still count.
    """

    by: Annotated[list[Literal["day", "week", "month", "model", "workspace", "session"]], Meta(max_length=6)] = (
        msgspec.field(default_factory=lambda: ["model"])
    )
    since: Moment | None = None
    until: Moment | None = None
    skip: Count = 0

    def answer(self, access: Access) -> Reply:
        found = usage.usage(access.context, self.by, since=access.moment(self.since), until=access.moment(self.until))
        rows = found.rows[self.skip :]
        if access.redact:
            rows = recall.masked_rows(access.context, rows).rows
        reply = Reply(warnings=found.warnings)
        reply.fill([{"total": found.total}])
        if (shown := reply.fill(map(_facts, rows))) < len(rows):
            reply.notes.append(f"Cut: there are {len(found.rows)} rows. Go on with skip={self.skip + shown}.")
        return reply


class Why(Tool):
    """Explain a bill: what the tokens and the money went on, and the cache misses, long tool outputs and peak hours
    that cost most, each with a conversation to look at and a remedy.

    `key` names one conversation, or is `last`. `since` and `until` are as in `usage`. The parts are estimates that add
    up to the total. Findings may overlap. Call `read` with a finding's `session_key`, and its `position` as `around`.
    """

    key: Name | None = None
    since: Moment | None = None
    until: Moment | None = None

    def answer(self, access: Access) -> Reply:
        since, until = access.moment(self.since), access.moment(self.until)
        found = why.why(access.context, self.key, since=since, until=until, redact=access.redact)
        total = {name: getattr(found, name) for name in ("calls", "total_tokens", "costs", "is_partial")}
        reply = Reply(warnings=found.warnings)
        reply.fill([{"total": total}])
        reply.fill({"finding": _without_notices(finding)} for finding in found.findings)
        if reply.fill(map(_without_notices, found.parts)) < len(found.parts):
            reply.notes.append("Cut: the smaller parts are left out.")
        if not found.findings:
            reply.notes.append("Nothing to save was found.")
        return reply


def _without_notices(item: Struct) -> Row:
    return _facts({name: value for name, value in msgspec.structs.asdict(item).items() if not name.endswith("notice")})


TOOLS: dict[str, type[Tool]] = {
    "search": Search,
    "recent": Recent,
    "outline": Outline,
    "read": Read,
    "files": Files,
    "sql": Sql,
    "schema": Schema,
    "usage": Usage,
    "why": Why,
}

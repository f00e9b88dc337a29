"""A conversation's turns and changed files, as text for a terminal."""

from collections.abc import Iterator

from ...service.browse.endings import ending_notice
from ...service.browse.outline import Outline
from ..text import one_line
from ..words import _, counted, told
from .formats import readable
from .transcript import first_line, head, text_width


def outline_for_terminal(outline: Outline) -> Iterator[str]:
    yield from head(outline.summary)
    width = text_width()
    for turn in outline.rows:
        heading = (
            _("turn {turn}", turn=turn["turn"]),
            turn["tool_calls"] and counted("{count} tool call", "{count} tool calls", turn["tool_calls"]),
            turn["is_inherited"] and _("inherited"),
            readable("", turn["time"]),
        )
        yield f"\n#{turn['position']} {' · '.join(filter(None, heading))}\n"
        for mark, text in (("▸", turn["prompt"]), ("←", turn["answer"])):
            if text:
                yield f"  {mark} {first_line(text, width)}\n"
        yield from (f"  ± {one_line(path)}\n" for path in turn["files"])
        if said := ending_notice(turn):
            yield f"  ! {one_line(told(said))}\n"
    if outline.files:
        yield "\n" + counted("{count} changed file", "{count} changed files", len(outline.files)) + "\n"
        yield from (f"  {file['changes']:>4} × {one_line(file['path'])}\n" for file in outline.files)

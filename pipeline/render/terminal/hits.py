"""What a search found, as lines of text."""

from collections.abc import Iterator
from itertools import groupby

from ...service.results import Row
from ..text import one_line
from ..words import _
from .formats import readable
from .labels import label

_COLOURED = "\x1b[1;31m{}\x1b[0m"
_PLAIN = "«{}»"


def _place(key: str, hit: Row) -> str:
    position = "" if hit["position"] is None else f" #{hit['position']}"
    where = "" if hit["found_in"] == key else _(" in {key}", key=hit["found_in"])
    return one_line(f"  {label('block', hit['kind'])}{position}{where}: ")


def hit_lines(hits: list[Row]) -> Iterator[str]:
    for (key, title), found in groupby(hits, lambda hit: (hit["session_key"], hit["title"])):
        yield one_line(f"{key}  {title or ''}").rstrip() + "\n"
        for hit in found:
            yield f"{_place(key, hit)}{one_line(hit['snippet'])}\n"


def ranked_lines(conversations: list[Row], in_colour: bool) -> Iterator[str]:
    def marked(parts: list[Row]) -> str:
        mark = _COLOURED if in_colour else _PLAIN
        return "".join((mark if part["is_hit"] else "{}").format(one_line(part["text"])) for part in parts)

    for number, row in enumerate(conversations):
        facts = (
            row["workspace"],
            readable("", row["last_active_at"])[:10],
            None if row["has_all_words"] else _("(some of the words)"),
        )
        yield "\n" if number else ""
        yield (marked(row["title_parts"]) or _("(no title)")) + "\n"
        yield one_line("  ".join(filter(None, (row["session_key"], *facts)))) + "\n"
        for hit in row["hits"]:
            yield f"{_place(row['session_key'], hit)}{marked(hit['snippet_parts'])}\n"

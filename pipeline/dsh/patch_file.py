"""dshdb's own lines in the user's `cordis.patch.yml`, the list of rows that the host loads in every profile.

The file is never written out from parsed YAML. The lines are one stretch of text between two marks, and the first mark
notes whatever else it takes to give back the original bytes.
"""

import json
import re
from functools import partial
from typing import Any

import yaml

from ..errors import Refused
from ..notices import Notice, notice

NAME = "cordis.patch.yml"
Row = dict[str, Any]

_BEGIN = "# dshdb begin: `dshdb plugin` replaces these lines, so put your own outside them."
_END = "# dshdb end"
_NO_FILE, _NO_LIST, _NO_NEWLINE = "There was no file.", "There was no list.", "There was no final newline."
_IN_BRACKETS = "They are inside brackets."
_IN_PLACE_OF = "They took the place of "
_EMPTY_LIST = re.compile(_IN_PLACE_OF + r'("(?:[^"\\]|\\[rnt"\\]|\\u[0-9a-f]{4})*")')
_MARKED = re.compile(
    r"(?:(?P<newline>\r?\n)|\A|(?<=\A\ufeff))[ ]*# dshdb begin:(?P<notes>[^\r\n]*)\r?\n"
    r"(?P<rows>(?:[^\n]*\n)*?)[ ]*# dshdb end[ ]*(?:\r?\n|\Z)"
)
_UNWRITABLE = re.compile(r"[\x7f-\x9f\u2028\u2029\ud800-\udfff\ufffe\uffff]|# dshdb ")


class Unsafe(Refused):
    """The file cannot be edited without a risk of changing what it means."""

    def __init__(self, why: Notice) -> None:
        super().__init__(notice("host.patch_unsafe", file=NAME, why=why))
        self.why = why


def own_rows(content: bytes | None) -> list[Row]:
    """The rows between the marks."""
    marked = _find_marks(_decoded(content))
    if marked is None:
        return []
    try:
        patches = yaml.safe_load(f"[{marked['rows']}]" if _IN_BRACKETS in marked["notes"] else marked["rows"]) or []
        rows = [row for patch in patches for row in patch["insert"]]
        if all(len(patch) == 1 for patch in patches) and all(row["id"].startswith("dshdb-") for row in rows):
            json.dumps(rows)  # YAML has values, such as dates, that dshdb never writes
            return rows
    except (yaml.YAMLError, ValueError, TypeError, KeyError, AttributeError, RecursionError):
        pass
    raise Unsafe(notice("host.patch_own_lines"))


def users_rows(content: bytes | None) -> list[Row]:
    """The rows that are inserted outside the marks, with each value as its text."""
    text = _decoded(content)
    patches = _plain(_list_in(_without(text, marked) if (marked := _find_marks(text)) else text)) or []
    inserts = [patch["insert"] for patch in patches if isinstance(patch.get("insert"), list)]
    return [row for rows in inserts for row in rows if isinstance(row, dict)]


def with_rows(content: bytes | None, rows: list[Row]) -> bytes | None:
    """The file with these rows between the marks. Without rows it is the user's alone, and None if they had none."""
    text = _decoded(content)
    marked = _find_marks(text)
    users_text = _without(text, marked) if marked else text
    users_list = _list_in(users_text)
    if not rows:
        return _given_back(users_text, users_list, marked["notes"]) if marked else content
    newline, empty_list = _newline_of(text), _empty_list_in(users_text, users_list)
    lines = _lines(rows, None if empty_list else users_list, newline)
    if _UNWRITABLE.search(lines):
        raise Unsafe(notice("host.patch_character"))
    if empty_list:  # other installers append rows of a block list, which cannot follow brackets
        note = f"{_IN_PLACE_OF}{json.dumps(users_text[empty_list])}."
        edited = users_text[: empty_list.start] + _marked(lines, newline, note) + users_text[empty_list.stop :]
    elif marked:
        edited = text[: marked.start("rows")] + lines + text[marked.end("rows") :]
    else:
        edited = _with_marks(None if content is None else text, users_list, lines, newline)
    _check_meaning(edited, users_list, rows)
    return edited.encode()


def why_the_host_cannot_start(content: bytes) -> Notice | None:
    try:
        patches = _list_in(content.decode(errors="replace"))
    except Unsafe as error:
        return error.why
    if patches is None:
        return notice("host.patch_not_a_list")
    for patch in patches.value:
        keys = [key.value for key, _ in patch.value]
        for key, _ in patch.value:
            if keys.count(key.value) > 1:  # as when a row's dash is left out; PyYAML lets that pass
                return notice("host.patch_bad_line", line=key.start_mark.line + 1)
    return None


def _decoded(content: bytes | None) -> str:
    try:
        return (content or b"").decode()
    except UnicodeDecodeError:
        raise Unsafe(notice("host.patch_not_utf8")) from None


def _newline_of(text: str) -> str:
    return "\r\n" if "\r\n" in text else "\n"


def _find_marks(text: str) -> re.Match[str] | None:
    marked = _MARKED.search(text)
    if not text.count("# dshdb begin:") == text.count(_END) == (1 if marked else 0):
        raise Unsafe(notice("host.patch_unpaired_marks"))
    return marked


def _list_in(text: str) -> yaml.SequenceNode | None:
    """Composing stops short of building objects, so the host's `!!js` tag needs no handler and nothing runs."""
    try:
        node = yaml.compose(text, yaml.SafeLoader)
    except (yaml.YAMLError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        why = notice("host.patch_bad_line", line=mark.line + 1) if mark else notice("host.patch_not_yaml")
        raise Unsafe(why) from None
    if node is None or (isinstance(node, yaml.ScalarNode) and node.value == "" and not node.style):
        return None
    if not isinstance(node, yaml.SequenceNode) or not all(isinstance(row, yaml.MappingNode) for row in node.value):
        raise Unsafe(notice("host.patch_not_a_list"))
    return node


def _plain(node: yaml.Node | None) -> Any:
    try:
        return node and yaml.constructor.BaseConstructor().construct_document(node)
    except (yaml.YAMLError, RecursionError):
        raise Unsafe(notice("host.patch_odd_value")) from None


def _lines(rows: list[Row], users_list: yaml.SequenceNode | None, newline: str) -> str:
    """JSON is YAML, and means the same in each of its versions."""
    before, after = "- ", ""
    if users_list and users_list.flow_style:
        before, after = "  ", ","
    elif users_list:
        before = " " * users_list.start_mark.column + before
    return "".join(f"{before}{json.dumps({'insert': [row]}, ensure_ascii=False)}{after}{newline}" for row in rows)


def _empty_list_in(text: str, users_list: yaml.SequenceNode | None) -> slice | None:
    """Where `[]` stands with its indentation, if it is the whole list and begins a line."""
    if not users_list or users_list.value:
        return None
    before = text[: users_list.start_mark.index].rstrip(" ")
    return slice(len(before), users_list.end_mark.index) if before[-1:] in ("", "\n", "\ufeff") else None


def _marked(lines: str, newline: str, *notes: str) -> str:
    return " ".join([_BEGIN, *notes]) + newline + lines + _END + newline


def _with_marks(text: str | None, users_list: yaml.SequenceNode | None, lines: str, newline: str) -> str:
    marked = partial(_marked, lines, newline)
    if text is None:
        return marked(_NO_FILE)
    if users_list and users_list.flow_style:
        inside = text.index("[", users_list.start_mark.index) + 1
        return text[:inside] + newline + marked(_IN_BRACKETS) + text[inside:]
    notes = [] if users_list else [_NO_LIST]
    if text.removeprefix("\ufeff") and not text.endswith("\n"):
        return text + newline + marked(*notes, _NO_NEWLINE)
    return text + marked(*notes)


def _without(text: str, marked: re.Match[str]) -> str:
    """A newline that came with the marks goes with them, unless the user's later lines now need it."""
    before, after, notes = text[: marked.start()], text[marked.end() :], marked["notes"]
    is_newline_ours = _IN_BRACKETS in notes or (_NO_NEWLINE in notes and not after)
    before += "" if is_newline_ours else marked["newline"] or ""
    if (replaced := _EMPTY_LIST.search(notes)) and _list_in(before + after) is None:
        return before + str(json.loads(replaced[1])) + after
    return before + after


def _given_back(text: str, users_list: yaml.SequenceNode | None, notes: str) -> bytes | None:
    if users_list or _NO_LIST in notes:
        return text.encode()
    if _NO_FILE in notes and not text.strip("\ufeff \r\n"):
        return None
    # The user has left only comments, and the host does not start on a file without a list.
    newline = _newline_of(text)
    return f"{text}{newline if text and not text.endswith(newline) else ''}[]{newline}".encode()


def _check_meaning(edited: str, users_list: yaml.SequenceNode | None, rows: list[Row]) -> None:
    """The result must read as the user's list, unchanged, and the rows."""
    added = [_plain(yaml.compose(json.dumps({"insert": [row]}, ensure_ascii=False))) for row in rows]
    try:
        patches = _plain(_list_in(edited)) or []
    except Unsafe:
        patches = []
    others = [patch for patch in patches if patch not in added]
    if others != (_plain(users_list) or []) or len(patches) != len(others) + len(added):
        raise Unsafe(notice("host.patch_cannot_grow"))

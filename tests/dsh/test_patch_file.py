"""The user's cordis.patch.yml keeps every byte, and every meaning."""

import re

import pytest
import yaml
from dshdb.dsh.patch_file import Unsafe, own_rows, users_rows, with_rows

FIRST = {"id": "dshdb-mcp", "config": {"args": ["C:\\用户\\it's #1 😀", "1e3", "a: b", "null"]}}
SECOND = {"id": "dshdb-plugin", "name": "./index.js"}
BLOCK = "# 我的设置\n- id: model  # why\n  config:\n    key: !!js process.env.KEY\n"
FILES = {
    "absent": None,
    "empty": "",
    "only a mark of byte order": "\ufeff",
    "only comments": "# nothing yet\n",
    "a comment without a newline": "# nothing yet",
    "only a start": "---\n",
    "block": BLOCK,
    "no final newline": BLOCK.rstrip(),
    "windows": "\ufeff" + BLOCK.replace("\n", "\r\n"),
    "windows without a final newline": BLOCK.replace("\n", "\r\n").rstrip(),
    "mixed line ends": "- id: a\r\n- id: b\n",
    "indented": "---\n  - id: a\n  - id: b\n\n\n",
    "a list right after the mark of byte order": "\ufeff- id: a\n",
    "a block of text last": "- id: a\n  config:\n    prompt: |+\n      text\n\n",
    "anchors": "- &first {id: a}\n- <<: *first\n",
    "brackets": "[]",
    "brackets after a comment": "\ufeff# see [1]\r\n[] # none\r\n",
    "brackets on two lines": "  [ # 空\n  ]\n",
    "flow": "[{id: a, config: {key: !!js process.env.KEY}}]\n",
    "json": '[\n  {"id": "a"},\n  {"insert": [{"id": "b"}]}\n]\n',
}


class Loader(yaml.SafeLoader):
    pass


Loader.add_constructor("tag:yaml.org,2002:js", lambda _, node: ("js", node.value))


def meaning(content):
    return yaml.load(content or b"", Loader) or []


@pytest.fixture(params=FILES)
def original(request):
    return None if (text := FILES[request.param]) is None else text.encode()


def test_rows_are_added_and_nothing_else_changes(original):
    edited = with_rows(original, [FIRST, SECOND])
    added = [{"insert": [FIRST]}, {"insert": [SECOND]}]
    assert meaning(edited) in (meaning(original) + added, added + meaning(original))
    assert own_rows(edited) == [FIRST, SECOND]
    text = original or b""
    if not meaning(original):  # an empty list makes way
        text = re.sub(rb" *\[( #.*\n *)?\]", b"", text)
    assert any(edited.startswith(text[:at]) and edited.endswith(text[at:]) for at in range(len(text) + 1))


def test_removing_gives_back_the_original(original):
    both = with_rows(with_rows(original, [FIRST]), [FIRST, SECOND])
    assert both == with_rows(original, [FIRST, SECOND]) == with_rows(both, [FIRST, SECOND])
    assert with_rows(both, []) == with_rows(with_rows(both, [SECOND]), []) == with_rows(original, []) == original


def test_rows_inside_an_empty_list_become_a_block_list():
    row = b'  {"insert": [{"id": "dshdb-plugin"}]},\n'
    older = b"# mine\n[\n# dshdb begin: They are inside brackets.\n" + row + b"# dshdb end\n]\n"
    assert own_rows(older) == [{"id": "dshdb-plugin"}]
    edited = with_rows(older, [SECOND])
    assert meaning(edited + b"- id: b\n") == [{"insert": [SECOND]}, {"id": "b"}]
    assert with_rows(edited, []) == with_rows(older, []) == b"# mine\n[]\n"


def test_new_lines_end_as_the_users_do():
    assert b"\n" not in with_rows(FILES["windows"].encode(), [FIRST]).replace(b"\r\n", b"")


@pytest.mark.parametrize(
    ("before", "edit", "after"),
    [
        (b"- id: a\n", lambda text: b"# top\n" + text + b"- id: b\n", b"# top\n- id: a\n- id: b\n"),
        (b"- id: a", lambda text: text + b"- id: b", b"- id: a\n- id: b"),
        (b"- id: a\n", lambda text: text.replace(b"\n", b"\r\n"), b"- id: a\r\n"),
        (b"- id: a\n", lambda text: text.rstrip(), b"- id: a\n"),
        (b"[{id: a}]\n", lambda text: text.replace(b"a}]", b"a}, {id: b}]"), b"[{id: a}, {id: b}]\n"),
        (b"[]", lambda text: text + b"- id: b\n", b"- id: b\n"),
        (b"[]", lambda text: b"- id: b\n" + text, b"- id: b\n"),
        (None, lambda text: text + b"- id: b\n", b"- id: b\n"),
        (None, lambda text: b"\xef\xbb\xbf" + text, None),
        # The host does not start on a file that has no list.
        (None, lambda text: text + b"# soon", b"# soon\n[]\n"),
        (b"- id: a\n", lambda text: text.removeprefix(b"- id: a\n"), b"[]\n"),
    ],
)
def test_later_edits_stay(before, edit, after):
    edited = edit(with_rows(before, [FIRST]))
    assert with_rows(edited, []) == with_rows(with_rows(edited, [SECOND]), []) == after


def test_rows_are_replaced_where_they_are():
    """A row of the user's that disables one of dshdb's works only after it."""
    edited = with_rows(with_rows(None, [FIRST]) + b"- {id: dshdb-mcp, disabled: true}\n", [FIRST, SECOND])
    assert meaning(edited)[-1] == {"id": "dshdb-mcp", "disabled": True}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("- id: a\n".encode("utf-16"), "is not UTF-8"),
        ("# 设置\n[]".encode("gbk"), "is not UTF-8"),
        (b"- id: a\n- id: [\n", "not one valid YAML document at line 3"),
        (b"- id: a\n---\n- id: b\n", "not one valid YAML document"),
        (b"id: a\n", "not a list of rows"),
        (b"null\n", "not a list of rows"),
        (b"- a\n", "not a list of rows"),
        (b"- &a {id: *a}\n", "contains itself"),
        (b"- id: a\n...\n", "without a change to its meaning"),
        (b"- id: a\n  prompt: |\n    no final newline", "without a change to its meaning"),
        (b"- id: a\n# dshdb end\n", "do not make one pair"),
        (with_rows(None, [FIRST]) * 2, "do not make one pair"),
    ],
    ids=range(12),
)
def test_what_cannot_be_added_to_safely_is_refused(content, message):
    with pytest.raises(Unsafe, match=message):
        with_rows(content, [FIRST])


@pytest.mark.parametrize("name", ["\udcff", "a\x85b", "# dshdb end"], ids=ascii)
def test_a_name_that_would_not_read_back_is_refused(name):
    with pytest.raises(Unsafe, match="cannot hold"):
        with_rows(None, [{"id": "dshdb-mcp", "name": name}])


@pytest.mark.parametrize("line", [b"- id: mine\n", b"- insert: [{id: mine}]\n", b"- !!js x\n"])
def test_the_users_rows_between_the_marks_are_noticed(line):
    with pytest.raises(Unsafe, match="lines of your own"):
        own_rows(with_rows(None, [FIRST]).replace(b"# dshdb end", line + b"# dshdb end"))


def test_the_users_rows_are_those_outside_the_marks():
    assert users_rows(with_rows(FILES["json"].encode(), [FIRST])) == [{"id": "b"}]

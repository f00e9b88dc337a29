"""dshdb's own output is a list of keys, also after a spreadsheet has saved it."""

import pytest
from dshdb import BadInput
from dshdb.cli.key_lists import parse_key_list
from dshdb.render.terminal.formats import Table, render

from ..builder import Log

ROWS = [
    {"title": 'a, "b";\n中文', "session_key": "-one", "keep_reason": None},
    {"title": "=1", "session_key": "two", "keep_reason": "recent"},
]


def written(format_name, columns=("title", "session_key", "keep_reason")):
    return "".join(render(Table.of(ROWS, columns), format_name))


@pytest.mark.parametrize(
    "text",
    [
        *map(written, ("csv", "json", "jsonl")),
        "sep=;\r\nSession Key;Keep Reason;;\r\n'-one;;;\r\n;;;\r\ntwo;recent;;\r\n",
        '清理\t\n\n"key"\t"keep_reason"\n-one\t \ntwo\tpinned',
        "session_key,title\n-one,a\nsession_key,keep_reason\ntwo,age\n",
        '{\n "items": [{"key": "-one"}, {"key": null}, {"key": "two", "keep_reason": "age"}]\n}',
    ],
)
def test_keys_and_kept_rows_are_found(text):
    listed = parse_key_list(text)
    assert (listed.keys, listed.kept) == (("-one", "two"), {"two"})


@pytest.mark.parametrize("text", ["", "[\n]\n", "session_key,title\r\n"])
def test_an_empty_list_is_no_error(text):
    assert parse_key_list(text).keys == ()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (written("table"), "table for people"),
        (written("table", ["session_key"]), "table for people"),
        ("one  First\ntwo  Second\n", "table for people"),
        ("untitled\n  user #0: hello\n", "table for people"),
        (written("csv", ["title", "keep_reason"]), "no column"),
        (written("csv", ["title"]), "no column"),
        (written("json", ["title"]), "no column"),
        ("one,First,\ntwo,Second,recent\n", "no column"),
        ('[{"key": 1}]', "no column"),
        ("// saved\n" + written("json"), "not valid JSON"),
        (written("json")[:-3], "not valid JSON"),
        ("session_key,title,keep_reason\ntwo,Second", "row 2 .* has 2 cells"),
        ("session_key,title,keep_reason\ntwo,a,,recent", "row 2 .* has 4 cells"),
        ('session_key,title\none,"open\ntwo,b\n', "not valid CSV"),
    ],
)
def test_anything_else_gets_one_message(text, cause):
    with pytest.raises(BadInput, match=cause):
        parse_key_list(text)


def test_kept_rows_are_not_deleted(dsh, home, tmp_path):
    home.add(Log("old").turn(), days_old=90)
    home.add(Log("new").turn())
    dsh.run("retention", "--all", "--keep", 0, "-o", path := tmp_path / "judged.csv")
    assert "table for people" in dsh.error("delete", "-", "--yes", stdin=dsh.run("list").stdout)
    assert len(dsh.json("pin", "-", "--dry-run", stdin=path.read_bytes())) == 2
    assert "Leaving out 1 row" in dsh.run("delete", "-", "--yes", stdin=path.read_bytes()).stderr
    assert home.present() == {"new"}

"""An output replaces an existing file only if that could be an earlier output of the same kind."""

import gzip

import pytest
from dshdb.errors import Refused
from dshdb.sync.store.earlier_output import PAGE, PLAN, TEXT, kind_of
from dshdb.sync.store.outputs import check_output

from ...builder import png

HTML = b"<!DOCTYPE html>\n<p>Earlier"


@pytest.mark.parametrize(
    ("name", "content", "kind", "refused_as"),
    [
        (".bashrc", b"alias l=ls", TEXT, "hidden"),
        ("main.PY", b"print(1)", TEXT, "source"),
        ("deploy", b"#!/bin/sh", None, "source"),
        ("backup.gz", gzip.compress(b"{}"), TEXT, "other"),
        ("thesis.docx", b"PK\x03\x04\x14\0", PAGE, "other"),
        ("paper.pdf", b"%PDF-1.4\n1 0 obj", TEXT, "other"),
        ("edited.csv", "标题,大小".encode("gbk"), TEXT, "other"),
        ("notes.txt", b"My notes", PAGE, "other"),
        ("notes.txt", b"My notes", PLAN, "other"),
        ("notes.txt", b"My notes", kind_of(png("red")), "other"),
        ("photo.jpg", b"\xff\xd8\xff\xe0", kind_of(png("red")), "other"),
        ("picture", png("blue"), kind_of(png("red")), None),
        ("picture", png("blue"), None, None),
        (".made-by-mktemp", b"", PAGE, None),
        ("list.csv", "会".encode("utf-8-sig") + "话".encode() * 2000, TEXT, None),
        ("list.csv", "会话".encode("utf-16"), TEXT, None),
        ("report.html", HTML, PAGE, None),
        ("report.html", HTML, TEXT, None),
        ("plan.json", b'{\n  "home": "x"}', PLAN, None),
    ],
    ids=lambda value: "" if isinstance(value, bytes) else None,
)
def test_what_an_output_may_replace(tmp_path, name, content, kind, refused_as):
    (file := tmp_path / name).write_bytes(content)
    found = None
    try:
        check_output(file, tmp_path / "home", None, kind=kind)
    except Refused as error:
        found = error.notice.params["what"].code
    assert found == (refused_as and f"file.kind_{refused_as}")

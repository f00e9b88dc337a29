"""What people type and save gives the clean result, or a message that names the cause."""

from datetime import datetime

import pytest
from dshdb import units

from ..builder import DAY, Log


@pytest.mark.parametrize(
    ("parse", "spellings", "value"),
    [
        (units.parse_size, ["64MiB", " 64 mib ", "64M", "67108864"], 64 << 20),
        (units.parse_size, ["1.5 GB", "1500mb"], 1_500_000_000),
        (units.parse_age, ["14", "14d", "2W", "2 weeks", "336h"], 14 * DAY),
        (units.parse_time, ["2026-03-04", "2026/3/4", "2026.03.04", "2026年3月4日", "20260304"], datetime(2026, 3, 4)),
        (units.parse_time, ["2026-03-04 9:30", "2026-03-04t09:30:00"], datetime(2026, 3, 4, 9, 30)),
    ],
)
def test_spellings(parse, spellings, value):
    assert {parse(spelling) for spelling in spellings} == {value}


@pytest.mark.parametrize(
    ("option", "value", "cause"),
    [
        ("--older-than", "3m", "ambiguous age"),
        ("--older-than", "-1d", "not an age"),
        ("--older-than", "soon", "not an age"),
        ("--min-size", "1,5GB", "not a size"),
        ("--since", "01/02/2026", "year first"),
        ("--since", "2026-02-30", "not a date"),
        ("--tz", "Mars/Base", "not a time zone"),
        ("--keep", "-1", "not a whole number"),
    ],
)
def test_a_bad_value_is_a_usage_error(dsh, option, value, cause):
    assert cause in dsh.error("retention", option, value, status=2)


def test_sql_from_files_and_with_parameters(dsh, tmp_path):
    path = tmp_path / "query.sql"
    path.write_bytes("\ufeff-- 注释\r\n\r\nselect 1;\r\nSELECT $Word AS word;\r\n".encode())
    word = "'; drop table sessions; --"
    assert dsh.json("sql", "-f", path, "-p", "word", word) == [{"word": word}]
    assert dsh.json("sql", "-f", "-", stdin="select 1 as one") == [{"one": 1}]
    assert "a value for $word. Add -p NAME VALUE." in dsh.error("sql", "-f", path)
    path.write_text("select 1", "utf-16-le")
    assert "not UTF-8" in dsh.error("sql", "-f", path)


def test_bad_sql_names_the_cause(dsh, tmp_path):
    assert "syntax error" in dsh.error("sql", "selec 1 1")
    assert "sessions" in dsh.error("sql", "from session")
    assert "Add --write" in dsh.error("sql", "delete from sessions")
    assert "no SQL" in dsh.error("sql", "-- nothing")
    assert dsh.json("sql", "-- a comment first\nselect 1 as n") == [{"n": 1}]
    assert "absent.sql" in dsh.error("sql", "-f", tmp_path / "absent.sql")
    assert "catalog itself" in dsh.error("sql", "select 1", "--output", dsh.db)


def test_extensions_are_never_downloaded(dsh):
    assert dsh.value("select current_setting('autoinstall_known_extensions')") is False


def test_a_key_list_as_people_save_it(dsh, home):
    for name in ("one", "two", "three"):
        home.add(Log(name))
    typed = "\ufeffone\r\n\r\n  two\t\r\none"
    assert [item["key"] for item in dsh.json("delete", "-", "--dry-run", stdin=typed)] == ["one", "two"]
    assert dsh.json("delete", "-", "--dry-run", stdin="one\r\n".encode("utf-16"))[0]["key"] == "one"
    assert "not UTF-8" in dsh.error("delete", "-", "--yes", stdin="one\n".encode("utf-16-le"))
    assert dsh.change("delete", "-", stdin="thr\nTHREE\n", status=1) == {"thr": "failed", "THREE": "failed"}
    assert dsh.change("delete", "-", stdin="") == {}
    assert len(home.present()) == 3

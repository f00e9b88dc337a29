"""The view `findings` is for SQL, so it holds English. That must be the English of the notices."""

import re

import dshdb
from dshdb.notices import Notice, entries, word

from ..builder import Log
from ..conftest import ROOT


def test_the_views_remedies_are_those_of_the_notices():
    sql = (ROOT / "queries/browsing/findings.sql").read_text("utf-8")
    in_view = {
        name: text.replace("''", "'") for name, text in re.findall(r"^ +\('(\w+)', '(.*)'\),?$", sql, re.MULTILINE)
    }
    problems = {name.removeprefix("problem_") for name in entries("finding") if name.startswith("problem_")}
    assert problems - in_view.keys() == {"bad_patch_file"}  # the catalog does not hold that file
    assert in_view == {problem: str(Notice(f"finding.remedy_{problem}")) for problem in in_view}


def test_each_finding_has_its_notices(dsh, home):
    twice = Log("twice").turn()
    twice.title("Jam")
    home.add(twice)
    home.write("sessions/--elsewhere--/twice/" + twice.name(), twice.data())
    home.add(Log("plain").turn(), plain=True)
    home.add(Log("broken"), data=b"no log")
    home.write("dshdb/tags.json", b"{")
    found = {row["problem"]: row for row in dshdb.Client(home.path, dsh.db).doctor().rows}
    assert found.keys() >= {"duplicate_id", "misplaced", "mixed_encodings", "bad_tags"}
    assert found["misplaced"]["title"] == "Jam"
    for row in found.values():
        assert str(row["notice"]) == row["detail"].replace(
            " and ", ", " if row["problem"] == "duplicate_id" else " and "
        )
        assert all(re.search("[\u4e00-\u9fff]", word(row[name], "zh")) for name in ("notice", "remedy_notice")), row

"""A file's history gives a whole text only where the logs support it and nothing contradicts it."""

import json

import dshdb
import pytest
from dshdb.service.browse.files.differences import line_counts
from dshdb.service.browse.files.evidence import Evidence, Hunk, Line
from dshdb.service.browse.files.replay import replay
from hypothesis import given
from hypothesis import strategies as st

from ...builder import DAY, T0, Log


def write(content, **more):
    return Evidence("write", content=content, **more)


def edit(old, new, **more):
    return Evidence("edit", replacement=(old, new), **more)


def read(*lines, total=None):
    return Evidence("read", lines=[Line(*each) for each in enumerate(lines, 1)], total_lines=total or len(lines))


def texts(*evidence):
    return [
        tuple(
            version.why_unknown if version.text is None else version.text for version in (change.before, change.after)
        )
        for change in replay(evidence)
    ]


@pytest.mark.parametrize(
    ("evidence", "expected"),
    [
        ([write("a\n", is_new=True), edit("a", "b")], [("absent", "a\n"), ("a\n", "b\n")]),
        ([edit("a", "b")], [("never_seen", "never_seen")]),
        ([read("a", "b"), edit("b", "c")], [("a\nb\n", "a\nc\n")]),
        ([read("a", total=9), edit("a", "c")], [("never_seen", "never_seen")]),
        ([read("a... (line truncated to 2000 chars)"), edit("a", "c")], [("never_seen", "never_seen")]),
        ([read("a a"), edit("a", "b", replaces_all=True)], [("a a\n", "b b\n")]),
        ([read("a a"), edit("a", "b")], [("contradicted", "contradicted")]),
        ([read("a", "b"), edit("b", "c", hunks=[Hunk("x\nb", "x\nc")])], [("contradicted", "contradicted")]),
        ([read("a"), edit("a", "b"), read("b", "x"), edit("x", "y")], [("contradicted",) * 2, ("b\nx\n", "b\ny\n")]),
        ([read("a"), edit("a", "b"), read("b"), read("x")], [("a\n", "b\n")]),
        ([read("a"), edit("a", "b"), Evidence("shell"), edit("b", "c")], [("a\n", "b\n"), ("shell", "shell")]),
        ([read("a"), edit("a", "b", source="laptop")], [("never_seen", "never_seen")]),
        ([write("a\r\nb"), read("a", "b"), edit("a\nb", "c\nd")], [("never_seen", "a\r\nb"), ("a\r\nb", "c\r\nd")]),
        ([write("a\nc\n", hunks=[Hunk("a\nb", "a\nc")])], [("a\nb\n", "a\nc\n")]),
        ([read("a"), edit("a", "b"), write("c\n", hunks=[Hunk("x", "c")])], [("contradicted",) * 2, ("x\n", "c\n")]),
        ([read("a", "c"), Evidence("edit", insertion=(1, "b"))], [("a\nc\n", "a\nb\nc\n")]),
    ],
)
def test_what_is_known_around_each_change(evidence, expected):
    assert texts(*evidence) == expected


@given(st.lists(st.tuples(st.sampled_from(["write", "edit", "read", "person"]), st.integers(0, 9)), max_size=12))
def test_a_text_that_is_given_is_true_if_the_file_is_read_after_each_outside_change(steps):
    lines, evidence, truth = ["<first>"], [], []
    for number, (step, place) in enumerate(steps):
        before, at = "".join(f"{line}\n" for line in lines), place % len(lines)
        if step == "edit":
            evidence.append(edit(lines[at], f"<{number}>"))
            lines[at] = f"<{number}>"
        elif step != "read":
            lines.insert(at, f"<{number}>")
        after = "".join(f"{line}\n" for line in lines)
        evidence += {"write": [write(after)], "edit": []}.get(step, [read(*lines)])
        truth += [(before, after)] * (step in ("write", "edit"))
    for change, (before, after) in zip(replay(evidence), truth, strict=True):
        assert change.before.text in (None, before)
        assert change.after.text in (None, after)


def test_lines_are_counted_even_where_the_whole_text_is_unknown():
    changes = replay([edit("a\nb", "a\nc\nd"), write("x\ny\n"), write("x\n")])
    assert list(map(line_counts, changes)) == [(2, 1), (2, None), (0, 1)]


def used(log, tool, output="ok", **arguments):
    return log.start_turn().say(f"Please {tool}").tool(output, tool, json.dumps(arguments)).end_turn()


def test_one_history_across_spellings_tools_conversations_and_forks(dsh, home):
    first = used(Log("first", "D:\\Shop"), "write", "Created file", file_path="D:\\Shop\\src\\Cart.py", content="a\n")
    later = Log("later", "d:/shop/src", at=T0 + DAY * 1000)
    used(later, "edit", file_path="./cart.py", old_string="a", new_string="b")
    used(later, "str_replace_editor", command="str_replace", path="..\\src\\cart.py", old_str="b", new_str="c")
    patch = "*** Begin Patch\n*** Update File: cart.py\n@@\n c\n+d\n*** Add File: new.py\n+n\n*** End Patch"
    used(later, "apply_patch", input=patch)
    later.start_turn().say("Fails").tool("no", "write", '{"file_path": "cart.py", "content": ""}', is_error=True)
    for log in (first, later, first.fork("fork")):
        home.add(log)
    path = "D:\\Shop\\src\\Cart.py"
    assert {row["path"]: row["changes"] for row in dsh.json("files")} == {path: 4, "d:\\shop\\src\\new.py": 1}
    listed = [(row["number"], row["conversation"], row["prompt"]) for row in dsh.json("files", "cart.py")]
    assert listed[:2] == [(1, "first", "Please write"), (2, "later", "Please edit")]
    assert [row["number"] for row in dsh.json("files", path, "--match", "later")] == [2, 3, 4]
    assert dsh.run("files", "src/cart.py", "--after", 4).stdout == "c\nd\n"
    assert dsh.run("files", path, "--diff", 2).stdout.splitlines()[2:] == ["@@ -1 +1 @@", "-a", "+b"]
    assert dshdb.Client(home.path, dsh.db).file_change("new.py", 1).after == "n\n"
    assert "did not exist" in dsh.error("files", path, "--before", 1)
    assert "it has 4 changes" in dsh.error("files", path, "--diff", 5)


def test_a_shell_that_may_have_changed_the_file_leaves_it_unknown(dsh, home):
    log = used(Log("s"), "write", file_path="a.txt", content="one two\n")
    used(log, "bash", command="cat a.txt 2>&1")
    used(log, "edit", file_path="a.txt", old_string="one", new_string="1")
    used(log, "bash", command="sed -i s/1/I/ a.txt")
    home.add(used(log, "edit", file_path="a.txt", old_string="two", new_string="2"))
    assert dsh.run("files", "a.txt", "--after", 2).stdout == "1 two\n"
    assert "a shell command may have changed" in dsh.error("files", "a.txt", "--after", 3)


def test_a_version_never_takes_the_place_of_the_file_and_a_name_must_fit_one(dsh, home, tmp_path):
    (mine := tmp_path / "notes.txt").write_text("today")
    log = used(Log("s", str(tmp_path)), "write", file_path="notes.txt", content="last week")
    home.add(used(log, "write", file_path="old/notes.txt", content=""))
    dsh.error("files", mine, "--after", 1, "--output", mine)
    assert mine.read_text() == "today"
    assert "fits 2 files" in dsh.error("files", "notes.txt")

"""Which language a command speaks, and that help, usage errors and questions follow it."""

import re
import subprocess
import sys
import threading

import pytest
from click.testing import CliRunner
from dshdb.cli.key_lists import parse_key_list
from dshdb.cli.language import chosen_language
from dshdb.cli.main import cli
from dshdb.errors import BadInput
from dshdb.render.text import width_of, wrapped
from dshdb.render.words import language, speaking

from ..builder import Log
from ..words import commands

CHINESE = re.compile("[\u4e00-\u9fff]")


def run(*arguments):
    return CliRunner().invoke(cli, arguments, catch_exceptions=False).output


@pytest.mark.parametrize(
    ("arguments", "variables", "expected"),
    [
        ("list", {"LANG": "zh_CN.UTF-8"}, "zh"),
        ("list", {"LANG": "zh_TW"}, "zh"),
        ("list", {"LANG": "de_DE.UTF-8"}, "en"),
        ("list", {"LANGUAGE": "zh_CN:en_US"}, "zh"),
        ("list", {"LC_ALL": "C", "LANG": "zh_CN"}, "en"),
        ("list", {"LC_ALL": "", "LC_MESSAGES": "zh_HK", "LANG": "en_US"}, "zh"),
        ("list", {"DSHDB_LANG": "zh-Hans", "LC_ALL": "en_US"}, "zh"),
        ("list", {"DSHDB_LANG": "EN", "LC_ALL": "zh_CN"}, "en"),
        ("list", {"DSHDB_LANG": "", "LANG": "zh_CN"}, "zh"),
        ("--lang zh list", {"DSHDB_LANG": "en"}, "zh"),
        ("list --help --lang=中文", {"DSHDB_LANG": "en"}, "zh"),
        ("--lang zh list --lang en", {}, "en"),
        ("search -- --lang zh", {"LANG": "en_US"}, "en"),
    ],
)
def test_the_option_beats_the_variable_which_beats_the_locale(monkeypatch, arguments, variables, expected):
    for name in ("DSHDB_LANG", "LC_ALL", "LC_MESSAGES", "LANG", "LANGUAGE"):
        monkeypatch.setenv(name, variables.get(name, ""))
    assert chosen_language(arguments.split()) == expected


def test_another_language_is_refused(dsh):
    assert "Give zh or en" in dsh.error("list", "--lang", "fr", status=2)


def test_chinese_help_fits_80_columns_and_leaves_english_as_it_was(monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    for path, _ in commands():
        chinese, english = run(*path, "--help", "--lang", "zh"), run(*path, "--help")
        assert chinese.startswith("用法：")
        prose = [line for line in chinese.splitlines() if CHINESE.search(line)]
        assert max(map(width_of, prose)) <= 80
        assert not any(line.lstrip()[0] in "，。、；：）" for line in prose)
        assert not CHINESE.search(english.replace("中文", ""))


def test_a_process_that_begins_in_chinese_can_go_on_in_english():
    script = """
from dshdb.cli.main import cli
for language in ("zh", "en"):
    cli.main(["report", "--help", "--lang", language], "dshdb", standalone_mode=False)
"""
    printed = subprocess.run([sys.executable, "-X", "utf8", "-c", script], capture_output=True, check=True).stdout
    chinese, english = printed.decode().split("Usage:")
    assert (bool(CHINESE.search(chinese)), english.isascii()) == (True, True)


def test_another_thread_keeps_its_own_language():
    heard = []
    with speaking("zh"):
        thread = threading.Thread(target=lambda: heard.append(language()))
        thread.start()
        thread.join()
    assert (heard, language()) == (["en"], "en")


def test_a_server_starts_in_english_and_announces_itself_in_chinese(dsh, home, monkeypatch):
    heard = []

    def serve(context, options, announce):
        announce("http://127.0.0.1:1/")
        heard.append(language())

    home.add(Log("session-a"))
    monkeypatch.setattr("dshdb.web.server.serve", serve)
    assert "警告" in dsh.run("serve", "--no-browser", "--listen", "127.0.0.2", "--lang", "zh").stderr
    assert heard == ["en"]


def test_wrapping_keeps_words_whole_and_punctuation_on_its_line():
    assert wrapped("请加上 --dry-run，或（重新）运行。", 10) == ["请加上", "--dry-run，", "或（重新）", "运行。"]


@pytest.mark.parametrize(
    ("typed", "status"),
    [
        ("是", 0),
        ("好。", 0),
        ("\uff59", 0),
        (" YES ", 0),
        ("也许\n是", 0),
        ("否", 1),
        ("不", 1),
        ("\uff2e", 1),
        ("", 1),
    ],
)
def test_answers_to_a_question(dsh, home, monkeypatch, typed, status):
    home.add(Log("session-a"))
    monkeypatch.setattr("dshdb.cli.commands.changes.is_terminal", lambda _: True)
    dsh.run("tag", "old", "session-a", "--lang", "zh", stdin=f"{typed}\n", status=status)
    assert dsh.ids("list", "--tag", "old") == ([] if status else ["session-a"])


def test_a_chinese_search_result_is_no_list_of_keys():
    with pytest.raises(BadInput, match="for people"):
        parse_key_list("session-a\n  用户 #3 位于 session-b: 你好\n")


@pytest.mark.parametrize("arguments", [("clean", "--policy"), ("sql", "-f"), ("list", "-o"), ("parquet",), ("apply",)])
def test_an_empty_file_name_is_called_empty(dsh, arguments):
    assert "it is empty" in dsh.error(*arguments, "", status=2)

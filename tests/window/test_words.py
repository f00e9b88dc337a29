"""The window's sentences. These need no browser."""

import json
import re

import pytest
from dshdb import notices
from dshdb.web.labels import merged_labels

from ..conftest import ROOT

STATIC = ROOT / "pipeline" / "web" / "static"
FILES = {f"words/{path.name}": path.read_bytes() for path in (STATIC / "words").iterdir()}
ENGLISH, CHINESE = (json.loads(merged_labels(FILES)[f"words/{name}.json"]) for name in ("en", "zh"))
SCRIPTS = {
    path.relative_to(STATIC).as_posix(): path.read_text("utf-8")
    for path in STATIC.rglob("*.js")
    if "vendor" not in path.relative_to(STATIC).parts
}


def test_both_languages_have_the_same_keys_and_values():
    def values_in(words):
        return {key: set(re.findall(r"\{\w+\}", sentence)) for key, sentence in words.items()}

    assert values_in(ENGLISH) == values_in(CHINESE)


def test_no_file_is_left_out_and_no_key_is_in_two():
    keys = [key for content in FILES.values() for key in json.loads(content)]
    assert sorted(keys) == sorted([*ENGLISH, *CHINESE])


def test_every_key_in_the_scripts_has_a_sentence():
    groups = "|".join({key.partition(".")[0] for key in ENGLISH})
    used = {key for script in SCRIPTS.values() for key in re.findall(rf'"((?:{groups})\.(?!js")[\w-]+)"', script)}
    assert len(used) > 200
    assert {key for key in used - set(ENGLISH) if not notices.entry_of(key)} == set()  # a notice's code looks the same


def test_the_chinese_sentences_are_chinese_and_use_the_terms_of_the_notices():
    names = {"screen.sql", "usage.tokens", "count.tokens", "run.count", "common.comma"}
    assert {key for key, sentence in CHINESE.items() if not re.search("[\u4e00-\u9fff]", sentence)} == names
    assert [key for key, sentence in CHINESE.items() if re.search("个对话|永久删除|操作日志", sentence)] == []


@pytest.mark.parametrize(
    ("family", "group"),
    [
        ("label.operation_", "action"),
        ("label.step_", "step"),
        ("finding.problem_", "problem"),
    ],
)
def test_every_identifier_that_the_server_can_send_has_a_name(family, group):
    topic, _, start = family.partition(".")
    identifiers = {name.removeprefix(start) for name in notices.entries(topic) if name.startswith(start)}
    worded = {key.partition(".")[2].replace("-", "_") for key in ENGLISH if key.partition(".")[0] == group}
    assert identifiers
    assert identifiers - worded == set()


def test_every_reason_to_keep_a_conversation_has_a_name():
    reasons = re.findall(r"then '(\w+)'", (ROOT / "queries/decisions/_keep_reason.sql").read_text("utf-8"))
    assert len(reasons) > 5
    assert {f"keep.{reason}" for reason in reasons} - set(ENGLISH) == set()


def test_every_kind_of_block_has_a_name():
    comment = re.search(r"kind varchar, -- (`user`.*)", (ROOT / "queries/schema.sql").read_text("utf-8"))[1]
    assert {f"block.{kind}" for kind in re.findall(r"`(\w+)`", comment)} - set(ENGLISH) == set()


def test_no_script_reads_the_servers_english():
    """They show a notice's text, and recognise it by its code."""
    english = re.compile(r"\.(warnings|reason|remedy|detail|log_error|policy_error|stage)\b|host\.startsWith")
    assert [(name, found[0]) for name, script in SCRIPTS.items() if (found := english.search(script))] == []


def test_only_one_script_sets_html():
    setters = [name for name, script in SCRIPTS.items() if re.search("(inner|outer|Adjacent)HTML", script, re.I)]
    assert setters == ["screens/reader/rendered.js"]

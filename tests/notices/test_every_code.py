"""Every code is worded in every language, is used, and is given the parameters that its wording needs."""

import ast
import re

import pytest
from dshdb import notices

from ..conftest import ROOT

TOPICS = sorted(path.stem for path in (ROOT / "pipeline/notices").glob("*.toml"))
ADVICE = ("next", "terminal", "window")


def sources(*endings):
    found = (path for top in ("pipeline", "queries") for path in (ROOT / top).rglob("*") if path.suffix in endings)
    return {path: path.read_text("utf-8") for path in found if "vendor" not in path.parts}


def wordings(entry):
    return [entry, *(entry[name] for name in ADVICE if name in entry)]


def placeholders(text):
    return set(re.findall(r"\{(\w+)[:}]", text))


def calls():
    """Each `notice("CODE", ...)` whose code and parameters are spelled out."""
    for path, source in sources(".py").items():
        for node in ast.walk(ast.parse(source)):
            is_call = isinstance(node, ast.Call) and getattr(node.func, "id", None) == "notice"
            if is_call and isinstance(node.args[0], ast.Constant):
                yield f"{path.name}:{node.lineno}", node.args[0].value, {keyword.arg for keyword in node.keywords}


@pytest.mark.parametrize("topic", TOPICS)
def test_every_code_has_every_language(topic):
    for name, entry in notices.entries(topic).items():
        assert entry.keys() <= {*notices.LANGUAGES, *ADVICE}, name
        for wording in wordings(entry):
            assert wording.keys() >= set(notices.LANGUAGES), name
            assert placeholders(wording["en"]) == placeholders(wording["zh"]), name
            has_words = re.search("[a-z]{2}", re.sub(r"\{.*?\}|`.*?`", "", wording["en"]))
            assert not has_words or re.search("[\u4e00-\u9fff]", wording["zh"]), name


@pytest.mark.parametrize("topic", TOPICS)
def test_only_advice_for_the_terminal_names_an_option(topic):
    for name, entry in notices.entries(topic).items():
        for wording in wordings(entry):
            for language in notices.LANGUAGES if wording is not entry.get("terminal") else ():
                assert not re.search(r"(?<![\w-])--[a-z]", re.sub("`dshdb .*?`", "", wording[language])), name


def test_every_notice_is_given_what_its_wording_needs():
    faults = []
    for place, code, given in calls():
        if (entry := notices.entry_of(code)) is None:
            faults.append(f"{place}: {code} is not worded")
        elif None not in given:
            needed = {name for wording in wordings(entry) for name in placeholders(wording["en"])}
            faults += [f"{place}: {code} lacks {name}" for name in needed - given]
    assert faults == []


def test_every_code_is_used_and_every_code_in_use_is_worded():
    """A family of codes is used by its start, as in f"finding.{kind}", or 'finding.' || kind."""
    text = "\n".join(sources(".py", ".sql", ".js").values())
    families = tuple(re.findall(rf"""["']((?:{"|".join(TOPICS)})\.\w*)(?:\{{|' \|\|)""", text))
    named = set(re.findall(r"""["'](\w+\.\w+)["']""", text))
    codes = {f"{topic}.{name}" for topic in TOPICS for name in notices.entries(topic)}
    assert sorted(code for code in codes - named if not code.startswith(families)) == []
    in_sql = re.findall(rf"'((?:{'|'.join(TOPICS)})\.\w+)'(?! \|\|)", "\n".join(sources(".sql").values()))
    assert sorted(set(in_sql) - codes) == []

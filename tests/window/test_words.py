"""The window's sentences. These need no browser."""

import json
import re

from ..conftest import ROOT

STATIC = ROOT / "pipeline" / "web" / "static"
ENGLISH, CHINESE = (json.loads((STATIC / "words" / f"{name}.json").read_bytes()) for name in ("en", "zh"))
SCRIPTS = {
    path.relative_to(STATIC).as_posix(): path.read_text("utf-8")
    for path in STATIC.rglob("*.js")
    if "vendor" not in path.relative_to(STATIC).parts
}


def test_both_languages_have_the_same_keys_and_values():
    def values_in(words):
        return {key: set(re.findall(r"\{\w+\}", sentence)) for key, sentence in words.items()}

    assert values_in(ENGLISH) == values_in(CHINESE)


def test_every_key_in_the_scripts_has_a_sentence():
    groups = "|".join({key.partition(".")[0] for key in ENGLISH})
    used = {key for script in SCRIPTS.values() for key in re.findall(rf'"((?:{groups})\.(?!js")[\w-]+)"', script)}
    assert len(used) > 200
    assert used - set(ENGLISH) == set()


def test_only_one_script_sets_html():
    setters = [name for name, script in SCRIPTS.items() if re.search("(inner|outer|Adjacent)HTML", script, re.I)]
    assert setters == ["screens/reader/rendered.js"]

"""The real host refuses each kind of damage, and takes another turn once it is repaired."""

import shutil
from importlib.util import find_spec
from pathlib import Path

import pytest
from dshdb import requests

from ..damage import KINDS, damaged_logs, sound_log
from ..namespaces import needs_namespaces
from .real_host import endings, readable, talk, turn

pytestmark = [
    pytest.mark.slow,
    needs_namespaces,
    pytest.mark.skipif(not find_spec("deepseek_harness"), reason="needs the `host` extra"),
]


def test_every_kind_of_damage_in_every_format(dsh, home, tmp_path):
    kinds = damaged_logs(home, str(Path.home()))
    sound = {home.add(sound_log(f"sound-v{version}", version, str(Path.home()))).parent.name for version in (0, 3, 4)}
    assert readable(home) == sound | {key for key, name in kinds.items() if KINDS[name].opens}
    without_image = [key for key, name in kinds.items() if name == "missing_image"]
    copy = shutil.copytree(home.path, tmp_path / "copy")
    assert endings(copy, *without_image) == [["error"]] * len(without_image)

    tokens = "select session_key, sum(input_tokens), sum(output_tokens) from model_calls group by all order by all"
    before = dsh.sql(tokens)
    results = dsh.do(requests.Repair(every=True))
    assert {result.key: result.outcome for result in results} == dict.fromkeys(kinds, "done")
    assert dsh.sql(tokens) == before

    for key, sent in zip(kinds, talk(home, *(turn(key, "And now?") for key in kinds)), strict=True):
        assert [words for words in KINDS[kinds[key]].words if sent.count(words) != 1] == [], key
        assert "\\ud83d" not in sent, key

"""Each cause of a cache miss, as the real host logs it. `cache_driver.py` has the steps."""

import subprocess

from .real_host import isolated
from .test_builder import pytestmark  # noqa: F401


def test_each_cause_is_named_and_the_parts_add_up(dsh):
    assert subprocess.run(**isolated("cache_driver.py", dsh.home)).returncode == 0
    assert dsh.sql("select turn, cause from cache_misses order by turn") == [
        (3, "provider"),
        (4, "idle"),
        (5, "prompt_changed"),
        (6, "history_changed"),
        (7, "model_changed"),
        (8, "no_cache"),
    ]
    assert dsh.value("select sum(tokens) from cost_parts") == dsh.value("select sum(total_tokens) from calls")
    parts = dict(dsh.sql("select part, sum(tokens) from cost_parts where turn = 2 and purpose = 'chat' group by part"))
    assert 12_000 < parts["human"] < 13_500  # twice the notes, which have 6,375 tokens
    assert parts["instructions"] > 1_000
    assert dsh.value("select count(*) from cost_parts where part = 'summary' and turn = 6 and purpose = 'chat'") == 1

"""An output must not become one of the host's own files, even one that does not exist yet."""

import pytest
from dshdb.errors import Refused
from dshdb.journal.outputs import check_output


@pytest.mark.parametrize("name", ["cordis.patch.yml", "AGENTS.md", "agents.local.md", ".env", "skills/a/SKILL.md"])
def test_it_is_refused(home, name):
    with pytest.raises(Refused) as refusal:
        check_output(home / name, home.path)
    assert refusal.value.notice.code == "journal.output_read_by_host"


def test_other_names_and_other_places_are_free(home, tmp_path):
    for path in (home / "report.html", home / "dshdb/settings.csv", tmp_path / "out/AGENTS.md"):
        assert check_output(path, home.path) is None

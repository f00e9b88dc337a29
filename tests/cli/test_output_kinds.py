"""Each command tells the check on its output what kind of file it writes."""

import pytest

from .. import lived_in


@pytest.mark.thorough
def test_a_page_an_attachment_and_a_plan_replace_only_their_own_kind(dsh, home, tmp_path):
    lived_in.write(home.path)
    picture = dsh.value("select min(attachment_id) from attachments where kind = 'image'")
    for arguments, name in (
        (("attachment", picture, "-o"), "picture"),
        (("show", "last", "-o"), "page.html"),
        (("delete", lived_in.LONG, "--save-plan"), "plan"),
    ):
        path = tmp_path / name
        dsh.run(*arguments, path)
        dsh.run(*arguments, path)
        path.write_text("my notes")
        dsh.run(*arguments, path, status=1)
        assert path.read_text() == "my notes"

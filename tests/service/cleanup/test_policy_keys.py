"""A form's edits change the keys that they name, and nothing else."""

import tomllib

import pytest
from dshdb import BadInput
from dshdb.policy.parsing import starter_text
from dshdb.service.cleanup.policy_keys import edit_policy

EXCEPTION = "[[workspace]]\nmatch = 'C:\\论文'\nkeep = 99\n"


@pytest.mark.parametrize(
    ("before", "typed", "after"),
    [
        (f'"keep" = 1  # mine\n{EXCEPTION}', {"keep": " 2"}, f'"keep" = 2  # mine\n{EXCEPTION}'),
        (EXCEPTION, {"keep": "2"}, f"keep = 2\n{EXCEPTION}"),
        (EXCEPTION, {"keep": ""}, EXCEPTION),
        ("keep = 1\r\n", {"collect_orphans": "true"}, "collect_orphans = true\r\nkeep = 1\r\n"),
        ('keep = 1\nmax_size = "1GiB"\n', {"max_size": ""}, "keep = 1\n"),
        ("# [[workspace]]\n# keep = 0\n", {"keep": "3"}, "keep = 3\n# [[workspace]]\n# keep = 0\n"),
        ("# keep = as many as I like\n", {"keep": "3"}, "keep = 3\n# keep = as many as I like\n"),
    ],
)
def test_only_the_general_key_changes(before, typed, after):
    assert edit_policy(before, typed).text == after


def test_the_starters_example_is_taken_up_and_typed_text_stays_one_value():
    edited = edit_policy(starter_text(), {"max_size": '5"\nkeep = 0'})
    assert tomllib.loads(edited.text) == tomllib.loads(starter_text()) | {"max_size": '5"\nkeep = 0'}
    assert edited.text.count("\n") == starter_text().count("\n")
    assert (edited.values["keep"], edited.values["collect_orphans"]) == ("10", "true")


def test_a_text_that_is_not_toml_has_no_keys():
    assert edit_policy("keep = ", {}).values is None
    with pytest.raises(BadInput, match="not valid TOML"):
        edit_policy("keep = ", {"keep": "1"})


def test_a_number_is_shown_as_it_was_written():
    huge = "0x" + "f" * 5000
    assert edit_policy(f"keep = {huge}\nolder_than = '3d'", {}).values == {"keep": huge, "older_than": "3d"}

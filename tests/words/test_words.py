"""Every help text and marked string has its Chinese, and the compiled file holds just that."""

import io

from babel.messages import mofile

from . import COMPILED, compiled, faults


def content(data):
    return {
        (message.context, str(message.id)): message.string for message in mofile.read_mo(io.BytesIO(data)) if message.id
    }


def test_the_translations_match_the_source():
    assert list(faults()) == []


def test_the_compiled_file_is_up_to_date():
    assert content(COMPILED.read_bytes()) == content(compiled()), "run `python -m tests.words`"

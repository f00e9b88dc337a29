"""Files that people write are read in the encodings that their tools save, and only up to a size."""

import codecs
import io

import pytest
from dshdb import user_files
from dshdb.errors import BadInput

TEXT = "会话 a\r\n"


@pytest.mark.parametrize(
    "content",
    [
        TEXT.encode(),
        TEXT.encode("utf-8-sig"),
        codecs.BOM_UTF16_LE + TEXT.encode("utf-16-le"),
        codecs.BOM_UTF16_BE + TEXT.encode("utf-16-be"),
    ],
)
def test_a_file_and_a_stream_give_the_same_text_in_each_encoding(tmp_path, content):
    (tmp_path / "keys").write_bytes(content)
    assert user_files.read_text(tmp_path / "keys", "it") == user_files.read_text(io.BytesIO(content), "it") == TEXT


@pytest.mark.parametrize("content", [TEXT.encode("gbk"), "a\n".encode("utf-16-le"), "a\n".encode("utf-32")])
def test_another_encoding_is_named_and_never_guessed(content):
    with pytest.raises(BadInput, match="the list is not UTF-8 text"):
        user_files.read_text(io.BytesIO(content), "the list")


def test_an_endless_stream_is_refused_at_the_limit():
    class Endless:
        def read(self, size):
            return b"a" * size

    with pytest.raises(BadInput, match="the query is larger than 16 MiB"):
        user_files.read_text(Endless(), "the query")

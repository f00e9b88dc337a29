import pytest
from dshdb.dsh import layout
from dshdb.scan.mentions import Mentions
from hypothesis import given
from hypothesis import strategies as st

from ..builder import digest_of

DIGEST = digest_of(b"picture")


@given(st.text(min_size=1))
def test_any_id_becomes_one_harmless_segment_and_comes_back(session_id):
    folder = layout.escape_id(session_id)
    assert folder not in (".", "..") and not set(folder) & set("/\\:\0")
    assert layout.unescape_id(folder) == session_id


@pytest.mark.parametrize(
    ("cwd", "key"),
    [
        ("/srv/app", "--srv-app--"),
        ("C:\\work\\app", "--C-work-app--"),
        ("/项 🐳", "--~9879~0020~D83D~DC33--"),
        ("/", "--root--"),
        (None, "_no-cwd"),
    ],
)
def test_project_directories(cwd, key):
    assert layout.project_key(cwd) == key


def test_the_highest_generation_is_found_by_number():
    names = ["session.jsonl.zstd", "session.v10.jsonl.zstd", "session.v4.jsonl.zstd", "session.v99.jsonl.zstd.tmp"]
    assert layout.newest_log(names) == "session.v10.jsonl.zstd"


def test_the_home_is_the_option_then_the_variable_then_the_default(monkeypatch, tmp_path):
    monkeypatch.setenv("DSH_HOME", "  ")
    assert layout.resolve_home() == tmp_path / "user" / ".dsh"
    monkeypatch.setenv("DSH_HOME", "~/other")
    assert layout.resolve_home() == tmp_path / "user" / "other"
    assert layout.resolve_home(tmp_path) == tmp_path


@given(
    st.text('af09,"\n/%x', max_size=1200),
    st.text('af09,"\n/%x', max_size=1200),
    st.sampled_from([DIGEST, DIGEST.upper(), "a" * 990 + DIGEST]),
    st.integers(1, 700),
)
def test_a_digest_is_found_among_any_bytes_in_any_pieces(before, after, spelling, size):
    text, mentions = f"{before}{spelling}{after}".encode(), Mentions()
    for start in range(0, len(text), size):
        mentions.feed(text[start : start + size])
    mentions.finish()
    assert any(DIGEST in run for run in mentions.digests)


def test_an_attachment_part_is_told_from_mere_text():
    mentions, other = Mentions(), digest_of(b"other")
    mentions.feed(f'{{"attachmentId":"sha256:{DIGEST}","text":"see {other} and {other[:63]}"}}\n'.encode())
    assert mentions.digests == {DIGEST: True, other: False}

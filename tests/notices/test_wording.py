"""A notice reads well for a program and for a person, and users' text in it stays text."""

import msgspec
import pytest
from dshdb import notices
from dshdb.notices import Notice, conversation, notice, word

ENTRIES = {
    "busy": {
        "en": "{conversation} has {count:job|jobs}, which {count:=is|are} running.",
        "zh": "{conversation}有 {count} 个任务在运行。",
        "terminal": {"en": "Add --force.", "zh": "请加上 --force。"},
        "next": {"en": "Wait.", "zh": "请稍候。"},
    },
    "because": {"en": "no: {cause}. Sorry.", "zh": "不行：{cause}。抱歉。"},
    "several": {"en": "see {things}", "zh": "见{things}"},
}
BUSY = Notice("test.busy", {"conversation": conversation("session-1", "Jam {count}"), "count": 1_200})


@pytest.fixture(autouse=True)
def made_up_topic(monkeypatch):
    real = notices.entries
    monkeypatch.setattr(notices, "entries", lambda topic: ENTRIES if topic == "test" else real(topic))


def test_a_program_gets_english_with_the_key_and_no_advice():
    assert str(BUSY) == "session-1 has 1,200 jobs, which are running."


def test_a_notice_within_a_sentence_has_one_full_stop_and_users_text_keeps_its_own():
    assert str(notice("test.because", cause=BUSY)).endswith("which are running. Sorry.")
    assert word(notice("test.because", cause=BUSY), "zh").endswith("在运行。抱歉。")
    assert str(notice("test.because", cause="../..")) == "no: ../... Sorry."


def test_a_person_gets_the_title_and_the_next_step_of_their_front_end():
    assert word(BUSY, "en", "terminal") == "“Jam {count}” has 1,200 jobs, which are running. Add --force."
    assert word(BUSY, "zh", "window") == "「Jam {count}」有 1,200 个任务在运行。请稍候。"


def test_a_conversation_without_a_title_goes_by_its_key():
    one = notice("test.busy", conversation=conversation("session-1"), count=1)
    assert word(one, "en", "window") == "session-1 has 1 job, which is running. Wait."


def test_lists_and_other_values(tmp_path):
    several = notice("test.several", things=(tmp_path, conversation("k", "T")))
    assert word(several, "zh", "terminal") == f"见{tmp_path}、「T」"


def test_a_stored_notice_is_worded_again():
    assert msgspec.json.decode(msgspec.json.encode(BUSY), type=Notice) == BUSY


@pytest.mark.parametrize("code", ["common.from_a_later_release", "later.release", "../pyproject.project"])
def test_a_code_that_this_release_lacks_stands_for_itself(code):
    assert str(Notice(code)) == code

"""Dates and ages as they are said in Chinese."""

from datetime import UTC, datetime, timedelta

import pytest
from dshdb.units import DAY, BadValue, parse_age, parse_moment

NOW = datetime(2026, 10, 14, 12, tzinfo=UTC)  # a Wednesday
DAYS = {
    "2026-08-20": [
        "8月20日",
        "8月20号",
        "八月二十日",
        "8 月 20 日",
        "今年8月20日",
        "二〇二六年八月二十日",
        "2026年8月20号",
    ],
    "2026-08-20 14:30": ["8月20日 14:30", "8月20日14：30", "2026年8月20日 14:30"],
    "2025-12-31": ["2025年12月31号", "12月31日", "十二月三十一号"],
    "2025-08-01": ["去年8月", "去年八月份"],
    "2026-10-01": ["这个月", "这月", "10月份", "十月份"],
    "2026-10-05": ["上星期", "上个星期", "上礼拜", "上周一"],
    "2026-10-12": ["这个星期", "本星期", "周一", "这周一"],
    "2026-10-09": ["周五", "上星期五"],
    "2026-10-11": ["大前天", "上周日", "星期天"],
    "2026-08-01": ["上上个月"],
}
DAYS_AGO = {
    3: ["三天前", "3天之前", "最近三天", "三天内"],
    14: ["两周前", "两个星期以前", "十四天前"],
    182.5: ["半年前", "近半年"],
    15: ["半个月前", "半月前"],
    45: ["一个半月前", "四十五天前"],
    547.5: ["一年半前"],
    105: ["一百零五天前"],
    150: ["一百五十天前", "一百五天前"],
    1 / 48: ["半小时前", "半个小时前", "三十分钟前"],
}


@pytest.mark.parametrize("day", DAYS)
def test_a_day_without_a_year_is_the_latest_such_day(day):
    assert {text: parse_moment(text, NOW) for text in DAYS[day]} == dict.fromkeys(
        DAYS[day], datetime.fromisoformat(day)
    )


@pytest.mark.parametrize("days", DAYS_AGO)
def test_time_ago(days):
    texts = DAYS_AGO[days]
    assert {text: parse_moment(text, NOW) for text in texts} == dict.fromkeys(texts, NOW - timedelta(days))


def test_ages():
    assert [parse_age(text) / DAY for text in ("三十天", "两周", "半年")] == [30, 14, 182.5]


@pytest.mark.parametrize(
    "text", ["2月30日", "13月份", "两三天前", "三四天前", "几天前", "十几天前", "下周一", "三五年前", "百天前"]
)
def test_what_is_no_date_or_only_a_vague_one_is_refused(text):
    with pytest.raises(BadValue, match=text):
        parse_moment(text, NOW)

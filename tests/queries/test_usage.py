from datetime import datetime

import pytest

from ..builder import Log

MILLION = {"inputTokens": 1_000_000}
PRICES = """
[[price]]
model = "flash"
currency = "USD"
input = 1
valid_from = 2026-03-02

[[price]]
model = "flash"
currency = "USD"
input = 2.5
timezone = "Asia/Shanghai"
weekdays = ["mon"]
hours = ["09:00-12:00"]
"""


def at(moment):
    return int(datetime.fromisoformat(moment).timestamp() * 1000)


@pytest.fixture
def prices(tmp_path):
    def write(content):
        (tmp_path / "prices.toml").write_bytes(content if isinstance(content, bytes) else content.encode())
        return tmp_path / "prices.toml"

    return write


def test_each_grain_rolls_subagents_up(dsh, home):
    parent = Log("parent", at=at("2026-03-01T20:00Z")).turn()
    home.add(parent)
    home.add(parent.subagent("helper").turn())
    home.add(Log("other", "/srv/site", at=at("2026-03-02T01:00Z"), model="pro").turn())
    home.index(app=["parent"])

    def totals(column, *options):
        return {row[column]: row["total_tokens"] for row in dsh.json("usage", *options)}

    assert totals("day") == {"2026-03-01": 240, "2026-03-02": 120}
    assert totals("day", "--tz", "asia/shanghai") == {"2026-03-02": 360}
    assert totals("model", "--by", "model") == {"flash": 240, "pro": 120}
    assert totals("workspace", "--by", "workspace") == {"app": 240, "/srv/site": 120}
    assert totals("session_key", "--by", "session", "--until", "2026-03-02") == {"parent": 240}


def test_an_incomplete_session_shows_as_such_and_not_as_zero(dsh, home):
    home.add(Log("future", version=99))
    (row,) = dsh.json("usage", "--by", "session")
    assert (row["incomplete_sessions"], row["total_tokens"], row["cost"]) == (1, None, None)


def test_each_call_is_priced_at_its_own_time(dsh, home, prices):
    costs = {
        "2026-03-01T12:00Z": None,
        "2026-03-02T08:59+08:00": 1,
        "2026-03-02T09:00+08:00": 2.5,
        "2026-03-02T12:00+08:00": 1,
        "2026-03-03T10:00+08:00": 1,
    }
    for moment in costs:
        home.add(Log(moment, at=at(moment)).turn(usage=MILLION))
    found = dsh.json("usage", "--by", "session", "--prices", prices(PRICES), "--tz", "America/Lima")
    assert {row["session_key"]: row["cost"] for row in found} == costs


def test_unpriced_tokens_and_other_currencies_are_never_summed_in(dsh, home, prices):
    home.add(Log("priced").turn(usage=MILLION))
    home.add(Log("no output price").turn())
    home.add(Log("yuan", model="pro").turn(usage=MILLION))
    (row,) = dsh.json("usage", "--prices", prices(PRICES + '[[price]]\nmodel = "pro"\ncurrency = "cny"\ninput = 7'))
    assert (row["cost"], row["costs"], row["unpriced_calls"]) == (None, {"CNY": 7, "USD": 1}, 1)


def test_a_prices_file_as_people_save_it(dsh, home, prices):
    home.add(Log("s").turn(usage=MILLION))
    for content in (
        "\ufeff" + PRICES.replace("\n", "\r\n\r\n"),
        PRICES.replace("model", "Model").replace("flash", "FLASH").replace("mon", "Monday"),
        PRICES.replace("2026-03-02", '"2026/3/2"').replace("input = 1", 'input = "1.0"'),
    ):
        assert [row["cost"] for row in dsh.json("usage", "--prices", prices(content))] == [1]


def test_a_bad_prices_file_names_the_cause(dsh, prices):
    for content, cause in {
        PRICES.replace("input = 1", "inptu = 1"): "entry 1: Object contains unknown field `inptu`",
        PRICES.replace("2.5", "-2"): "entry 2: a price must be zero or more",
        PRICES.replace("2.5", "2,5"): "line 11",
        PRICES.replace("2026-03-02", '"02/03/2026"'): "Write the year first",
        PRICES.replace("mon", "funday"): "'funday' is not a weekday",
        PRICES.replace("12:00", "25:00"): "not a range of hours",
        PRICES.replace('timezone = "Asia/Shanghai"', ""): "need a timezone",
        PRICES.replace('"flash"', '" "'): "its model is empty",
        **{
            PRICES + f'[[price]]\nmodel = "m"\ninput = 1\ncurrency = "{c}"': "not a currency code"
            for c in ("", "USD.", "元")
        },
        PRICES.encode("utf-16-le"): "not UTF-8",
    }.items():
        assert cause in (message := dsh.error("usage", "--prices", prices(content))) and "prices.toml" in message


def test_the_example_prices_file_prices_nothing(dsh, home, prices):
    home.add(Log("s").turn())
    (row,) = dsh.json("usage", "--prices", prices(dsh.run("usage", "--example-prices").stdout))
    assert (row["cost"], row["unpriced_calls"]) == (None, 1)

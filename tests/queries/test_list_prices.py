"""Costs with no set-up, the same in every client."""

import subprocess
from datetime import UTC, datetime
from decimal import Decimal

import duckdb
import genai_prices
import pytest

from ..builder import Home, Log

A_MILLION_EACH = {"inputTokens": 1_000_000, "outputTokens": 1_000_000, "cacheReadTokens": 1_000_000}
OWN_PRICE = '[[price]]\nmodel = "deepseek-flash"\ncurrency = "USD"\ninput = 1\noutput = 2\ncache_read = 4\n'


def call(name, moment="2026-10-14T02:00Z", model="deepseek-flash", provider="deepseek-official", usage=A_MILLION_EACH):
    log = Log(name, at=int(datetime.fromisoformat(moment).timestamp() * 1000), model=model)
    log.provider = provider
    return log.turn(usage=usage)


def costs(dsh):
    return dict(dsh.sql("select conversation, cost from calls"))


def test_deepseeks_peak_hours_began_on_one_day_and_left_the_weekends_on_another(dsh, home):
    expected = {
        ("2026-10-14T02:00Z", "deepseek-flash"): 1.506,  # a Wednesday
        ("2026-10-17T02:00Z", "deepseek-flash"): 0.753,  # a Saturday
        ("2026-10-14T04:00Z", "deepseek-flash"): 0.753,
        ("2026-10-14T09:59Z", "deepseek-flash"): 1.506,
        ("2026-10-01T02:00Z", "deepseek-flash"): 0.753,  # a Thursday, and National Day
        ("2026-09-09T02:00Z", "deepseek-v4-flash"): 1.774,  # twice the price from before the next day's cut
        ("2026-09-10T02:00Z", "deepseek-v4-flash"): 1.506,
        ("2026-09-10T05:00Z", "deepseek-v4-flash"): 0.753,
        ("2026-08-14T02:00Z", "deepseek-v4-pro"): 1.308625,  # a Friday, before there were peak hours
        ("2026-08-22T02:00Z", "deepseek-v4-pro"): 5.324,  # the last Saturday that had them
        ("2026-08-23T02:00Z", "deepseek-v4-pro"): 2.662,
    }
    for number, (moment, model) in enumerate(expected):
        home.add(call(str(number), moment, model))
    assert costs(dsh) == pytest.approx({str(number): cost for number, cost in enumerate(expected.values())})


def test_other_makers_cost_what_the_library_works_out(dsh, home):
    expected = {}
    for provider, model in [("anthropic", "claude-sonnet-4-5"), ("google", "gemini-2.5-pro"), ("openai", "gpt-5")]:
        for fresh in (1_000, 150_000, 150_001):  # with the cached tokens, on both sides of a tier
            name, usage = f"{model}-{fresh}", {"inputTokens": fresh, "outputTokens": 70, "cacheReadTokens": 50_000}
            home.add(call(name, model=model, provider=provider, usage=usage))
            used = genai_prices.Usage(input_tokens=fresh + 50_000, output_tokens=70, cache_read_tokens=50_000)
            moment = datetime(2026, 10, 14, 2, tzinfo=UTC)
            price = genai_prices.calc_price(used, model, provider_id=provider, genai_request_timestamp=moment)
            expected[name] = float(price.total_price)
    assert costs(dsh) == pytest.approx(expected)


def test_a_gateway_gets_the_makers_price_and_a_local_model_none(dsh, home):
    home.add(call("gateway", provider="my-gateway", model="DeepSeek/DeepSeek-Flash"))
    home.add(call("local", provider="ollama"))
    home.add(call("unknown", model="house-model"))
    assert costs(dsh) == {"gateway": 1.506, "local": None, "unknown": None}
    said = dsh.run("usage").stderr
    assert "leaves out 2 calls, as there is no price for deepseek-flash, house-model" in said
    assert f"list prices of genai-prices {genai_prices.__version__} (latest change 20" in said


def test_every_command_names_what_a_model_lacks_once(dsh, home, tmp_path, monkeypatch):
    monkeypatch.setenv("DSHDB_PRICES", str(file := tmp_path / "prices.toml"))
    file.write_text('[[price]]\nmodel = "house"\ncurrency = "USD"\ninput = 1\n')
    home.add(call("priced", model="house", usage={"inputTokens": 1_000_000}))
    home.add(call("wrote", model="house", usage={"outputTokens": 5}))
    home.add(call("read", "2026-10-15T02:00Z", model="house", usage={"outputTokens": 5, "cacheReadTokens": 5}))
    home.add(call("unknown", model="other"))
    for command in (["usage"], ["usage", "--by", "session"], ["prices"], ["why"], ["report", tmp_path / "r.html"]):
        said = dsh.run(*command).stderr
        assert "leaves out 3 calls, as there is no price for house (cache_read, output), other." in said, command
    assert [(row["cost"], row["unpriced_calls"]) for row in dsh.json("usage", "--by", "month")] == [(1, 3)]


def test_routes_as_people_name_them(dsh, home):
    expected = {
        ("opencode-go", "deepseek-v4.1-flash"): 1.506,
        ("relay", "deepseek-ai/DeepSeek-V4.1-Flash:nitro"): 1.506,
        ("relay", "deepseek-v4-pro[1m]"): 5.324,
        ("openrouter", "deepseek/deepseek-v4-flash:free"): 0,
        ("opencode", "deepseek-v4-flash-free"): 0,
        ("LM Studio", "deepseek-v4-flash"): None,
        ("my_ollama", "deepseek-v4-flash"): None,
        ("desk", "deepseek-v4-flash-Q4_K_M"): None,
    }
    for number, (provider, model) in enumerate(expected):
        home.add(call(str(number), provider=provider, model=model))
    assert costs(dsh) == pytest.approx({str(number): cost for number, cost in enumerate(expected.values())})


def test_a_fee_for_each_request_is_included(dsh, home):
    home.add(call("a", provider="perplexity", model="sonar", usage={"inputTokens": 1_000, "outputTokens": 1_000}))
    used = genai_prices.Usage(input_tokens=1_000, output_tokens=1_000)
    assert costs(dsh) == pytest.approx(
        {"a": float(genai_prices.calc_price(used, "sonar", provider_id="perplexity").total_price)}
    )


def test_a_model_without_a_price_gets_an_entry_that_works_once_it_is_filled_in(dsh, home, tmp_path):
    home.add(call("a", model='house "model"'))
    entry = "[[price]]" + dsh.run("prices").stderr.partition("[[price]]")[2]
    (file := tmp_path / "prices.toml").write_text(entry.replace("PRICE", "2"))
    assert [row["cost"] for row in dsh.json("usage", "--prices", file)] == [6]


def test_the_users_file_wins_in_every_client_and_is_read_again_when_it_changes(dsh, home, tmp_path, monkeypatch):
    home.add(call("own"))
    home.add(call("listed", model="deepseek-v4-pro"))
    dsh.run("sql", "--write", "create view mine as select sum(cost) as spent from priced_calls")
    monkeypatch.setenv("DSHDB_PRICES", str(file := tmp_path / "prices.toml"))
    file.write_text(OWN_PRICE)
    assert dsh.json("sql", "from mine") == [{"spent": 12.324}]
    with duckdb.connect(dsh.db, read_only=True) as bare:
        assert bare.execute("from mine").fetchall() == [(Decimal("12.324"),)]
    found = {row["model"]: (row["origin"], row["input"]) for row in dsh.json("prices")}
    assert found == {"deepseek-flash": ("file", 1), "deepseek-v4-pro": ("list", 1.32)}
    assert f"at your prices in {file}, and otherwise at the list prices" in dsh.run("usage").stderr
    dsh.run("report", page := tmp_path / "report.html")
    assert "at your prices, and otherwise at the list prices" in page.read_text("utf-8")
    assert "match no call" not in dsh.run("prices").stderr

    file.write_text(OWN_PRICE.replace("flash", "flsh") + OWN_PRICE + 'provider = "deepseek"\n')
    assert "match no call: deepseek-flash from deepseek, deepseek-flsh." in dsh.run("prices").stderr
    assert "your prices" not in dsh.run("usage").stderr

    file.write_text(OWN_PRICE.replace("USD", "CNY") + OWN_PRICE.replace("flash", "v4-pro"))
    assert "CNY 7.0000 + USD 7.0000" in dsh.run("usage").stdout

    file.write_text(OWN_PRICE.replace("USD", "CNY"))
    assert costs(dsh) == {"own": 7, "listed": 5.324}
    assert "CNY 7.0000 + USD 5.3240" in dsh.run("usage").stdout

    file.write_text(OWN_PRICE.replace("cache_read = 4", ""))
    assert "no price for deepseek-flash (cache_read)" in dsh.run("usage").stderr

    file.write_text("not TOML")
    assert costs(dsh) == {"own": None, "listed": None}
    assert "bad prices file" in dsh.error("usage")
    assert "No call has a cost, because of a bad prices file" in dsh.run("doctor").stderr


def test_two_workspaces_of_one_name_are_told_apart(dsh, home, tmp_path):
    home.add(call("here"))
    assert "workspace_key" not in dsh.run("usage", "--by", "workspace").stdout
    laptop = Home(tmp_path / "laptop")
    laptop.add(call("there", "2026-10-15T02:00Z"))
    dsh.run("sources", "add", "laptop", laptop.path)
    assert "laptop:disk:" in dsh.run("usage", "--by", "workspace").stdout


def test_two_groupings_and_a_total_only_for_people(dsh, home):
    home.add(call("a", "2026-09-30T12:00Z"))
    home.add(call("b", "2026-10-01T12:00Z"))
    home.add(call("c", "2026-10-05T12:00Z", model="deepseek-v4-pro"))
    found = dsh.json("usage", "--by", "month", "--by", "model")
    assert [(row["month"], row["model"], row["cache_hit_rate"]) for row in found] == [
        ("2026-09", "deepseek-flash", 0.5),
        ("2026-10", "deepseek-flash", 0.5),
        ("2026-10", "deepseek-v4-pro", 0.5),
    ]
    weeks = {row["week"]: row["calls"] for row in dsh.json("usage", "--by", "week")}
    assert weeks == {"2026-09-28": 2, "2026-10-05": 1}
    total = dsh.run("usage", "--by", "month").stdout.splitlines()[-1].split()
    assert (total[:2], "4.1680" in total) == (["total", "3"], True)
    assert "total," not in dsh.run("usage", "--format", "csv").stdout


@pytest.mark.slow
def test_an_idle_command_does_not_load_the_price_list(dsh, home):
    home.add(call("a"))
    dsh.run("sync")
    command = dsh.command("usage", program=("-X", "importtime", "-m", "dshdb"))
    finished = subprocess.run(command, capture_output=True, encoding="utf-8", check=True)
    assert "1.5060" in finished.stdout
    assert "| genai_prices" not in " ".join(finished.stderr.split())


@pytest.mark.slow
def test_pandas_and_polars_get_the_command_lines_figures(dsh, home):
    for library in ("pandas", "polars", "pyarrow"):
        pytest.importorskip(library)
    home.add(call("a"))
    home.add(call("b", "2026-09-01T12:00Z", usage={"inputTokens": 74, "cacheReadTokens": 26}))
    months = dsh.json("usage", "--by", "month")
    cost, tokens = (sum(row[name] or 0 for row in months) for name in ("cost", "total_tokens"))
    assert cost > 0
    with duckdb.connect(dsh.db, read_only=True) as bare:
        for frame in (bare.sql("from calls").df(), bare.sql("from calls").pl()):
            assert (frame["cost"].sum(), frame["total_tokens"].sum()) == (pytest.approx(cost), tokens)
        days = bare.sql("from usage_daily where cache_read_tokens > 0").pl()
        all_input = days["input_tokens"] + days["cache_read_tokens"] + days["cache_write_tokens"]
        assert list(days["cache_read_tokens"] / all_input) == pytest.approx(list(days["cache_hit_rate"]))

"""A budget says how it stands, and one that could never be exceeded is an error."""

import time

import pytest
from dshdb.service.context import Context
from dshdb.service.measure.budgets import cost_so_far

from ...builder import DAY, Log

# Each call of 100 tokens in and 20 out costs 1.
PRICE = '[[price]]\nmodel = "flash"\ncurrency = "USD"\ninput = 10000\noutput = 0\n'


@pytest.fixture
def budgets(home, tmp_path, monkeypatch):
    shop = Log("shop", "/srv/shop").turn().turn()
    for log in (shop, shop.subagent("helper").turn(), Log("blog", "/srv/blog").turn()):
        home.add(log.as_of(time.time()))
    home.add(Log("old", "/srv/shop").turn().as_of(time.time() - 40 * DAY))
    home.index(shop=["shop", "old"], blog=["blog"])
    monkeypatch.setenv("DSHDB_PRICES", str(file := tmp_path / "prices.toml"))
    return lambda *entries: file.write_text(PRICE + "".join(f"[[budget]]\n{entry}\n" for entry in entries))


def test_what_is_spent_and_left_in_the_period_and_the_workspace(dsh, budgets):
    budgets('amount = 4\nper = "month"', 'Amount = 2.5\nper = "Week"\ncurrency = "usd"\nworkspace = "/srv/shop/"')
    month, week = dsh.json("budget", status=1)
    assert (month["spent"], month["left"], month["is_exceeded"]) == (4, 0, False)
    assert (week["spent"], week["left"], week["is_exceeded"], week["is_partial"]) == (3, -0.5, True, False)
    assert week["heading_for"] >= 3
    assert "USD 3.00 of USD 2.50 is spent, which is USD 0.50 too much" in dsh.run("budget", status=1).stdout
    assert "USD 0.50 too much" in " ".join(dsh.run().stdout.split())


def test_a_call_without_a_price_makes_it_partial(dsh, home, budgets):
    budgets('amount = 9\nper = "day"')
    home.add(Log("other", model="house").turn().as_of(time.time()))
    assert "≥ USD 4.00 of USD 9.00" in dsh.run("budget").stdout


@pytest.mark.parametrize(
    ("entry", "cause"),
    [
        ('amount = 5\nper = "monthly"', "monthly"),
        ('ammount = 5\nper = "month"', "ammount"),
        ("amount = 5", "per"),
        ('amount = 0\nper = "day"', "above zero"),
        ('amount = 5\nper = "day"\nworkspace = "shpo"', "shpo"),
        ('amount = 5\nper = "day"\nworkspace = ""', "empty"),
        ('amount = 5\nper = "day"\ncurrency = "CNY"', "never converted"),
    ],
)
def test_a_mistyped_budget_is_an_error(dsh, budgets, entry, cause):
    budgets(entry)
    assert cause in dsh.error("budget")


def test_a_mistyped_budget_leaves_the_prices_alone(dsh, budgets):
    budgets('amount = 5\nper = "month"')
    before = dsh.json("usage")
    budgets('amount = 5\nper = "monthly"')
    assert dsh.json("usage") == before


def test_a_conversations_cost_has_its_subagents_and_only_its_own_budgets(dsh, home, budgets):
    budgets('amount = 3.5\nper = "day"\nworkspace = "shop"', 'amount = 100\nper = "day"')
    shop, blog, blank = (cost_so_far(Context(home.path, dsh.db), key) for key in ("shop", "blog", "no-log-yet"))
    assert (shop.costs, blog.costs, blank.costs) == ({"USD": 3}, {"USD": 1}, {})
    assert [len(each.budget_notices) for each in (shop, blog, blank)] == [1, 0, 0]

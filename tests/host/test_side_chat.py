"""The side chat on the real host, in a real browser. `side_chat_tour.py` has the steps."""

import json
import subprocess
import time
from pathlib import Path

from dshdb.journal.places import SIDE_CALLS
from dshdb.service.measure.prices import own_prices_path

from ..builder import Log
from .real_host import isolated
from .test_plugin import pytestmark  # noqa: F401

# Each call costs a dollar.
PRICE_AND_BUDGET = """
price = [{model = "deepseek-v4-pro", currency = "USD", input = 10000, output = 0}]
budget = [{amount = 2.2, per = "month"}]
"""


def conversation(name, **options):
    (shop := Path.home() / "shop").mkdir(exist_ok=True)
    log = Log(f"session-{name}", str(shop), model="deepseek-v4-pro", **options)
    log.provider = "deepseek-official"
    return log.start_turn().say("Good morning.").request_header().answer("Good morning.").end_turn()


def test_a_side_chat_changes_no_log_and_is_in_the_bill(dsh, home, tmp_path):
    orders = conversation("import")
    shelves = conversation("shelves", version=0)  # the host would migrate it, were it opened
    reply = "The import timed out and ran again.\n\nMake the import idempotent, so that a retry is safe."
    home.add(orders.turn("Why did the orders double?", reply=reply).title("Doubled orders", "user").as_of(time.time()))
    (prices := own_prices_path()).parent.mkdir(parents=True)
    prices.write_text(PRICE_AND_BUDGET)
    for number in range(40):
        shelves.turn(f"What is on shelf {number}?", reply=f"Shelf {number} holds the lamps.")
    shelves.title("Stocktaking", "user")
    home.add(shelves.start_turn().say("Count them.").answer("Counting.").call("without-a-result"))
    home.write(SIDE_CALLS, b'{"version":1,"id":"cut short by a cra')

    assert subprocess.run(**isolated("side_chat_tour.py", dsh.home, dsh.db, tmp_path)).returncode == 0

    # Each answer takes 120 tokens. The call that failed and the one that was stopped reported none.
    usage = {row["title"]: row for row in dsh.json("usage", "--by", "session")}
    figures = {title: (row["calls"], row["unmetered_calls"], row["total_tokens"]) for title, row in usage.items()}
    assert figures == {"Doubled orders": (2 + 8, 2, (2 + 6) * 120), "Stocktaking": (42 + 1, 0, (42 + 1) * 120)}
    assert dsh.sql("select model, count(*) from calls where purpose = 'side' group by 1") == [("deepseek-v4-pro", 9)]
    records = map(json.loads, (home / SIDE_CALLS).read_text().splitlines()[1:])
    fields = {"version", "id", "time", "sessionId", "createdAt", "provider", "model", "usage"}
    assert {name for record in records for name in record} == fields
    assert "1 damaged record" in dsh.value("select detail from findings where problem = 'bad_side_calls'")

"""Cache misses, the parts of a bill, and the findings made of them."""

import shutil
from itertools import count

import pytest
from dshdb.journal.places import SIDE_CALLS
from hypothesis import given, settings
from hypothesis import strategies as st

from ..builder import Log, line, text

PRICES = "".join(
    f'[[price]]\nmodel = "{model}"\ncurrency = "{currency}"\n'
    "input = 1000\noutput = 2000\ncache_read = 100\ncache_write = 1250\n"
    for model, currency in (("flash", "USD"), ("pro", "USD"), ("uncached", "USD"), ("yuan", "CNY"))
)


@pytest.fixture(autouse=True)
def priced(isolated, tmp_path, monkeypatch):
    """A dollar for 1,000 uncached tokens, and ten cents for cached ones."""
    (tmp_path / "prices.toml").write_text(PRICES)
    monkeypatch.setenv("DSHDB_PRICES", str(tmp_path / "prices.toml"))


def used(uncached, cached=0, written=0, output=100):
    return {"inputTokens": uncached, "cacheReadTokens": cached, "cacheWriteTokens": written, "outputTokens": output}


def header(log, system="Be brief.", tools=("bash",)):
    config = {"provider": log.provider, "model": log.model}
    said = {"config": config, "system": system, "tools": [{"name": name} for name in tools]}
    return log.emit("request/header", {"header": said, "reason": "resume"})


def compact(log, summary="So far", usage=None):
    route = {"provider": log.provider, "model": log.model} | ({"usage": usage} if usage else {})
    span = {"op": "replace", "start": 0, "end": log.seq - 1}
    log.emit("compaction/summary", {"compactionId": "c", "summary": [text(summary)], **route})
    message = {"id": "s", "role": "user", "content": [text(summary)], "source": {"kind": "compact-checkpoint"}}
    return log.emit("user/message", message, surfaceOp=span)


def with_output(log, output, usage, is_pruned=False):
    log.start_turn().say("Run it").answer("Running", usage).call("c").result("c", output)
    if is_pruned:
        log.result("c", "[cut]", op={"op": "replace", "start": log.seq - 1, "end": log.seq - 1})
    return log.end_turn()


@pytest.mark.parametrize("version", [0, 4])
def test_each_cause_is_named(dsh, home, version):
    log = header(Log("s", version=version)).turn(usage=used(10_000)).turn(usage=used(1_023, 9_000))
    header(log).turn(usage=used(10_000))
    header(log, system="Be long.").turn(usage=used(10_000))
    header(log, system="Be long.", tools=("bash", "read")).turn(usage=used(10_000))
    compact(log).turn(usage=used(3_000, 1_000))
    log.time += 301_000
    log.turn(usage=used(0, 0, 5_000))
    log.model = "uncached"
    home.add(log.turn(usage=used(5_000)).turn(usage=used(6_000)))
    assert dsh.sql("select turn, cause, resent_tokens, round(extra_cost, 3) from cache_misses order by turn") == [
        (3, "provider", 10_000, 9),
        (4, "prompt_changed", 10_000, 9),
        (5, "prompt_changed", 10_000, 9),
        (6, "history_changed", 3_000, 2.7),
        (7, "idle", 4_000, 4.6),
        (8, "model_changed", 5_000, 4.5),
        (9, "no_cache", 5_000, 4.5),
    ]


def test_a_fork_goes_on_from_what_it_copied_and_a_purge_loses_no_miss(dsh, home):
    log = Log("s").turn(usage=used(5_000, 1)).turn(usage=used(6_000))
    home.add(log)
    home.add(log.fork("fork").turn(usage=used(7_000)))
    misses = "select session_id, turn, resent_tokens from cache_misses order by turn"
    assert dsh.sql(misses) == [("s", 2, 5_001), ("fork", 3, 6_000)]
    dsh.run("delete", "s", "--yes")
    dsh.run("trash", "empty", "--yes")
    assert dsh.sql(misses) == [("s", 2, 5_001), ("fork", 3, 6_000)]
    assert dsh.sql("select distinct part from cost_parts where session_id = 's' order by 1") == [
        ("output",),
        ("unknown",),
    ]


def test_an_output_is_charged_at_each_calls_price_until_it_is_compacted(dsh, home):
    log = with_output(Log("s"), "x" * 10**6, used(1_000)).turn(usage=used(40_000, 1_000)).turn(usage=used(0, 41_000))
    home.add(compact(log, "y" * 3_000).turn(usage=used(2_000)).title("Build"))
    tool = "select turn, tokens, round(cost, 1) from cost_parts where name = 'bash' order by turn"
    assert dsh.sql(tool) == [(2, 40_000, 40), (3, 40_000, 4)]
    assert dsh.sql("select arg_max(part, tokens) from cost_parts where turn = 4") == [("summary",)]
    carried = dsh.json("why", "s")["findings"][0]
    assert (carried["kind"], carried["calls"], carried["turn"], round(carried["cost"])) == ("carried", 2, 1, 44)
    assert "One output of bash" in dsh.run("why").stdout


def test_a_pruned_output_is_no_longer_charged(dsh, home):
    log = with_output(header(Log("s"), "Rules. " * 400), "x" * 10**5, used(2_000, 1), is_pruned=True)
    home.add(log.turn(usage=used(2_100)))
    assert dsh.sql("select cause from cache_misses") == [("history_changed",)]
    assert dsh.sql("select sum(tokens) < 50 from cost_parts where part = 'tool'") == [(True,)]


def test_a_share_is_of_the_cost_in_two_currencies_too(dsh, home):
    for model in ("flash", "yuan"):
        home.add(Log(model, model=model).turn(usage=used(200, output=100)))
    shares = {part["part"]: part["share"] for part in dsh.json("why")["parts"]}
    assert shares["output"] == pytest.approx(0.5)  # a third of the tokens, at twice the price


def test_what_has_no_price_has_no_share_either(dsh, home):
    home.add(Log("priced").turn(usage=used(200)))
    log = with_output(header(Log("unpriced", model="house")), "x" * 10**5, used(27_000))
    home.add(log.turn(usage=used(27_100)).turn(usage=used(27_200)))
    said = dsh.run("why").stdout
    (tool,) = (row for row in said.splitlines() if row.startswith("Tool: bash"))
    assert tool.split()[-2:] == ["-", "-"] and "1. (no price) " in said


def test_peak_hours_are_found_and_other_hours_leave_nothing_to_save(dsh, home):
    log = Log("s", model="deepseek-flash")
    log.provider = "deepseek-official"
    home.add(log.turn(usage=used(10**6)))
    assert "Nothing to save" in dsh.run("why").stdout
    (off_peak,) = dsh.json("why")["costs"].values()
    log.time += 12 * 3_600_000  # Tuesday, 10:13 in Beijing
    home.add(log.turn(usage=used(10**6)))
    (peak,) = (found for found in dsh.json("why")["findings"] if found["kind"] == "peak")
    assert (peak["session_key"], peak["turn"]) == ("s", 2)
    assert (peak["calls"], peak["cost"]) == (1, pytest.approx(off_peak))
    assert dsh.json("why", "--until", "2026-09-22")["findings"] == []


tokens = st.sampled_from([0, 1, 7, 1_500, 9_973, 40_000])
usages = st.builds(used, tokens, tokens, tokens, tokens)
moves = st.sampled_from(["turn", "tool", "pruned", "fail", "compact", "prompt", "model", "unmetered", "fork", "side"])
fates = st.sampled_from(["kept", "kept", "copied", "purged", "removed"])
stories = st.lists(
    st.tuples(st.sampled_from([0, 4]), fates, st.lists(st.tuples(moves, usages), min_size=4, max_size=12)),
    min_size=4,
    max_size=6,
)


def add_side_call(home, log, usage, number):
    facts = {"version": 1, "id": str(number), "time": log.time, "sessionId": log.id, "model": log.model, "usage": usage}
    earlier = (home / SIDE_CALLS).read_bytes() if (home / SIDE_CALLS).exists() else b""
    home.write(SIDE_CALLS, earlier + line(facts))


def play(home, log, story, numbers):
    for move, usage in story:
        if move in ("tool", "pruned"):
            with_output(log, "x" * usage["inputTokens"], usage, move == "pruned")
        elif move == "fail":
            log.start_turn().say("Try").fail(usage).answer("Done", usage).end_turn()
        elif move == "compact":
            compact(log, usage=usage)
        elif move == "prompt":
            header(log, "Rule. " * next(numbers))
        elif move == "model":
            log.model = ("pro", "yuan", "unpriced")[next(numbers) % 3]
        elif move == "fork":
            home.add(log.fork(f"fork-{next(numbers)}").turn(usage=usage))
        elif move == "side":
            add_side_call(home, log, usage, next(numbers))
        else:
            log.turn(usage=usage if move == "turn" else None)
    return log.turn(usage=used(2_000, 500))


@pytest.mark.thorough
@settings(max_examples=3)
@given(stories=stories)
def test_the_parts_add_up_to_every_call(new_client, stories):
    dsh, numbers = new_client(), count(1)
    home, logs = dsh.home, []
    for version, fate, story in stories:
        log = play(
            home,
            Log(f"s{next(numbers)}", version=version, at=1_790_000_000_000 + next(numbers) * 10**6),
            story,
            numbers,
        )
        logs.append((home.add(log).parent, log, fate))
    dsh.run("sync")
    for folder, _, fate in logs:
        if fate == "copied":
            shutil.copytree(folder, folder.with_name(f"{folder.name}-copy"))
        elif fate == "removed":
            shutil.rmtree(folder)
    if purged := [log.id for _, log, fate in logs if fate == "purged"]:
        dsh.run("delete", *purged, "--yes")
        dsh.run("trash", "empty", "--yes")

    sums = """
        select session_id, time, purpose, currency, sum({0}), sum(cost) from {1}
        group by all having sum({0}) > 0 order by all
    """
    calls, parts = dsh.sql(sums.format("total_tokens", "calls")), dsh.sql(sums.format("tokens", "cost_parts"))
    assert [row[:-1] for row in parts] == [row[:-1] for row in calls]
    assert [row[-1] for row in parts] == pytest.approx([row[-1] for row in calls])
    assert dsh.sql("select count(*) from cost_parts where tokens < 0 or cost < -1e-9") == [(0,)]

    # `why` adds up by block and the view by call, so each checks the other.
    by_call = dsh.sql("select part, name, currency, sum(cost) from cost_parts group by all having sum(cost) > 1e-9")
    by_block = {
        (part["part"], part["name"], currency): cost
        for part in dsh.json("why")["parts"]
        for currency, cost in part["costs"].items()
        if cost > 1e-9
    }
    assert by_block == pytest.approx({row[:3]: row[3] for row in by_call})

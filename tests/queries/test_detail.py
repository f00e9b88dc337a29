from ..builder import Log, digest_of


def test_pages_go_back_by_cursor_and_cover_every_block_once(dsh, home):
    log = Log("s")
    for number in range(35):
        log.turn(f"Question {number}")
    home.add(log)
    pages = [dsh.json("show", "s")]
    while cursor := pages[-1]["older_cursor"]:
        pages.append(dsh.json("show", "s", "--before", cursor))
    assert [[block["position"] for block in page["blocks"]] for page in pages] == [
        list(range(40, 70)),
        list(range(10, 40)),
        list(range(10)),
    ]
    assert {(page["turn_count"], page["user_message_count"]) for page in pages} == {(35, 35)}


def test_a_result_joins_its_call_across_pages(dsh, home):
    home.add(Log("s").start_turn().call("c").say("One").say("Two").result("c", "late"))
    assert dsh.sql("select position, name, result from detail('s', before := 1, n := 1)") == [(0, "bash", "late")]


def test_texts_and_pages_are_clipped_but_all_is_not(dsh, home):
    home.add(Log("s").start_turn().say("字" * 16_000).say("字" * 16_001))
    assert dsh.sql("select length(text), truncated from detail('s')") == [(16_000, False), (16_000, True)]
    assert "[truncated" in dsh.run("show", "s").stdout
    assert "字" * 16_001 in dsh.run("show", "s", "--all").stdout
    log = Log("wide").start_turn()
    for _ in range(30):
        log.tool("r" * 20_000, arguments="a" * 20_000)
    home.add(log)
    assert dsh.sql("select count(*), max(position), max(older_cursor) from detail('wide')") == [(15, 29, 15)]


def test_attachments_are_rationed_per_block_and_page(dsh, home):
    log = Log("s")
    for block in range(12):
        log.say("Look", *(home.image(b"%d-%d" % (block, number)) for number in range(21)))
    home.add(log)
    assert dsh.column("select len(attachments) from detail('s')") == [20] * 10 + [0, 0]
    assert dsh.column("select len(attachments) from transcript('s')") == [21] * 12


def test_the_summary_leaves_out_a_forks_copies_and_lists_200_subagents(dsh, home):
    fork = Log("source", model="old").turn().fork("s")
    fork.model = "pro"
    home.add(fork.start_turn().say("Go").say("Context", source="plugin").answer("Done").tool("out").end_turn())
    for number in range(201):
        home.add(fork.subagent(f"helper{number:03}"))
    counts = "turn_count, user_message_count, injected_count, assistant_message_count, tool_call_count"
    assert dsh.sql(f"select {counts}, models, len(subagents), subagents_total from detail_summary('s')") == [
        (1, 1, 1, 1, 1, ["pro"], 200, 201)
    ]


def test_reasoning_and_tools_are_folded_until_expanded(dsh, home):
    home.add(Log("s").start_turn().answer("Said", reasoning="think " * 99 + "THOUGHT").tool("out " * 99 + "OUTPUT"))
    folded, expanded = dsh.run("show", "s").stdout, dsh.run("show", "s", "--expand").stdout
    assert "Said" in folded and "THOUGHT" not in folded and "OUTPUT" not in folded
    assert "THOUGHT" in expanded and "OUTPUT" in expanded


def test_keys_may_be_prefixes_unless_ambiguous(dsh, home):
    for name in ("abc", "abcd", "abxyz"):
        home.add(Log(name))
    assert dsh.json("show", "abc")["session_key"] == "abc"
    assert dsh.json("show", "abx")["session_key"] == "abxyz"
    assert "ambiguous" in (message := dsh.error("show", "ab")) and "abcd" in message
    assert "no such session: 'zz'" in dsh.error("show", "zz")


def test_attachment_writes_verified_bytes(dsh, home):
    data = bytes(range(256))
    home.image(data)
    assert dsh.run("attachment", digest_of(data)[:8].upper()).stdout_bytes == data
    assert "no such attachment" in dsh.error("attachment", "../../secret")
    next(home.path.glob("attachments/v1/objects/*/*")).write_bytes(b"rotten")
    assert "fails its hash" in dsh.error("attachment", f"sha256:{digest_of(data)}")

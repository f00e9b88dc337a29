"""The example home in fixtures/: three weeks of invented work in two projects."""

import io
import json
import random
import uuid

from PIL import Image

from ..builder import DAY, T0, Home, Log

# Workspace, title, prompt, the file it is about, and the final answer.
CONVERSATIONS = [
    ("shop", "Checkout total is off by a cent", "The cart shows 19.99 but we charge 20.00. Why?", "cart.py",
     "Each line was rounded before the sum. The total is now rounded once, and a test covers it."),
    ("shop", "Add an index on orders", "The orders page takes four seconds. Find out why.", "schema.sql",
     "The query scanned every order. An index on customer_id makes it a lookup."),
    ("notes", "整理读书笔记", "把这些读书笔记按主题分类，并生成目录。", "笔记.md",
     "已按主题分成三类，目录写在文件开头。"),
    ("shop", "Button overlaps the price", "The buy button covers the price on phones. See the screenshot.", "shop.css",
     "The row had a fixed width. It wraps now."),
    ("shop", "Retry failed payments", "Retry a payment when the gateway times out, but never charge twice.", "pay.py",
     "Retries reuse one idempotency key, so the gateway charges once."),
    ("notes", "Convert notes to Markdown", "Convert everything in inbox/ to Markdown.", "convert.py",
     "All files in inbox/ are converted. The originals are untouched."),
    ("shop", "Upgrade the test runner", "Upgrade pytest and fix whatever breaks.", "conftest.py",
     "Two fixtures used a removed hook. The suite passes again."),
    ("shop", "Release notes", "Draft release notes from this month's commits.", "NEWS.md", "The draft is in NEWS.md."),
]  # fmt: skip


def picture(colour):
    image = Image.new("RGB", (96, 64), "white")
    image.paste(colour, (8, 8, 88, 24))
    image.paste("silver", (8, 32, 56, 56))
    image.save(file := io.BytesIO(), "png")
    return file.getvalue()


class _Author:
    def __init__(self):
        self._random = random.Random(7)

    def new_id(self):
        return str(uuid.UUID(int=self._random.getrandbits(128), version=4))

    def _answer(self, log, words, reasoning=None):
        ranges = {"inputTokens": (400, 3_000), "outputTokens": (60, 900), "cacheReadTokens": (2_000, 14_000)}
        log.time += self._random.randrange(800, 6_000)
        return log.answer(words, {name: self._random.randrange(*span) for name, span in ranges.items()}, reasoning)

    def _use(self, log, tool, output, **arguments):
        self._answer(log, f"Running {tool}.").call(call_id := f"call_{log.seq}", tool, json.dumps(arguments))
        log.time += self._random.randrange(20, 3_000 if tool == "bash" else 90)
        log.result(call_id, output).start_step()

    def work(self, log, prompt, file, conclusion, *parts):
        path = f"{log.cwd}/{file}"
        route = {"provider": "deepseek", "model": log.model, "contextWindow": 128_000}
        log.start_turn().say(prompt, *parts).emit("request/context", route)
        self._answer(log, f"I will look at {file} first.", "Read before changing.")
        self._use(log.start_step(), "read", "1\tfirst line", file_path=path)
        if self._random.random() < 0.4:
            log.fail(code="RATE_LIMIT")
        for _ in range(self._random.randrange(3)):
            self._use(log, "bash", "1 failed\n[exit code: 1]", command="pytest -q", description="Run the tests")
            self._use(log, "edit", "Edited.", file_path=path)
        self._use(log, "bash", f" M {file}", command="git status --short", description="Show what changed")
        return self._answer(log, conclusion).end_turn()


def write(path):
    home, author, logs = Home(path), _Author(), []
    for number, (workspace, title, prompt, file, conclusion) in enumerate(CONVERSATIONS):
        model = "deepseek-pro" if number % 3 == 1 else "deepseek-flash"
        log = Log(f"session-{author.new_id()}", f"/srv/{workspace}", at=T0 + number * 3 * DAY * 1000, model=model)
        facts = {"mediaType": "image/png", "width": 96, "height": 64, "name": "phone.png"}
        parts = [home.image(picture("steelblue"), **facts)] if "screenshot" in prompt else []
        logs.append(author.work(log, prompt, file, conclusion, *parts).title(title, "provider"))
    fork = logs[4].fork(f"session-{author.new_id()}").title("Retry payments from a queue", "user")
    logs.append(author.work(fork, "Try it with a queue instead.", "pay.py", "A worker now drains the retry queue."))
    helper = logs[1].subagent(author.new_id(), "Find slow queries")
    for log in (*logs, author.work(helper, "List the queries without an index.", "queries.sql", "There is one.")):
        home.add(log)
    for colour in ("tomato", "seagreen"):  # pasted, but never sent
        home.image(picture(colour))
    listed = {name: [log.id for log in logs if log.cwd == f"/srv/{name}"] for name in ("shop", "notes")}
    home.index(pinned=[logs[0].id], archived=[logs[5].id], **listed)
    return home

"""The server's figures, beside the command line's."""

import random
import shutil
import subprocess
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from itertools import count
from statistics import median

import httpx
import psutil

from ..builder import Home
from . import corpus
from .corpus import MIB
from .meters import decompress_all, dshdb, seconds, side_by_side

_READERS, _MINUTES = 20, 10
_QUESTIONS = {"English": "why was the nightly deploy slow", "Chinese": "函数的边界检查过了吗"}


@contextmanager
def _server(home, db):
    seconds(dshdb(home, db, "sync"))  # or the server would still be loading text while it is measured
    command = dshdb(home, db, "serve", "--port", "0", "--no-browser")
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            origin, secret = server.stdout.readline().split()[-1].split("/?token=")
            headers = {"authorization": f"Bearer {secret}"}
            with httpx.Client(base_url=f"{origin}/api/v1", headers=headers, timeout=300, trust_env=False) as api:
                api.get("conversations", params={"q": "ready"}).raise_for_status()
                yield api, psutil.Process(server.pid), f"{origin}/?token={secret}"
        finally:
            server.terminate()


def _request(api, path, **parameters):
    started = time.perf_counter()
    api.get(path, params=parameters).raise_for_status()
    return time.perf_counter() - started


def _beside(what, runs, request, command):
    taken, base = side_by_side(3 * runs, request, partial(seconds, command))
    return what, f"{taken * 1000:.0f} ms", f"{taken / base:.2f} × the command ({base:.2f} s)"


def _memory(process):
    return sum(each.memory_info().rss for each in (process, *process.children())) / MIB


def serve(home, scratch, runs):
    db = scratch / "serve.duckdb"
    with _server(home, db) as (api, process, _):
        (longest,) = api.post("sql", json={"sql": "select mode(session_key) from blocks"}).json()["rows"][0]
        yield _beside("A page of the list", runs, partial(_request, api, "conversations"), dshdb(home, db, "list"))
        page = partial(_request, api, f"transcripts/{longest}", html=True)
        yield _beside("A page of the longest conversation", runs, page, dshdb(home, db, "show", longest))
        for language, question in _QUESTIONS.items():
            search = partial(_request, api, "conversations", q=question, ranked=True)
            yield _beside(
                f"A ranked search in {language}, beside `list` (target: 0.6)", runs, search, dshdb(home, db, "list")
            )
        search = partial(_request, api, "conversations", q="no-such-output", ranked=True, tools=True)
        first = search()
        taken, floor = side_by_side(runs, search, lambda: decompress_all(home)[0])
        for what, spent in (("The first search", first), ("A later search", taken)):
            yield f"{what} of tool output (target: 1 floor)", f"{spent:.2f} s", f"{spent / floor:.2f} floors"
        yield "Memory after that (target: 350 MiB)", f"{_memory(process):.0f} MiB", ""
        time.sleep(3)
        yield "CPU while idle", f"{process.cpu_percent(10):.1f}% of a core", ""
    small, db = corpus.small_sessions(scratch / "home", 20_000), scratch / "many.duckdb"
    with _server(small, db) as (api, _, _):
        page = partial(_request, api, "conversations")
        yield _beside("A page of the list, 20,000 sessions", runs, page, dshdb(small, db, "list"))


def _with_a_long_log(home, scratch):
    copy = Home(shutil.copytree(home, scratch / "home"))
    return copy, corpus.long_log(home, copy, 16 * MIB, 40 * MIB, 12_000)


def live(home, scratch, runs):
    from playwright.sync_api import sync_playwright

    (copy, log), times = _with_a_long_log(home, scratch), []
    with _server(copy, scratch / "live.duckdb") as (_, _, url), sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page()
        page.goto(url.replace("/?", f"/read/{log.parent.name}?"))
        for number in range(3 * runs):
            time.sleep(2)
            started = time.perf_counter()
            corpus.append_turn(log, number, words := f"turn-{number}-has-come")
            page.wait_for_function("words => document.body.textContent.includes(words)", arg=words)
            times.append(time.perf_counter() - started)
        browser.close()
    yield "From an appended turn to the screen", f"{median(times):.2f} s", f"at most {max(times):.2f} s"


def soak(home, scratch, runs):
    """Each reader follows the growing log, and now and then lists, searches or opens another conversation."""
    (copy, log), is_over = _with_a_long_log(home, scratch), threading.Event()
    with _server(copy, scratch / "soak.duckdb") as (api, process, _):
        keys = api.get("keys").json()["keys"]
        _request(api, "conversations", q="word", tools=True)

        def read(seed):
            chance, generation, requests, failures = random.Random(seed), 0, 0, 0
            others = [
                lambda: ("conversations", {}),
                lambda: ("conversations", {"q": chance.choice(["the", "absent"]), "tools": True}),
                lambda: (f"transcripts/{chance.choice(keys)}", {"html": True}),
            ]
            while not is_over.is_set():
                generation = api.get("status", params={"after": generation}).json()["generation"]
                asked = [(f"transcripts/{log.parent.name}", {"html": True})]
                for path, parameters in asked + ([chance.choice(others)()] if chance.random() < 0.2 else []):
                    requests, failures = requests + 1, failures + api.get(path, params=parameters).is_error
            return requests, failures

        with ThreadPoolExecutor(_READERS) as threads:
            readers, peaks, started = [threads.submit(read, seed) for seed in range(_READERS)], {}, time.monotonic()
            for number in count():
                corpus.append_turn(log, number)
                if is_over.is_set():
                    break
                time.sleep(3)
                if (minute := int(time.monotonic() - started) // 60) >= _MINUTES:
                    is_over.set()
                else:
                    peaks[minute] = max(peaks.get(minute, 0), _memory(process))
            requests, failures = map(sum, zip(*(reader.result() for reader in readers), strict=True))
    what = f"{_READERS} readers and a growing log"
    yield f"{what}: peak memory in each minute", f"{', '.join(f'{peak:.0f}' for peak in peaks.values())} MiB", ""
    yield f"{what}: failed requests", str(failures), f"of {requests:,}"

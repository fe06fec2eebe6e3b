"""The search inside other programs: notebooks, threads and forked processes."""

import multiprocessing
import re
from concurrent.futures import ThreadPoolExecutor

import pytest

from evosynth import synthesize

MARKUP = "<img src=x onerror=alert(1)>"
JOBS = [(engine, seed) for engine in ("register", "push", "cgps") for seed in (1, 2)]
ENDLESS = """
import evosynth, random
rows = [(n, random.Random(n).randrange(10**9)) for n in range(200)]
told = []
evosynth.synthesize(rows, time_limit=200, threads=2, watch=lambda _: told or told.append(print("begun", flush=True)))
"""


def search(job):
    examples = [(n, n * n * n - 7 * n + 11) for n in range(-6, 6)]
    return synthesize(examples, engine=job[0], seed=job[1], generations=5, population=450, threads=2, simplify=False)


@pytest.fixture(scope="module")
def alone():
    return [search(job).source for job in JOBS]


def test_threads_get_what_each_would_alone(alone):
    with ThreadPoolExecutor(len(JOBS)) as pool:
        assert [result.source for result in pool.map(search, JOBS)] == alone


@pytest.mark.filterwarnings("ignore:.*fork")
@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_a_pool_works_after_a_search_and_beside_one(alone, method):
    with multiprocessing.get_context(method).Pool(2 if method == "fork" else 1) as pool:
        call = {"examples": [(1, 2), (4, 8), (-7, -14)], "seed": 1, "threads": 1}
        theirs = pool.map_async(search, JOBS) if method == "fork" else None
        doubled = pool.apply_async(synthesize, kwds=call)
        assert search(JOBS[0]).source == alone[0]
        assert doubled.get(120).program(21) == 42
        assert theirs is None or [result.source for result in theirs.get(120)] == alone


@pytest.mark.parametrize("engine", ["register", "push"])
def test_a_display_holds_no_markup_of_the_examples(engine):
    rows = [{MARKUP: f"{MARKUP}{n}", "output": f"</pre>{n * 7919 % 101}{MARKUP}"} for n in range(14)]
    result = synthesize(rows, engine=engine, generations=1, population=10, seed=1, threads=1, simplify=False)
    page = result._repr_html_()
    assert result.program._repr_html_() in page
    assert "Not solved" in page
    assert "&lt;img src=x" in page
    ours = {"div", "p", "pre", "code", "table", "tr", "th", "td", "details", "summary"}
    assert set(re.findall(r"</?([^>]*)>", page)) <= ours


def test_interrupting_a_jupyter_kernel_shows_the_best_so_far(tmp_path):
    manager = pytest.importorskip("jupyter_client").KernelManager(transport="ipc", ip=str(tmp_path / "k"))
    manager.start_kernel()
    client, shown = manager.client(), []

    def hear(message):
        if "begun" in message["content"].get("text", ""):
            manager.interrupt_kernel()
        if message["msg_type"] == "execute_result":
            shown.append(message["content"]["data"])

    try:
        client.start_channels()
        client.wait_for_ready(120)
        for cell in (ENDLESS, "evosynth.synthesize([(1, 2), (4, 8), (-7, -14)], seed=1, threads=1).program"):
            assert client.execute_interactive(cell, output_hook=hear, timeout=150)["content"]["status"] == "ok"
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)
    assert "Interrupted after" in shown[0]["text/html"]
    assert "# Partial" in shown[0]["text/plain"]
    assert shown[1]["text/plain"].startswith("def solution(n: int)")

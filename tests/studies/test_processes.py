"""The same results from real processes, however they are shared out and whatever is killed."""

import contextlib
import json
import os
import signal
import subprocess
import sys
import time

import psutil
import pytest
from distributed import Client
from small_studies import stored_files, timeless, write_examples

from evosynth import InputError, run_study

pytestmark = pytest.mark.skipif(os.name != "posix", reason="the tests send POSIX signals")

STUDY = """
problems = ["psb2/gcd", "sums.csv"]
runs = 6

[settings]
generations = 10
population = 200
simplify = false
metrics = ["error_diversity", "mine.py:trouble"]

[treatments.register]
selection = { name = "mine.py:truncation", keep = 20 }
save = { from_generation = 2 }

[treatments.push]
engine = "push"
readable = false
generations = 4
save = { from_generation = 1 }
"""
MINE = """
import os, signal, time

begun = 0


def truncation(generation, count, random, keep):
    return random.choice(generation.errors.sum(axis=1).argsort(kind="stable")[:keep], count)


def trouble(generation):
    "In the middle of this process's third run, do what the test asks."
    global begun
    begun += generation.number == 0 and len(generation.errors) == 200  # not the warm-up
    if begun == 3 and os.environ.get("TROUBLE") == "die":
        os.kill(os.getpid(), signal.SIGKILL)
    if begun == 3 and os.environ.get("TROUBLE") == "hang":
        time.sleep(300)
    return 0
"""
RUNS = 24
PATIENCE = 300


@contextlib.contextmanager
def started(*arguments, folder, **options):
    process = subprocess.Popen([sys.executable, "-m", *map(str, arguments)], cwd=folder, **options)
    try:
        yield process
    finally:
        process.kill()
        process.communicate()


def study(home, out, *options, **more):
    return started("evosynth", "study", home / "study.toml", "--out", out, *options, folder=home.parent, **more)


def heed_interrupts():
    """A shell's background job inherits an ignored SIGINT."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.01)
    return found


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    folder = tmp_path_factory.mktemp("study")
    write_examples(folder)
    (folder / "study.toml").write_text(STUDY)
    (folder / "mine.py").write_text(MINE)
    return folder


@pytest.fixture(scope="module")
def expected(home):
    """On one core."""
    assert len(run_study(home / "study.toml", home / "one", workers=1).runs) == RUNS
    return timeless(home / "one")


def test_two_commands_at_once_on_two_cores(home, expected, tmp_path):
    with study(home, tmp_path, "--workers", 2) as first, study(home, tmp_path, "--workers", 2) as second:
        assert (first.wait(PATIENCE), second.wait(PATIENCE)) == (0, 0)
    assert timeless(tmp_path) == expected


@pytest.mark.parametrize(("sent", "status"), [("SIGKILL", -9), ("SIGINT", 130)])
@pytest.mark.usefixtures("in_one_process")
def test_resuming_after_a_signal(sent, status, home, expected, tmp_path):
    with study(
        home, tmp_path, "--workers", 1, preexec_fn=heed_interrupts, env=os.environ | {"TROUBLE": "hang"}
    ) as command:
        wait_until(lambda: len(stored_files(tmp_path)) == 2)
        children = psutil.Process(command.pid).children(recursive=True)
        command.send_signal(getattr(signal, sent))
        assert command.wait(PATIENCE) == status
    wait_until(lambda: all(map(has_ended, children)))
    kept = stored_files(tmp_path)
    assert len(kept) == 2
    run_study(home / "study.toml", tmp_path, workers=1)
    assert kept.items() <= stored_files(tmp_path).items()
    assert timeless(tmp_path) == expected


@pytest.mark.usefixtures("undrawn")
def test_a_dask_cluster_that_loses_a_worker(home, expected, tmp_path):
    elsewhere, out = tmp_path / "elsewhere", tmp_path / "out"
    elsewhere.mkdir()
    with contextlib.ExitStack() as stack:

        def dask(*arguments, env=None):
            options = "--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"
            return stack.enter_context(started("dask", *arguments, *options, folder=elsewhere, env=env))

        note = elsewhere / "scheduler.json"
        dask("scheduler", "--port", 0, "--scheduler-file", note)
        wait_until(lambda: note.exists() and note.read_text().rstrip().endswith("}"))
        address = json.loads(note.read_text())["address"]
        options = address, "--nthreads", 1, "--no-nanny", "--local-directory", elsewhere
        doomed, _ = dask("worker", *options, env=os.environ | {"TROUBLE": "die"}), dask("worker", *options)
        with Client(address, timeout=PATIENCE) as client:
            client.wait_for_workers(2, timeout=PATIENCE)

        def hide_the_files(status):
            """So a worker that looked for them would fail."""
            if home.exists():
                stack.callback(home.rename(home.with_name("hidden")).rename, home)

        results = run_study(home / "study.toml", out, scheduler=address, watch=hide_the_files)
        assert doomed.wait(PATIENCE) == -signal.SIGKILL
    assert not results.failures and timeless(out) == expected


@pytest.mark.usefixtures("undrawn")
def test_a_run_that_kills_its_process_costs_only_itself(home, tmp_path, monkeypatch):
    monkeypatch.setenv("TROUBLE", "die")
    results = run_study(home / "study.toml", tmp_path, runs=1, workers=1)
    assert results.failures == [("sums.csv", "register", 0, "its process died")] and len(results.runs) == 3


def test_without_dask_the_message_says_how_to_install_it(home, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(InputError, match=r'pip install "\.\[dask\]"'):
        run_study(home / "study.toml", tmp_path, scheduler="tcp://127.0.0.1:1")

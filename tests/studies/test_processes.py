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
generations = 25
population = 200
simplify = false
metrics = ["error_diversity"]

[treatments.register]
save = { from_generation = 2 }

[treatments.push]
engine = "push"
generations = 4
save = { from_generation = 1 }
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
def test_resuming_after_a_signal(sent, status, home, expected, tmp_path):
    with study(home, tmp_path, "--workers", 1, preexec_fn=heed_interrupts) as command:
        wait_until(lambda: len(stored_files(tmp_path)) >= 3)
        children = psutil.Process(command.pid).children(recursive=True)
        command.send_signal(getattr(signal, sent))
        assert command.wait(PATIENCE) == status
    wait_until(lambda: all(map(has_ended, children)))
    kept = stored_files(tmp_path)
    assert len(kept) < RUNS
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("evosynth.studies.report.figures.saved", lambda figure, kind: b"")
        run_study(home / "study.toml", tmp_path, workers=1)
    assert kept.items() <= stored_files(tmp_path).items()
    assert timeless(tmp_path) == expected


def test_a_dask_cluster_that_loses_a_worker(home, expected, tmp_path):
    elsewhere, out = tmp_path / "elsewhere", tmp_path / "out"
    elsewhere.mkdir()
    with contextlib.ExitStack() as stack:

        def dask(*arguments):
            options = "--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"
            return stack.enter_context(started("dask", *arguments, *options, folder=elsewhere))

        note = elsewhere / "scheduler.json"
        dask("scheduler", "--port", 0, "--scheduler-file", note)
        wait_until(lambda: note.exists() and note.read_text().rstrip().endswith("}"))
        address = json.loads(note.read_text())["address"]
        options = "--nthreads", 1, "--no-nanny", "--local-directory", elsewhere
        workers = [dask("worker", address, *options, "--name", f"worker{number}") for number in range(2)]
        client = stack.enter_context(Client(address, timeout=PATIENCE))
        client.wait_for_workers(2, timeout=PATIENCE)
        lost = []

        def watch(status):
            """The study's own files go too, so a worker that looked for them would fail."""
            if status.finished >= 3 and not lost:
                busy = next(address for address, tasks in client.processing().items() if tasks)
                lost.append(workers[int(client.scheduler_info()["workers"][busy]["name"][-1])])
                lost[0].kill()
            if home.exists():
                home.rename(home.with_name("moved"))
                stack.callback(home.with_name("moved").rename, home)

        results = run_study(home / "study.toml", out, scheduler=address, watch=watch)
    assert lost and not results.failures
    assert timeless(out) == expected


def test_without_dask_the_message_says_how_to_install_it(home, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(InputError, match=r'pip install "\.\[dask\]"'):
        run_study(home / "study.toml", tmp_path, scheduler="tcp://127.0.0.1:1")

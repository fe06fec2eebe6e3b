"""A run that is resumed from any of its checkpoints ends as the unbroken run does."""

import contextlib
import copy
import errno
import gzip
import json
import os
import shutil
import signal
import subprocess
import sys
import time

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import evosynth
from evosynth.api import run_folder
from evosynth.api.run_folder import CHECKPOINT, RunFolder

NOISE = [(x, (x * 7919) % 101 ^ 37) for x in range(40)]
SMALL = {"seed": 1, "population": 30, "generations": 14, "threads": 1, "simplify": False, "rivals": 0}
ALONE, RESTARTING = {"restarts": False}, {"restarts": {"generations": 3}}


def hardest(round, random):
    return np.union1d(round.cases[np.argsort(-round.failed.sum(axis=0), kind="stable")[:3]], [round.number % 40])


class Annealed:
    def start(self, judge):
        sizes = iter(range(2, 99))

        def select(generation, count, key, workers):
            entrants = key.generator().integers(len(generation.errors), size=(count, next(sizes)))
            return entrants[np.arange(count), generation.errors.sum(axis=1)[entrants].argmin(axis=1)]

        return select


@pytest.fixture
def checkpoints(monkeypatch):
    """There is one after each generation, and each is kept in this list."""
    for name in ("search.attempts._BOOKMARK_SECONDS", "api.run._CHECKPOINT_SECONDS"):
        monkeypatch.setattr(f"evosynth.{name}", 0)
    monkeypatch.setattr("evosynth.api.run._CHECKPOINT_SHARE", 1e9)
    kept, save = [], RunFolder.save
    monkeypatch.setattr(
        RunFolder, "save", lambda self, state: save(self, state) or kept.append((self.path / CHECKPOINT).read_bytes())
    )
    return kept


def outcome(result):
    return result.source, result.generations, result.executions, result.train, list(result.examples.rows)


@pytest.mark.parametrize(
    "options",
    [
        RESTARTING | {"derive": False},
        ALONE | {"subfunctions": 1},
        ALONE | {"cases": {"name": "icdgp", "initial": 2, "every": 2, "cap": 4}},
        ALONE | {"cases": {"name": "informed", "every": 4, "parent_rate": 0.3}, "selection": "novelty"},
        ALONE | {"cases": hardest},
        ALONE | {"selection": Annealed},
        RESTARTING | {"engine": "push", "generations": None, "executions": 7000},
        ALONE | {"engine": "push", "genome": "plushy", "cases": "downsampled"},
        {"preset": "cgps"},
        RESTARTING | {"preset": "regression", "generations": 7},
    ],
    ids=lambda options: str(options)[:70],
)
def test_resuming_changes_nothing(tmp_path, checkpoints, options):
    def run(**more):
        bests = {}
        watch = lambda status: bests.update({status.generations: (status.executions, status.passed)})  # noqa: E731
        result = evosynth.synthesize(NOISE, **SMALL | options | more, watch=watch)
        last = json.loads(gzip.decompress(checkpoints[-1]))["search"] if "run_dir" in more else None
        return outcome(result), bests, last

    unbroken, history, last = run(run_dir=tmp_path)
    assert run()[:2] == (unbroken, history)
    for checkpoint in checkpoints[1:-2:4]:
        (tmp_path / CHECKPOINT).write_bytes(checkpoint)
        resumed, later, search = run(run_dir=tmp_path, threads=2)
        assert resumed == unbroken
        assert later.items() <= history.items() and 1 not in later
        if "restarts" in options and not options["restarts"]:
            assert search == last  # which holds the whole last population


def test_resuming_derives_the_same_programs(tmp_path, checkpoints):
    options = SMALL | RESTARTING | {"run_dir": tmp_path}
    unbroken = outcome(evosynth.synthesize(NOISE, **options))
    for checkpoint in checkpoints[-12:-2:5]:
        (tmp_path / CHECKPOINT).write_bytes(checkpoint)
        assert outcome(evosynth.synthesize(NOISE, **options)) == unbroken


def test_a_simplification_goes_on_from_its_round(tmp_path, checkpoints, monkeypatch):
    monkeypatch.setattr("evosynth.search.shorten._GENERATIONS", 2)
    monkeypatch.setattr("evosynth.search.shorten._SIZE_FOR_ONE_ROUND", 10)
    monkeypatch.setattr("evosynth.search.shorten._MOST_PATIENCE", 4)
    examples = [((a, b), a * b + a // 2) for a in range(1, 7) for b in range(3, 7)]
    options = {"seed": 1, "threads": 1, "rivals": 0, "run_dir": tmp_path}
    unbroken = outcome(evosynth.synthesize(examples, **options))
    states = [json.loads(gzip.decompress(each))["simplified"] for each in checkpoints]
    rounds = [place for place, state in enumerate(states) if state and state["memory"]]
    (tmp_path / CHECKPOINT).write_bytes(checkpoints[rounds[-2]])
    checkpoints.clear()
    assert len(rounds) > 3 and outcome(evosynth.synthesize(examples, **options)) == unbroken
    assert [json.loads(gzip.decompress(each))["simplified"] for each in checkpoints] == states[rounds[-2] :]


def test_a_larger_budget_goes_on(tmp_path):
    evosynth.synthesize(NOISE, **SMALL | RESTARTING | {"generations": 5}, run_dir=tmp_path)
    seen = []
    longer = evosynth.synthesize(NOISE, **SMALL | RESTARTING | {"seed": None}, run_dir=tmp_path, observe=seen.append)
    assert outcome(longer) == outcome(evosynth.synthesize(NOISE, **SMALL | RESTARTING))
    assert len(seen) == 9


def test_time_that_was_spent_counts(tmp_path):
    options = SMALL | {"generations": None, "time_limit": 0.2, "simplify": True, "run_dir": tmp_path}
    assert outcome(evosynth.synthesize(NOISE, **options)) == outcome(evosynth.synthesize(NOISE, **options))


def shipping(price):
    return price if price >= 50 else price + 5


@pytest.mark.parametrize("guide", [{"oracle": shipping}, {"check": lambda price, total: total == shipping(price)}])
def test_counterexamples_are_kept(tmp_path, checkpoints, guide):
    examples = [(price, shipping(price)) for price in (55, 62, 70, 130)]
    options = SMALL | guide | {"population": 100, "generations": 12, "fresh_inputs": 200, "run_dir": tmp_path}
    unbroken = evosynth.synthesize(examples, **options)
    stages = {json.loads(gzip.decompress(each))["stage"]: each for each in checkpoints}
    assert unbroken.train.total > len(examples)
    for checkpoint in (checkpoints[0], *stages.values()):
        (tmp_path / CHECKPOINT).write_bytes(checkpoint)
        assert outcome(evosynth.synthesize(examples, **options)) == outcome(unbroken)


def test_an_answer_is_never_asked_for_again(tmp_path):
    asked, examples = [], [((7, 2), 5), ((9, 4), 5), ((20, 3), 17)]

    def dies_at_the_second(question):
        asked.append(question.inputs)
        if len(asked) == 2:
            raise SystemExit
        return abs(question.inputs[0] - question.inputs[1])

    options = {"seed": 1, "threads": 1, "questions": 2, "ask": dies_at_the_second, "run_dir": tmp_path}
    with pytest.raises(SystemExit):
        evosynth.synthesize(examples, **options)
    result = evosynth.synthesize(examples, **options)
    assert asked[1] == asked[2] != asked[0]
    assert [row.inputs for row in result.examples.rows[3:]] == asked[:2]


def test_a_full_disk_leaves_the_last_checkpoint_whole(tmp_path, monkeypatch, caplog):
    evosynth.synthesize(NOISE, **SMALL | {"generations": 3}, run_dir=tmp_path)
    before, write = (tmp_path / CHECKPOINT).read_bytes(), run_folder.write_atomically

    def full(descriptor):
        os.ftruncate(descriptor, 10)
        raise OSError(errno.ENOSPC, "No space left on device")

    def write_while_full(path, content):
        with monkeypatch.context() as patched:
            patched.setattr(os, "fsync", full if path.name == CHECKPOINT else os.fsync)
            write(path, content)

    monkeypatch.setattr(run_folder, "write_atomically", write_while_full)
    assert evosynth.synthesize(NOISE, **SMALL, run_dir=tmp_path).generations == 14
    assert (tmp_path / CHECKPOINT).read_bytes() == before
    assert caplog.text.count("No space left") == 1
    assert not list(tmp_path.glob(".*.tmp"))


def test_another_task_is_refused(tmp_path):
    code = tmp_path / "mine.py"
    sources = {
        "link": (str(code), "def twice(n: int) -> int:\n    return 2 * n\n"),
        "measure": (f"{code}:far", "def far(actual, expected):\n    return 2\n"),
        "check": (f"{code}:fine", "def fine(n, output):\n    return 2\n"),
    }
    for name, (value, source) in sources.items():
        options = SMALL | {"generations": 1, "run_dir": tmp_path / name, name: value}
        code.write_text(source)
        evosynth.synthesize(NOISE, **options)
        code.write_text(source.replace("2", "3"))
        with pytest.raises(evosynth.InputError, match="holds a run with another"):
            evosynth.synthesize(NOISE, **options)
    evosynth.synthesize(NOISE[1:], **SMALL, run_dir=tmp_path / "other")
    shutil.copy(tmp_path / "check" / CHECKPOINT, tmp_path / "other")
    with pytest.raises(evosynth.InputError, match="from another run"):
        evosynth.synthesize(NOISE[1:], **SMALL, run_dir=tmp_path / "other")


def test_a_folder_serves_one_run_at_a_time(tmp_path):
    def again(_):
        with pytest.raises(evosynth.InputError, match="in use"):
            evosynth.synthesize(NOISE, **SMALL, run_dir=tmp_path)
        return True

    assert evosynth.synthesize(NOISE, **SMALL, run_dir=tmp_path, observe=again).generations == 1


@pytest.mark.parametrize("chosen", [{}, {"selection": "tournament"}])
def test_a_folder_from_before_checkpoints_opens(tmp_path, chosen):
    first = evosynth.synthesize(NOISE, **SMALL, **chosen, run_dir=tmp_path)
    stored = json.loads((tmp_path / "settings.json").read_text())
    earlier = {name: stored[name] for name in ("format", "examples", "passed")}
    earlier["settings"] = {name: stored["settings"][name] for name in ("seed", "population", "simplify", *chosen)}
    (tmp_path / "settings.json").write_text(json.dumps(earlier))
    (tmp_path / CHECKPOINT).unlink()
    assert outcome(evosynth.synthesize(NOISE, **SMALL | chosen | {"seed": None}, run_dir=tmp_path)) == outcome(first)


def places(content, path=()):
    yield path
    if isinstance(content, dict | list):
        for key in content if isinstance(content, dict) else range(min(2, len(content))):
            yield from places(content[key], (*path, key))


ODD = st.sampled_from([None, True, -1, 0, 1, 39, 40, 2**31, 2**70, 0.5, float("nan"), "", "in9", [], [[]], [0, 0], {}])


@pytest.mark.parametrize(
    "options",
    [
        {"selection": "novelty", "oracle": lambda x: (x * 7919) % 101 ^ 37},
        {"engine": "push", "cases": "icdgp"},
        {"preset": "cgps"},
    ],
    ids=["register", "push", "cgps"],
)
def test_damage_is_refused_or_harmless(tmp_path, checkpoints, options):
    options = SMALL | ALONE | options | {"population": 6, "generations": 3, "run_dir": tmp_path}
    evosynth.synthesize(NOISE, **options)
    packed = checkpoints[1]
    sound = json.loads(gzip.decompress(packed))

    @settings(
        max_examples=int(os.environ.get("FUZZ_EXAMPLES", 40)),
        deadline=None,
        database=None,
        derandomize=True,
        suppress_health_check=list(HealthCheck),
    )
    @given(st.sampled_from(list(places(sound))[1:]), ODD)
    def change(path, value):
        content = parent = copy.deepcopy(sound)
        for key in path[:-1]:
            parent = parent[key]
        parent[path[-1]] = value
        (tmp_path / CHECKPOINT).write_bytes(gzip.compress(json.dumps(content).encode()))
        with contextlib.suppress(evosynth.InputError):
            assert evosynth.synthesize(NOISE, **options).source

    change()
    middle = len(packed) // 2
    flipped = packed[:middle] + bytes([packed[middle] ^ 4]) + packed[middle + 1 :]
    for damaged in (b"", packed[:middle], flipped, gzip.compress(b'{"format": 2}')):
        (tmp_path / CHECKPOINT).write_bytes(damaged)
        with pytest.raises(evosynth.InputError, match=f"cannot load .*{CHECKPOINT}"):
            evosynth.synthesize(NOISE, **options)


@pytest.mark.skipif(os.name != "posix", reason="needs SIGKILL")
def test_kills_lose_nothing(tmp_path):
    (tmp_path / "noise.json").write_text(json.dumps([{"n": x, "output": y} for x, y in NOISE]))
    options = SMALL | ALONE | {"generations": 600}
    program = "import evosynth.api.run as r, evosynth.cli as c; r._CHECKPOINT_SECONDS = 0.01; c.main()"
    command = [sys.executable, "-c", program, "solve", "noise.json", "--json", "--run-dir", "run"]
    command += [f"--set={name}={json.dumps(value)}" for name, value in options.items()]
    checkpoint = tmp_path / "run" / CHECKPOINT
    for _ in range(2):
        before = checkpoint.exists() and checkpoint.read_bytes()
        with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.DEVNULL) as child:
            while child.poll() is None and (checkpoint.exists() and checkpoint.read_bytes()) == before:
                time.sleep(0.005)
            child.send_signal(signal.SIGKILL)
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    report, unbroken = json.loads(done.stdout), evosynth.synthesize(NOISE, **options)
    assert "Resuming" in done.stderr
    assert (report["source"], report["generations"], report["executions"]) == outcome(unbroken)[:3]

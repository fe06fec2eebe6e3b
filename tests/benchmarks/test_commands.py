"""`evosynth bench` and `evosynth cases`, and the trial behind them."""

import dataclasses
import json

import pytest
from typer.testing import CliRunner

from evosynth import benchmarks
from evosynth.api.settings import resolve_settings
from evosynth.benchmarks.problem import Listed
from evosynth.cli import app
from evosynth.core.errors import InputError
from evosynth.problem.readers import read_examples, read_test_examples
from evosynth.studies.trial import run_trial


def evosynth(*arguments):
    result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


def records(*arguments):
    return [json.loads(line) for line in evosynth("bench", *arguments, "--json").splitlines()]


@pytest.mark.parametrize("problem", benchmarks.select(["psb1", "psb2"]), ids=lambda problem: problem.name)
def test_written_cases_are_read_back_exactly(tmp_path, problem):
    wanted = problem.cases(3)
    for suffixes in (("csv", "jsonl"), ("json", "csv")):
        train_file, test_file = (tmp_path / f"cases.{suffix}" for suffix in suffixes)
        evosynth("cases", problem.name, "--train", train_file, "--test", test_file, "--seed", 3)
        train = read_examples(train_file)
        test = read_test_examples(test_file, train.signature)
        assert [list(map(repr, each.rows)) for each in (train, test)] == [list(map(repr, each.rows)) for each in wanted]


@pytest.mark.parametrize(
    ("test", "message"), [("a.csv", "the same file"), ("b.xls", "must end in"), ("no/b.csv", "no folder")]
)
def test_nothing_is_written_unless_both_files_can_be(tmp_path, test, message):
    with pytest.raises(InputError, match=message):
        evosynth("cases", "psb2/gcd", "--train", tmp_path / "a.csv", "--test", tmp_path / test)
    assert not list(tmp_path.iterdir())


def test_missing_data_is_refused_before_any_run(tmp_path):
    (tmp_path / "gcd-edge.csv").write_text("input1,input2,output1\n4,6,2\n")
    result = CliRunner().invoke(app, ["bench", "psb2/gcd", "psb2/luhn", "--data", str(tmp_path), "--generations", "1"])
    assert "found no luhn-edge" in str(result.exception)
    assert result.stdout == ""


def test_each_run_has_a_record_that_its_seed_repeats():
    runs = records("psb1/smallest", "psb2/bowling", "--runs", 2, "--seed", 5, "--generations", 60)
    assert [(run["problem"], run["seed"], run["solved"], run["generalised"]) for run in runs] == [
        ("psb1/smallest", 5, True, True),
        ("psb1/smallest", 6, True, True),
        ("psb2/bowling", 5, False, False),
        ("psb2/bowling", 6, False, False),
    ]
    assert list(runs[0]) == ["problem", "seed", "solved", "generalised", "seconds", "generations", "executions"]
    (again,) = records("psb1/smallest", "--seed", 6, "--generations", 60, "--threads", 1)
    assert again | {"seconds": 0} == runs[1] | {"seconds": 0}


def test_the_table_counts_outcomes():
    table = evosynth("bench", "psb1/number-io", "psb2/bowling", "--seed", 1, "--generations", 20).splitlines()
    assert table[1].split()[:3] == ["psb1/number-io", "1", "generalised"]
    assert table[-1] == "Runs: 2. Solved: 1. Generalised: 1."


def test_test_cases_judge_a_run_and_never_steer_it():
    settings, trials = resolve_settings({"generations": 50}), []
    for unseen in (1500, 5):
        groups = [Listed(20, 0, range(1200, 1220)), Listed(0, 1, [unseen])]
        problem = benchmarks.load("psb1/small-or-large")
        problem = dataclasses.replace(
            problem, reference=lambda n: str(n) if n > 9 else "small", edges=[], groups=groups
        )
        trials.append(run_trial(problem, settings, 1))
    assert [(trial.solved, trial.generalised) for trial in trials] == [(True, True), (True, False)]
    assert trials[0].result.source == trials[1].result.source


@pytest.mark.parametrize(("preset", "prints"), [("psb2", True), ("default", False)])
def test_only_a_published_preset_gets_the_hints(preset, prints):
    settings = resolve_settings({"preset": preset, "engine": "push", "generations": 100})
    trial = run_trial(benchmarks.load("psb1/number-io"), settings, 1)
    assert trial.generalised
    assert ("print_float" in trial.result.program.export("push")) == prints


def test_a_run_with_hints_is_held_to_the_published_precision():
    problem = benchmarks.load("psb2/dice-game")
    problem = dataclasses.replace(problem, reference=lambda n, m: n + 0.0002)
    trial = run_trial(problem, resolve_settings({"preset": "psb2", "generations": 20}), 1)
    assert trial.generalised
    assert trial.result.program(7, 3) == pytest.approx(7, abs=0.001)
    assert "Partial" not in trial.result.source

"""The commands with the Push engine, from examples to an export."""

import json
import random

import pytest
from typer.testing import CliRunner

from evosynth import benchmarks, push
from evosynth.api import settings
from evosynth.api.solve import solve
from evosynth.cli import app

QUICK = ("--seed", "1", "--threads", "1", "--set", "population=300")


def evosynth(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


def table(folder, function):
    source = random.Random(1)
    pairs = [(source.randint(-50, 50), source.randint(-50, 50)) for _ in range(12)]
    (folder / "rows.csv").write_text("a,b,output\n" + "".join(f"{a},{b},{function(a, b)}\n" for a, b in pairs))
    return folder / "rows.csv"


@pytest.mark.parametrize("choice", [("--engine", "push"), ("--preset", "psb2"), ("--preset", "helmuth2016")])
def test_solve_then_run_and_export(tmp_path, choice):
    rows, saved = table(tmp_path, lambda a, b: a + b), tmp_path / "run" / "program.json"
    solved = evosynth("solve", rows, *choice, *QUICK, "--generations", 100, "--run-dir", saved.parent)
    assert solved.exit_code == 0
    assert "exec_stack" not in solved.stdout
    assert evosynth("export", saved, "--to", "python").stdout == solved.stdout
    assert evosynth("run", saved, rows).stdout == rows.read_text()
    assert push.run(evosynth("export", saved, "--to", "push").stdout, [2, 3]).stacks["integer"][0] == 5
    exec(evosynth("export", saved, "--to", "faithful").stdout, faithful := {})
    assert faithful["STEP_LIMIT"] == 2000
    assert faithful["solution"](2, 3) == 5


def test_the_faithful_form_can_be_asked_for(tmp_path):
    options = ("--engine", "push", "--generations", 100, "--set", "readable=false")
    solved = evosynth("solve", table(tmp_path, max), *QUICK, *options)
    assert solved.exit_code == 0
    assert "exec_stack" in solved.stdout


def test_a_partial_result_has_the_faithful_form(tmp_path):
    rows = table(tmp_path, lambda a, b: a**3 * 17 - b * 391)
    partial = evosynth("solve", rows, "--engine", "push", *QUICK, "--generations", 1)
    assert partial.exit_code == 1
    assert partial.stdout.startswith("# Partial")
    assert "exec_stack" in partial.stdout


@pytest.mark.parametrize("preset", ["psb2", "helmuth2016"])
def test_bench_with_a_published_preset(preset):
    record = json.loads(evosynth("bench", "psb1/number-io", "--preset", preset, *QUICK, "--json").stdout)
    assert record["generalised"]


def test_bench_says_when_the_clock_came_before_the_published_generations(monkeypatch):
    monkeypatch.setattr(settings, "DEFAULT_SECONDS", 1e-9)
    assert "--generations 300" in evosynth("bench", "psb2/gcd", "--preset", "psb2", *QUICK).stderr


@pytest.mark.parametrize("name", ["psb1/word-stats", "psb2/coin-sums", "psb2/cut-vector", "psb2/mastermind"])
def test_files_slots_and_reversed_inputs_are_exported(name):
    problem = benchmarks.load(name)
    given = {"preset": "psb2", "population": 20, "generations": 1, "seed": 1, "threads": 1, "simplify": False}
    result = solve(problem.examples(problem.edges[:5]), settings.resolve_settings(given), hints=problem.hints)
    assert "run_push" in result.source

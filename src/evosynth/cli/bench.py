"""`evosynth bench` and `evosynth cases`: the published benchmark problems."""

import itertools
import json
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from evosynth.cli import options
from evosynth.cli.progress import shown_progress
from evosynth.core.errors import InputError
from evosynth.core.files import check_writable, write_atomically

if TYPE_CHECKING:
    from evosynth.problem.examples import Examples
    from evosynth.studies.trial import Trial

_Data = Annotated[
    Path | None, Option(metavar="DIR", exists=True, file_okay=False, help="Take cases from the published files here.")
]
_ROW = "{:<32} {:>10}  {:<11} {:>8} {:>12} {:>15}"


def bench(
    names: Annotated[list[str], Argument(metavar="NAME...", help="A suite (psb1, psb2) or a problem (psb2/gcd).")],
    runs: Annotated[int, Option(metavar="N", min=1, help="Runs of each problem, with consecutive seeds.")] = 1,
    data: _Data = None,
    time_limit: options.TimeLimit = None,
    generations: options.Generations = None,
    executions: options.Executions = None,
    seed: options.Seed = None,
    threads: options.Threads = None,
    engine: options.Engine = None,
    preset: options.Preset = None,
    config: options.Config = None,
    assignments: options.Assignments = None,
    link: options.Links = None,
    as_json: options.Json = False,
) -> None:
    """Run benchmark problems, and check each solution on unseen cases. The budget is for each run."""
    from evosynth import benchmarks
    from evosynth.studies.trial import run_trial

    problems = benchmarks.select(names)
    budgets = {"time_limit": time_limit, "generations": generations, "executions": executions}
    settings = options.search_settings(
        config, assignments, **budgets, seed=seed, threads=threads, engine=engine, preset=preset, link=link or None
    )
    first = settings.seeded().seed or 0
    if data:
        for problem in problems:  # a missing file should not come to light hours into the runs
            benchmarks.find_files(problem, data)
    if not as_json:
        print(_ROW.format("problem", "seed", "outcome", "seconds", "generations", "executions"), flush=True)
    solved = generalised = 0
    for problem, run in itertools.product(problems, range(runs)):
        with shown_progress() as watch:
            trial = run_trial(problem, settings, first + run, data, watch)
        if trial.result.interrupted:
            raise Exit(130)
        solved, generalised = solved + trial.solved, generalised + trial.generalised
        print(json.dumps(trial.record()) if as_json else _row(trial), flush=True)
        published = None if settings.generations else trial.result.settings.generations
        if published and not trial.solved and trial.result.generations < published:
            advice = f"Give --generations {published} to run as long as the paper did."
            print(f"The time limit ended that run before the published generation limit. {advice}", file=sys.stderr)
    if not as_json:
        print(f"Runs: {len(problems) * runs}. Solved: {solved}. Generalised: {generalised}.")


def _row(trial: "Trial") -> str:
    result = trial.result
    outcome = "generalised" if trial.generalised else "overfitted" if trial.solved else "not solved"
    effort = f"{result.seconds:.1f}", f"{result.generations:,}", f"{result.executions:,}"
    return _ROW.format(trial.problem, result.seed, outcome, *effort)


def cases(
    name: Annotated[str, Argument(help="A problem, such as psb2/gcd.")],
    train: Annotated[Path, Option(metavar="FILE", help="Where to write the training cases.")],
    test: Annotated[Path, Option(metavar="FILE", help="Where to write the test cases.")],
    seed: Annotated[int, Option(metavar="N", min=0, help="`bench` uses the same cases with the same seed.")] = 1,
    data: _Data = None,
) -> None:
    """Write a benchmark problem's cases as CSV, JSON or JSON Lines, for `solve` or for another tool."""
    from evosynth import benchmarks

    problem = benchmarks.load(name)
    if train.resolve() == test.resolve():
        raise InputError("--train and --test name the same file")
    for path in (train, test):
        if path.suffix.lower() not in (".csv", ".json", ".jsonl"):
            raise InputError(f"cannot write {path}: its name must end in .csv, .json or .jsonl")
        check_writable(path, benchmarks.find_files(problem, data) if data else ())
    for path, examples in zip((train, test), benchmarks.cases_of(problem, seed, data), strict=True):
        write_atomically(path, _spelt(examples, path.suffix.lower()))


def _spelt(examples: "Examples", suffix: str) -> str:
    """The columns have their published names."""
    from evosynth.problem.writers import format_rows

    sides = {"input": examples.signature.inputs, "output": examples.signature.outputs}
    names = [f"{side}{number + 1}" for side, columns in sides.items() for number in range(len(columns))]
    text = format_rows(
        names, [inputs + outputs for inputs, outputs in examples.rows], "csv" if suffix == ".csv" else "jsonl"
    )
    return "[\n" + ",\n".join(text.split("\n")[:-1]) + "\n]\n" if suffix == ".json" else text

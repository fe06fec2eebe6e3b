"""The experiment of Helmuth, Spector and Pantridge (2020). The problems, operators and selection are our choice."""

from evosynth.api.settings import resolve_settings
from evosynth.benchmarks import Problem
from evosynth.studies.definition import Study, study_from
from evosynth.studies.papers.choices import Choices

RUNS = 100
PROBLEMS = ("psb1/median", "psb1/string-lengths-backwards", "psb1/compare-string-lengths", "psb1/last-index-of-zero")
"""They span the published success rates of lexicase, among problems of at most 600 steps an execution."""
FULL, PLAIN = "full", "icdgp"
TIMED = {f"every_{every}": every for every in (25, 50, 100)}

_TREATMENTS = {
    FULL: {"cases": "all"},
    **{name: {"cases": {"name": "icdgp", "every": every}} for name, every in {PLAIN: 0, **TIMED}.items()},
}
_OPTIONAL = {"downsampled": {"cases": "downsampled"}}
_SETTINGS = {"preset": "icdgp", "metrics": ["active_cases", "errors"]}


def design(choices: Choices) -> Study:
    choices.refuse("parts", "harvest_runs", study="the counterexamples study")
    choices.check_treatments(_OPTIONAL)
    population = resolve_settings(_SETTINGS, choices.settings).population
    tables = {
        "title": "Counterexample-driven GP without formal specifications",
        "problems": [
            {"source": problem.name, "settings": {"executions": _standard_budget(problem, population)}}
            for problem in choices.benchmarks(PROBLEMS)
        ],
        "runs": RUNS,
        "settings": _SETTINGS,
        "treatments": _TREATMENTS | {name: _OPTIONAL[name] for name in choices.treatments},
    }
    return choices.applied(study_from(tables))


def _standard_budget(problem: Problem, population: int) -> int:
    """The executions of the published number of generations on the full training set."""
    assert problem.hints
    return population * problem.hints.generations * (len(problem.edges) + sum(group.train for group in problem.groups))

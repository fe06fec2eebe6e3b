"""Finds problems by name. A problem is any `Problem` that one of the modules below declares."""

from collections.abc import Iterable

from evosynth.benchmarks import regression
from evosynth.benchmarks.problem import Problem
from evosynth.benchmarks.psb1 import lists as psb1_lists
from evosynth.benchmarks.psb1 import numbers as psb1_numbers
from evosynth.benchmarks.psb1 import text as psb1_text
from evosynth.benchmarks.psb2 import lists as psb2_lists
from evosynth.benchmarks.psb2 import numbers as psb2_numbers
from evosynth.benchmarks.psb2 import text as psb2_text
from evosynth.core.errors import unknown_name

_MODULES = (psb1_lists, psb1_numbers, psb1_text, psb2_lists, psb2_numbers, psb2_text, regression)

PROBLEMS = {value.name: value for module in _MODULES for value in vars(module).values() if isinstance(value, Problem)}


def load(name: str) -> Problem:
    """The problem with a name such as "psb2/gcd"."""
    if name not in PROBLEMS:
        raise unknown_name("problem", name, PROBLEMS)
    return PROBLEMS[name]


def select(names: Iterable[str]) -> list[Problem]:
    """The problems named, each once. A suite's name, such as "psb2", stands for all of its problems."""
    chosen: dict[str, Problem] = {}
    for name in names:
        found = {key: problem for key, problem in sorted(PROBLEMS.items()) if name in (key, problem.suite)}
        if not found:
            raise unknown_name("problem or suite", name, {*PROBLEMS, *(each.suite for each in PROBLEMS.values())})
        chosen |= found
    return list(chosen.values())

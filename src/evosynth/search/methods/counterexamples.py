"""Informal counterexample-driven genetic programming (Helmuth, Spector and Pantridge, 2020)."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
from annotated_types import Ge, Gt, Le
from numpy.typing import NDArray

from evosynth.core.errors import InputError
from evosynth.core.keys import Key
from evosynth.core.population import Errors, Genomes, Indices
from evosynth.search.cases import Scorer
from evosynth.search.judge import Judge
from evosynth.search.methods.checks import Checker


@dataclass(frozen=True, slots=True)
class InformalCDGP:
    """Every program that passes the active cases is checked on all, and adds a random case that it fails."""

    initial: Annotated[int, Ge(1)] = 10
    """How many random cases are active at first."""
    every: Annotated[int, Ge(0)] = 0
    """After this many generations with no addition, add the inactive case that the fewest programs pass. 0 is never."""
    threshold: Annotated[float, Gt(0), Le(1)] = 1.0
    """The share of the active cases that a program must pass to be checked."""
    cap: Annotated[int, Ge(0)] = 0
    """The most active cases; those that the most programs pass make way. 0 is no limit."""

    def __post_init__(self) -> None:
        if 0 < self.cap < self.initial:
            raise InputError(f"cap is {self.cap}, but initial makes {self.initial} cases active at first")

    def start(self, judge: Judge) -> Scorer:
        return _ActiveSet(self, judge).score


class _ActiveSet:
    def __init__(self, options: InformalCDGP, judge: Judge) -> None:
        self._options, self._judge, self._checker = options, judge, Checker(judge)

    def score(self, genomes: Genomes, key: Key) -> tuple[Indices, Errors]:
        options, judge, random = self._options, self._judge, key.generator()
        memory = judge.memory
        active = memory.cases.get("active", judge.all_cases[:0])
        cases = active if len(active) else random.permutation(judge.all_cases)[: options.initial]
        errors = judge.errors(genomes, cases)
        inactive = np.delete(judge.all_cases, cases)
        active = memory.cases["active"] = cases
        if not len(inactive):
            judge.record(genomes, errors)
            return cases, errors
        failed = judge.failed(errors, len(cases))
        failures = failed.sum(axis=1)
        candidates = np.flatnonzero((len(cases) - failures) / len(cases) >= options.threshold)
        wrong = self._checker.check(genomes, errors, failures, candidates)[:, inactive]
        added = inactive[np.unique(_one_of_each_row(wrong, random))]
        quiet = memory.numbers["quiet generations"] = memory.numbers.get("quiet generations", 0) + 1
        if not len(added) and 0 < options.every <= quiet:
            unseen = judge.errors(genomes, inactive)
            judge.record(genomes, np.hstack([errors, unseen]))
            added = inactive[_hardest_first(judge.failed(unseen, len(inactive)), random)[:1]]
        if len(added):
            memory.numbers["quiet generations"] = 0
            if 0 < options.cap < len(cases) + len(added):
                added = random.permutation(added)[: options.cap]
                active = cases[np.sort(_hardest_first(failed, random)[: options.cap - len(added)])]
            memory.cases["active"] = np.concatenate([active, added])
        return cases, errors


def _one_of_each_row(marked: NDArray[np.bool_], random: np.random.Generator) -> Indices:
    """A random marked column from each row that has any."""
    counts = marked.sum(axis=1)
    counts = counts[counts > 0]
    return np.flatnonzero(marked)[counts.cumsum() - counts + random.integers(counts)] % marked.shape[1]


def _hardest_first(failed: NDArray[np.bool_], random: np.random.Generator) -> Indices:
    """Columns by how many programs fail them, with ties at random."""
    return np.lexsort((random.random(failed.shape[1]), -failed.sum(axis=0)))

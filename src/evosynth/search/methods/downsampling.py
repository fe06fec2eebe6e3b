"""A new sample of the cases in each generation: random, or informed by how the population does on them."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated

import numpy as np
from annotated_types import Ge, Gt, Le
from numpy.typing import NDArray

from evosynth.core.keys import Key
from evosynth.core.population import Errors, Genomes, Indices
from evosynth.search.cases import Scorer
from evosynth.search.judge import Judge
from evosynth.search.methods.checks import Checker

CHECKS = 10


@dataclass(frozen=True, slots=True)
class DownSampled:
    """A random sample (Hernandez, Lalejini, Dolson and Ofria, 2019)."""

    rate: Annotated[float, Gt(0), Le(1)] = 0.1
    """The share of the cases in a sample."""
    checks: Annotated[int, Ge(1)] = CHECKS
    """Of the programs that pass the whole sample, this many at random are checked on all."""

    def start(self, judge: Judge) -> Scorer:
        size = _share(self.rate, len(judge.all_cases))
        return sampling(judge, lambda _, random: random.choice(judge.all_cases, size, replace=False), self.checks)


@dataclass(frozen=True, slots=True)
class InformedDownSampled(DownSampled):
    """A sample of cases that different programs pass (Boldi and others, 2024)."""

    parent_rate: Annotated[float, Gt(0), Le(1)] = 0.01
    """The share of the population that is run on all cases, to tell them apart."""
    every: Annotated[int, Ge(1)] = 100
    """Generations from one such survey to the next."""

    def start(self, judge: Judge) -> Scorer:
        size, memory = _share(self.rate, len(judge.all_cases)), judge.memory
        failed = np.zeros((0, len(judge.all_cases)), bool)
        if "surveyed" in memory.genomes:
            failed = judge.recall(memory.genomes["surveyed"], judge.all_cases)

        def sample(genomes: Genomes, random: np.random.Generator) -> Indices:
            nonlocal failed
            number = memory.numbers.get("samples", 0)
            memory.numbers["samples"] = number + 1
            if number % self.every == 0:
                surveyed = random.choice(len(genomes), _share(self.parent_rate, len(genomes)), replace=False)
                memory.genomes["surveyed"] = genomes[surveyed]
                failed = judge.check(memory.genomes["surveyed"])
            return farthest_first(failed, size, random)

        return sampling(judge, sample, self.checks)


def sampling(judge: Judge, sample: Callable[[Genomes, np.random.Generator], Indices], checks: int) -> Scorer:
    checker = Checker(judge)

    def score(genomes: Genomes, key: Key) -> tuple[Indices, Errors]:
        random = key.generator()
        cases = sample(genomes, random)
        errors = judge.errors(genomes, cases)
        failures = judge.failed(errors, len(cases)).sum(axis=1)
        checker.check(genomes, errors, failures, random.permutation(np.flatnonzero(failures == 0))[:checks])
        return cases, errors

    return score


def farthest_first(failed: NDArray[np.bool_], size: int, random: np.random.Generator) -> Indices:
    """Columns, each as far from the nearest earlier one as any is. The distance is how many rows tell two apart."""
    packed = np.packbits(failed, axis=0)
    nearest, chosen = np.full(failed.shape[1], len(failed) + 1), np.empty(size, np.int64)
    for place in range(size):
        farthest = np.flatnonzero(nearest == (distance := nearest.max()))
        if distance == 0:  # only copies of chosen cases are left
            chosen[place:] = random.choice(farthest, size - place, replace=False)
            break
        case = chosen[place] = farthest[random.integers(len(farthest))]
        np.minimum(nearest, np.bitwise_count(packed ^ packed[:, case, None]).sum(axis=0, dtype=np.int64), out=nearest)
        nearest[case] = -1
    return chosen


def _share(rate: float, total: int) -> int:
    return max(1, round(rate * total))

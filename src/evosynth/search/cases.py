"""Schedules: which cases each generation is scored on, and which programs are then checked on all."""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, Protocol, TypeAlias

import numpy as np
from annotated_types import Ge

from evosynth.core.keys import Key
from evosynth.core.population import Errors, Genomes, Indices
from evosynth.search.judge import Judge

Scorer: TypeAlias = Callable[[Genomes, Key], tuple[Indices, Errors]]
"""Scores one population after another, and gives the cases that it used."""

_CHECK_SHARE = 0.05
"""The share of executions spent on checking leaders that still fail an active case."""


class Schedule(Protocol):
    def start(self, judge: Judge) -> Scorer:
        """Begin an attempt. The scorer has the judge check at least one program of the first population.

        What it remembers belongs in `judge.memory`, where a checkpoint finds it.
        """


@dataclass(frozen=True, slots=True)
class AllCases:
    """Every case, every generation."""

    def start(self, judge: Judge) -> Scorer:
        def score(genomes: Genomes, key: Key) -> tuple[Indices, Errors]:
            errors = judge.errors(genomes, judge.all_cases)
            judge.record(genomes, errors)
            return judge.all_cases, errors

        return score


@dataclass(frozen=True, slots=True)
class Sampled:
    """A fresh random sample each generation, joined by the latest cases that a leading program was found to fail."""

    size: Annotated[int, Ge(1)] = 12
    counterexamples: Annotated[int, Ge(0)] = 4
    """How many are kept, beside the sample."""
    checks: Annotated[int, Ge(1)] = 4
    """Of the programs that pass every active case, this many of the shortest are checked on all."""

    def start(self, judge: Judge) -> Scorer:
        case_count = len(judge.all_cases)
        if case_count <= self.size + self.counterexamples:
            return AllCases().start(judge)
        memory = judge.memory
        latest = deque(memory.cases.get("counterexamples", judge.all_cases[:0]).tolist(), self.counterexamples)

        def score(genomes: Genomes, key: Key) -> tuple[Indices, Errors]:
            random = key.generator()
            drawn = random.choice(case_count, self.size + self.counterexamples, replace=False).tolist()
            cases = np.array(list(dict.fromkeys([*latest, *drawn]))[: len(drawn)])
            errors = judge.errors(genomes, cases)
            failures = np.count_nonzero(judge.failed(errors, len(cases)), axis=1)
            fewest = failures.min()
            if fewest == 0 or judge.executions >= memory.numbers.get("next check", 0):
                leaders = np.flatnonzero(failures == fewest)
                ranked = leaders[np.lexsort((genomes.lengths[leaders], errors[leaders].sum(axis=1)))]
                for failed in judge.check(genomes[ranked[: self.checks if fewest == 0 else 1]]):
                    wrong = np.flatnonzero(failed)
                    if len(wrong):
                        latest.append(int(wrong[random.integers(len(wrong))]))
                memory.cases["counterexamples"] = np.array(latest, np.int64)
                memory.numbers["next check"] = judge.executions + case_count / _CHECK_SHARE
            return cases, errors

        return score

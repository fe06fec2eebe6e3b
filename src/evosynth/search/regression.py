"""Searching with a machine that fits numbers, where the least error matters more than the most exact hits."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from evosynth.core.keys import Key
from evosynth.core.population import Errors, Genomes, Indices, Machine, Regressor, Verdict
from evosynth.core.workers import Workers
from evosynth.search.cases import Scorer
from evosynth.search.generation import Champion
from evosynth.search.judge import Judge


class Fit(Champion):
    def __lt__(self, other: Champion) -> bool:
        return _order(self) < _order(other)


def _order(champion: Champion) -> tuple[tuple[bool, float], int]:
    return Verdict(champion.failures, champion.total_error, champion.size).rank, champion.size


class FitJudge(Judge):
    """Asks the regressor's verdict on each program that is checked, and on each that lowers the total error."""

    def __init__(self, machine: Machine, regressor: Regressor, workers: Workers, tolerance: float) -> None:
        super().__init__(machine, workers, tolerance)
        self._regressor = regressor

    def total_errors(self, genomes: Genomes) -> Errors:
        totals = self._regressor.total_errors(genomes, self.workers)
        self.executions += len(genomes) * len(self.all_cases)
        self._consider(genomes, totals[:, 0])
        return totals

    def check(self, genomes: Genomes) -> NDArray[np.bool_]:
        self.memory.numbers.pop("lowest total", None)
        return super().check(genomes)

    def record(self, genomes: Genomes, errors: Errors) -> NDArray[np.bool_]:
        self._consider(genomes, errors.sum(axis=1))
        return self.failed(errors, len(self.all_cases))

    def _consider(self, genomes: Genomes, totals: Errors) -> None:
        best = int(totals.argmin())
        if totals[best] < self.memory.numbers.get("lowest total", math.inf):
            self.memory.numbers["lowest total"], genome = float(totals[best]), genomes[[best]]
            rival = Fit(*self._regressor.verdict(genome), genome)
            self.champion = min(getattr(self, "champion", rival), rival)


@dataclass(frozen=True, slots=True)
class Totals:
    """Every case, every generation, with one error for each program: all that a tournament reads."""

    def start(self, judge: Judge) -> Scorer:
        assert isinstance(judge, FitJudge)

        def score(genomes: Genomes, key: Key) -> tuple[Indices, Errors]:
            return judge.all_cases, judge.total_errors(genomes)

        return score

"""The error diversity of the continuations, and the measures that the paper's claims are about."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from evosynth.studies.papers.diversity import Population
from evosynth.studies.results import Results

Sample = NDArray[Any]
"""A value for each run."""


@dataclass(frozen=True, slots=True)
class Trajectories:
    """Those of one population."""

    population: Population
    lines: dict[str, NDArray[np.float64]]
    """For each treatment, runs by generations. A run that has found a solution is NaN from then on."""

    @property
    def end(self) -> int:
        """The last generation that at least half of each selection's runs reach."""
        reached = (np.isfinite(self.lines[name]).mean(axis=0) >= 0.5 for name in ("lexicase", "tournament"))
        return min(int(each.sum()) for each in reached) - 1

    def at(self, treatment: str, generation: int | None = None) -> Sample:
        """By default, at the end."""
        place = self.end if generation is None else generation
        values = self.lines[treatment][:, place : place + 1]
        return values[np.isfinite(values)]

    def change(self, treatment: str, generation: int | None = None) -> Sample:
        """Every run starts from the same diversity."""
        return self.at(treatment, generation) - self.lines[treatment][0, 0]

    def falls(self, treatment: str) -> Sample:
        """Each run's greatest loss in one generation."""
        return np.nan_to_num(-np.diff(self.lines[treatment])).max(axis=1, initial=0)


Measure = Callable[[Trajectories], Sample]


def pooled(measure: Measure, group: Sequence[Trajectories]) -> Sample:
    return np.concatenate([measure(each) for each in group]) if group else np.empty(0)


def trajectories_of(results: Results) -> list[Trajectories]:
    """Of each population that has runs of both selections."""
    found = []
    for population in filter(None, map(Population.named, results.manifest.problems)):
        cells = results.generations.filter(problem=population.name).partition_by("treatment", as_dict=True)
        lines = {treatment: _lines(rows) for (treatment,), rows in cells.items()}
        if {"lexicase", "tournament"} <= lines.keys():
            found.append(Trajectories(population, lines))
    return found


def _lines(rows: pl.DataFrame) -> NDArray[np.float64]:
    table = rows.pivot("generation", index="run", values="error_diversity")
    return table.drop("run").cast(pl.Float64).to_numpy()

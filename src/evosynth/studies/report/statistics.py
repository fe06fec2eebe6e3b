"""Success rates with their intervals, and tests between treatments."""

import functools
import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy import stats

from evosynth.studies.results import Results

LEVEL = 0.05


class Estimate(NamedTuple):
    """With its 95% interval, which is unbounded where the sample is too small to give one."""

    value: float
    low: float = -math.inf
    high: float = math.inf


def share(count: int, total: int) -> Estimate:
    """Wilson's interval."""
    low, high = stats.binomtest(count, total).proportion_ci(1 - LEVEL, method="wilson")
    return Estimate(count / total, float(low), float(high))


def share_difference(first: Estimate, second: Estimate) -> Estimate:
    """Newcombe's interval, from the two of Wilson's."""
    value = first.value - second.value
    below = math.hypot(first.value - first.low, second.high - second.value)
    above = math.hypot(first.high - first.value, second.value - second.low)
    return Estimate(value, value - below, value + above)


def median(values: NDArray[Any]) -> Estimate:
    """The interval lies between order statistics, so it presumes no distribution. It needs six values."""
    return _middle(values, int(stats.binom.ppf(LEVEL / 2, len(values), 0.5)))


def shift(first: NDArray[Any], second: NDArray[Any]) -> Estimate:
    """Hodges and Lehmann's median of all differences, with the interval of the Mann-Whitney test."""
    pairs, runs = len(first) * len(second), len(first) + len(second)
    rank = pairs / 2 + 0.5 + stats.norm.ppf(LEVEL / 2) * math.sqrt(pairs * (runs + 1) / 12)
    return _middle(np.subtract.outer(first, second).ravel(), math.floor(rank))


def _middle(values: NDArray[Any], rank: int) -> Estimate:
    """The median, between the values of this rank from either end."""
    ordered = np.sort(values)
    ends = (float(ordered[rank - 1]), float(ordered[-rank])) if rank >= 1 else ()
    return Estimate(float(np.median(ordered)), *ends)


@dataclass(frozen=True)
class Tally:
    """The runs of one cell. It has at least one."""

    problem: str
    treatment: str
    runs: pl.DataFrame

    @functools.cached_property
    def successes(self) -> int:
        return int(self.runs["success"].sum())

    @property
    def rate(self) -> float:
        return self.successes / len(self.runs)

    @functools.cached_property
    def interval(self) -> tuple[float, float]:
        return share(self.successes, len(self.runs))[1:]

    def efforts(self, column: str) -> NDArray[np.float64]:
        """What each run spent to succeed, sorted. A run that did not succeed counts as infinite."""
        return np.sort(np.where(self.runs["success"].to_numpy(), self.runs[column].to_numpy(), np.inf))

    def median_effort(self, column: str) -> float | None:
        """Of the successes."""
        return float(np.median(self.efforts(column)[: self.successes])) if self.successes else None


@dataclass(frozen=True, slots=True)
class Test:
    p: float
    corrected: float
    leader: str | None
    """The better treatment, if the corrected p is below `LEVEL`."""


@dataclass(frozen=True, slots=True)
class Comparison:
    first: Tally
    second: Tally
    success: Test
    effort: Test


def tallies_of(results: Results) -> list[Tally]:
    cells = results.runs.partition_by("problem", "treatment", maintain_order=True)
    return [Tally(runs["problem"][0], runs["treatment"][0], runs) for runs in cells]


def compare(tallies: Sequence[Tally]) -> list[Comparison]:
    """Every pair of treatments on every problem. Each kind of test is corrected over the whole study."""
    problems = itertools.groupby(tallies, lambda tally: tally.problem)
    pairs = [pair for _, cells in problems for pair in itertools.combinations(cells, 2)]
    kinds = []
    for test in (_fisher, _mann_whitney):
        outcomes = [test(*pair) for pair in pairs]
        corrected = holm([p for p, _ in outcomes])
        kinds.append(
            [Test(p, q, ahead if q < LEVEL else None) for (p, ahead), q in zip(outcomes, corrected, strict=True)]
        )
    return [Comparison(*pair, *tests) for pair, tests in zip(pairs, zip(kinds[0], kinds[1], strict=True), strict=True)]


def holm(p_values: Sequence[float]) -> list[float]:
    order = np.argsort(p_values)
    corrected = np.empty(len(order))
    corrected[order] = np.maximum.accumulate(np.array(p_values)[order] * np.arange(len(order), 0, -1))
    return np.minimum(corrected, 1).tolist()


def _fisher(first: Tally, second: Tally) -> tuple[float, str]:
    counts = [[tally.successes, len(tally.runs) - tally.successes] for tally in (first, second)]
    return float(stats.fisher_exact(counts).pvalue), (first if first.rate > second.rate else second).treatment


def _mann_whitney(first: Tally, second: Tally) -> tuple[float, str]:
    """On executions until success. The runs that never succeeded tie for last."""
    ranks = stats.rankdata(np.concatenate([first.efforts("executions"), second.efforts("executions")]))
    if ranks.min() == ranks.max():
        return 1.0, first.treatment
    outcome = stats.mannwhitneyu(ranks[: len(first.runs)], ranks[len(first.runs) :])
    ahead = first if outcome.statistic < len(first.runs) * len(second.runs) / 2 else second
    return float(outcome.pvalue), ahead.treatment

"""Numbers that describe a generation. A metric gives one number, or several by name. `parents` alone gives lists."""

from collections.abc import Callable, Mapping
from typing import Any, TypeAlias

import numpy as np

from evosynth.core.population import Errors
from evosynth.search.generation import Generation
from evosynth.search.lexicase import group_rows

Row: TypeAlias = dict[str, float]
Metric: TypeAlias = Callable[[Generation], Any]

_HYPERSELECTION_PERCENTS = (1, 5, 10)


def error_diversity(generation: Generation) -> float:
    """The share of distinct error vectors (Helmuth, McPhee and Spector, 2016)."""
    return _distinct_share(generation.errors)


def behavioural_diversity(generation: Generation) -> float:
    """The share of distinct vectors of outputs."""
    return _distinct_share(generation.behaviours)


def _distinct_share(rows: Errors) -> float:
    return (len(group_rows(rows)[1]) - 1) / len(rows)


def hyperselection(generation: Generation) -> Row:
    """How many programs won at least 1%, 5% and 10% of the selections that bred this generation."""
    wins = np.bincount(generation.parents.ravel() + 1)[1:]
    selections = max(1, int(wins.sum()))
    return {
        f"hyperselection_{percent}": int(np.count_nonzero(100 * wins >= percent * selections))
        for percent in _HYPERSELECTION_PERCENTS
    }


def errors(generation: Generation) -> Row:
    """Total errors on the active cases, and the cases of the whole set that the champion fails."""
    totals = np.sort(generation.errors.sum(axis=1))
    return {
        "best_error": float(totals[0]),
        "median_error": float(totals[len(totals) // 2] + totals[(len(totals) - 1) // 2]) / 2,
        "champion_failures": generation.champion.failures,
    }


def sizes(generation: Generation) -> Row:
    """Lengths of genomes, in genes."""
    lengths = generation.lengths
    return {"mean_size": int(lengths.sum()) / len(lengths), "max_size": int(lengths.max())}


def active_cases(generation: Generation) -> float:
    return len(generation.cases)


def parents(generation: Generation) -> list[list[int]]:
    """For each program, its parents' places in the generation before."""
    return generation.parents.tolist()


USUAL_METRICS: dict[str, Metric] = {
    "error_diversity": error_diversity,
    "hyperselection": hyperselection,
    "errors": errors,
    "sizes": sizes,
    "active_cases": active_cases,
}
METRICS: dict[str, Metric] = {**USUAL_METRICS, "behavioural_diversity": behavioural_diversity, "parents": parents}


def needs_behaviours(method: object) -> bool:
    return method is behavioural_diversity or getattr(method, "needs_behaviours", False)


def measure(metrics: Mapping[str, Metric], generation: Generation) -> Row:
    row: Row = {}
    for name, metric in metrics.items():
        value = metric(generation)
        row.update(value if isinstance(value, Mapping) else {name: value})
    return row

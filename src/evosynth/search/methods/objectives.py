"""Discovery of objectives by clustering (after Krawiec and Liskowski, 2015)."""

import math
from dataclasses import dataclass
from typing import Annotated, Literal

import numpy as np
from annotated_types import Ge
from numpy.typing import NDArray

from evosynth.core.intrinsics import advance, data
from evosynth.core.kernel import kernel
from evosynth.core.keys import Key
from evosynth.core.population import Errors, Indices
from evosynth.core.workers import Workers
from evosynth.search.generation import Generation
from evosynth.search.selection import tournament

_ROUNDS = 10
_EXACT_IN_SINGLE_PRECISION = 2**24


@dataclass(frozen=True, slots=True)
class ClusteredObjectives:
    """Cases that the same programs pass form a cluster. The share of a cluster that is passed is one objective."""

    clusters: Annotated[int, Ge(1)] = 4
    """The most that there may be."""
    combine: Literal["pareto", "product"] = "pareto"
    """Tournaments compare by front and then by crowding distance, as NSGA-II does, or by the objectives' product."""
    size: Annotated[int, Ge(1)] = 7

    def __call__(self, generation: Generation, count: int, key: Key, workers: Workers) -> Indices:
        passes = np.ascontiguousarray(generation.passed.T)
        clusters = x_means(passes, self.clusters, key.child("clusters").generator())
        shares = np.stack([passes[cluster].sum(axis=0, dtype=np.int32) / len(cluster) for cluster in clusters], axis=1)
        costs = -shares.prod(axis=1) if self.combine == "product" else crowded_order(shares)
        return tournament(costs, self.size, count, key)


def x_means(points: NDArray[np.bool_], most: int, random: np.random.Generator) -> list[Indices]:
    """Split clusters of rows in two, while that improves the Bayesian information criterion (Pelleg and Moore)."""
    settled: list[Indices] = []
    pending = [np.arange(len(points))]
    while pending and len(settled) + len(pending) < most:
        cluster = pending.pop(0)
        second = _halves(points[cluster], random)
        if second is None:
            settled.append(cluster)
        else:
            pending += [cluster[~second], cluster[second]]
    return settled + pending


def _halves(rows: NDArray[np.bool_], random: np.random.Generator) -> NDArray[np.bool_] | None:
    """Which rows 2-means puts in its second cluster, unless one cluster describes them better."""
    distances = np.count_nonzero(rows != rows[(first := int(random.integers(len(rows))))], axis=1)
    if len(rows) < 3 or not distances.any():
        return None
    # Every product below is of whole numbers, and exact, so the order in which a library adds them does not matter.
    points: NDArray[np.floating] = rows.astype(np.float32 if rows.size < _EXACT_IN_SINGLE_PRECISION else np.float64)
    sums, sizes = points[[first, int(random.choice(len(rows), p=distances / distances.sum()))]], np.ones(2)
    second = np.zeros(len(rows), bool)
    for _ in range(_ROUNDS):
        costs = np.square(sums, dtype=float).sum(axis=1) / sizes**2 - 2 * (sums @ points.T).T / sizes
        nearer = costs[:, 1] < costs[:, 0]
        if nearer.all() or not nearer.any() or np.array_equal(nearer, second):
            break
        second = nearer
        members = np.stack([~second, second])
        sums, sizes = members.astype(points.dtype) @ points, members.sum(axis=1)
    whole = _criterion(sums.sum(axis=0, keepdims=True), sizes.sum(keepdims=True))
    return second if second.any() and _criterion(sums, sizes) > whole else None


def _criterion(sums: NDArray[np.floating], sizes: NDArray[np.number]) -> float:
    """Of clusters of points of zeros and ones, taken as round Gaussians of one variance. More is better."""
    (clusters, dimensions), count = sums.shape, float(sizes.sum())
    scatter = float((sums * (1 - sums / sizes[:, None])).sum(dtype=float))
    if scatter <= 0:
        return math.inf
    variance = scatter / (dimensions * (count - clusters))
    fit = float(sizes @ np.log(sizes / count)) - dimensions * (count * math.log(variance) + count - clusters) / 2
    return fit - clusters * (dimensions + 1) * math.log(count) / 2


def crowded_order(objectives: Errors) -> Errors:
    """Less is better: a row's Pareto front, and then its crowding distance there. Equal rows count as one."""
    points, owners = np.unique(-objectives, axis=0, return_inverse=True)
    fronts, crowding = np.empty(len(points), np.int64), np.zeros(len(points))
    _number_fronts(np.ascontiguousarray(points.T), np.empty_like(fronts), fronts)
    for column in points.T:
        order = np.lexsort((column, fronts))
        values, starts = column[order], np.flatnonzero(np.diff(fronts[order], prepend=-1))
        ends = np.append(starts[1:], len(order)) - 1
        spans = (values[ends] - values[starts])[fronts[order]]
        gaps = (np.roll(values, -1) - np.roll(values, 1)) / np.where(spans > 0, spans, np.inf)
        gaps[starts] = gaps[ends] = np.inf
        crowding[order] += gaps
    return (fronts + 0.5 / (1 + crowding))[owners.ravel()]


@kernel
def _number_fronts(by_objective: Errors, behind: Indices, fronts: Indices) -> None:
    """The points are distinct and sorted, and less is better, so only an earlier one can dominate."""
    for point in range(len(fronts)):
        for other in range(point):
            data(behind)[other] = data(fronts)[other] + 1
        for objective in range(1, len(by_objective)):
            values = advance(data(by_objective), objective * len(fronts))
            own = values[point]
            for other in range(point):
                data(behind)[other] *= values[other] <= own
        front = 0
        for other in range(point):
            front = max(front, data(behind)[other])
        fronts[point] = front

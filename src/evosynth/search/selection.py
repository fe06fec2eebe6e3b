"""Ways to choose parents from a generation."""

from dataclasses import dataclass
from typing import Annotated, Protocol

import numpy as np
from annotated_types import Ge

from evosynth.core.intrinsics import data, local
from evosynth.core.kernel import kernel
from evosynth.core.keys import Key, below, start_stream
from evosynth.core.population import Errors, Indices
from evosynth.core.workers import Workers
from evosynth.search.generation import Generation
from evosynth.search.lexicase import lexicase


def tournament(costs: Errors, size: int, count: int, key: Key) -> Indices:
    winners = np.empty(count, np.int64)
    _hold_tournaments(np.ascontiguousarray(costs, np.float64), size, key.word, winners)
    return winners


@kernel
def _hold_tournaments(costs: Errors, size: int, key: int, winners: Indices) -> None:
    stream, cost = local(1, np.int64), data(costs)
    start_stream(stream, key, 0)
    for slot in range(len(winners)):
        winner = below(stream, len(costs))
        lowest = cost[winner]
        for _ in range(size - 1):
            rival = below(stream, len(costs))
            winner = winner + (rival - winner) * (cost[rival] < lowest)  # a branch here would be unpredictable
            lowest = min(lowest, cost[rival])
        winners[slot] = winner


class Selection(Protocol):
    """One that remembers earlier generations also has `start(judge)`, which gives the selection for one attempt.

    One that reads `generation.behaviours` sets `needs_behaviours`.
    """

    def __call__(self, generation: Generation, count: int, key: Key, workers: Workers) -> Indices: ...


@dataclass(frozen=True, slots=True)
class Tournament:
    """The lowest total error among `size` programs drawn with replacement."""

    size: Annotated[int, Ge(1)] = 7

    def __call__(self, generation: Generation, count: int, key: Key, workers: Workers) -> Indices:
        errors = generation.errors
        return tournament(errors[:, 0] if errors.shape[1] == 1 else errors.sum(axis=1), self.size, count, key)


@dataclass(frozen=True, slots=True)
class Lexicase:
    """Keep the best on each error in a random order, until one is left (Helmuth, McPhee and Spector, 2016)."""

    parsimony: Annotated[int, Ge(1)] = 1
    """Of programs with the winning errors, take the shortest among this many draws."""

    def __call__(self, generation: Generation, count: int, key: Key, workers: Workers) -> Indices:
        return lexicase(generation.errors, generation.lengths, self.parsimony, count, key, workers)

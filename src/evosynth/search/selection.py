"""Ways to choose parents from a generation."""

from dataclasses import dataclass
from typing import Annotated, Protocol

import numpy as np
from annotated_types import Ge

from evosynth.core.keys import Key
from evosynth.core.population import Errors, Indices
from evosynth.core.workers import Workers
from evosynth.search.generation import Generation
from evosynth.search.lexicase import lexicase


def tournament(costs: Errors, size: int, count: int, key: Key) -> Indices:
    entrants = key.generator().integers(len(costs), size=(count, size))
    return entrants[np.arange(count), costs[entrants].argmin(axis=1)]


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
        return tournament(generation.errors.sum(axis=1), self.size, count, key)


@dataclass(frozen=True, slots=True)
class Lexicase:
    """Keep the best on each error in a random order, until one is left (Helmuth, McPhee and Spector, 2016)."""

    parsimony: Annotated[int, Ge(1)] = 1
    """Of programs with the winning errors, take the shortest among this many draws."""

    def __call__(self, generation: Generation, count: int, key: Key, workers: Workers) -> Indices:
        return lexicase(generation.errors, generation.genomes.lengths, self.parsimony, count, key, workers)

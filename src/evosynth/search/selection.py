"""Ways to choose parents from a generation."""

from dataclasses import dataclass
from typing import Annotated, Protocol

import numpy as np
from annotated_types import Ge

from evosynth.core.keys import Key
from evosynth.core.population import Indices
from evosynth.core.workers import Workers
from evosynth.search.generation import Generation
from evosynth.search.lexicase import lexicase


class Selection(Protocol):
    def __call__(self, generation: Generation, count: int, key: Key, workers: Workers) -> Indices: ...


@dataclass(frozen=True, slots=True)
class Tournament:
    """The lowest total error among `size` programs drawn with replacement."""

    size: Annotated[int, Ge(1)] = 7

    def __call__(self, generation: Generation, count: int, key: Key, workers: Workers) -> Indices:
        entrants = key.generator().integers(len(generation.errors), size=(count, self.size))
        return entrants[np.arange(count), generation.errors.sum(axis=1)[entrants].argmin(axis=1)]


@dataclass(frozen=True, slots=True)
class Lexicase:
    """Keep the best on each error in a random order, until one is left (Helmuth, McPhee and Spector, 2016)."""

    parsimony: Annotated[int, Ge(1)] = 1
    """Of programs with the winning errors, take the shortest among this many draws."""

    def __call__(self, generation: Generation, count: int, key: Key, workers: Workers) -> Indices:
        return lexicase(generation.errors, generation.genomes.lengths, self.parsimony, count, key, workers)


SELECTIONS: dict[str, type[Selection]] = {"lexicase": Lexicase, "tournament": Tournament}

"""Implicit fitness sharing (McKay, 2000), for graded errors."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
from annotated_types import Ge

from evosynth.core.keys import Key
from evosynth.core.population import Errors, Indices
from evosynth.core.workers import Workers
from evosynth.search.generation import Generation
from evosynth.search.selection import tournament


@dataclass(frozen=True, slots=True)
class FitnessSharing:
    """Tournaments on rewards, where each case's reward is divided by what the whole population earns on it."""

    size: Annotated[int, Ge(1)] = 7

    def __call__(self, generation: Generation, count: int, key: Key, workers: Workers) -> Indices:
        return tournament(-shared_fitness(generation.errors), self.size, count, key)


def shared_fitness(errors: Errors) -> Errors:
    """An error e is scaled to e / (1 + e), so its reward is 1 / (1 + e)."""
    rewards = errors + 1
    np.reciprocal(rewards, out=rewards)
    return np.einsum("pc,c->p", rewards, 1 / rewards.sum(axis=0))

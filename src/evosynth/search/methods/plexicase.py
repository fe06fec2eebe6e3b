"""Probabilistic lexicase selection (Ding, Pantridge and Spector, 2023)."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
from annotated_types import Ge, Le

from evosynth.core.intrinsics import Pointer, advance, data, trailing_zeros
from evosynth.core.kernel import inlined, kernel
from evosynth.core.keys import Key
from evosynth.core.population import Errors, Indices
from evosynth.core.workers import Workers
from evosynth.search.generation import Generation
from evosynth.search.lexicase import Distinct, distinct_rows

_SIFTING_CASES = 24
_GROUPS_PER_CALL = 2048


@dataclass(frozen=True, slots=True)
class Plexicase:
    """One distribution for all parents. Each case shares a unit among its best programs that are not dominated."""

    alpha: Annotated[float, Ge(0), Le(1e6)] = 1.0
    """The power that the chances are raised to. More than 1 favours the likely."""

    def __call__(self, generation: Generation, count: int, key: Key, workers: Workers) -> Indices:
        errors = generation.errors
        distinct = distinct_rows(errors)
        groups = distinct.by_case.shape[1]
        best = np.unpackbits(distinct.elites.view(np.uint8), axis=1, count=groups, bitorder="little")
        marks = best.sum(axis=0, dtype=np.int32).astype(float)
        rarest = np.argsort(np.bitwise_count(distinct.elites.view(np.uint64)).sum(axis=1), kind="stable")

        def discard(start: int, stop: int) -> None:
            rivals = np.empty(distinct.elites.shape[1], np.int64)
            _discard_dominated(errors, distinct, rarest, rivals, marks, start, stop)

        workers.split(groups, discard, _GROUPS_PER_CALL)
        kept = np.flatnonzero(marks)
        best, marks = best.take(kept, axis=1), marks[kept]
        weights = marks * np.einsum("cg,c->g", best, 1 / np.einsum("cg,g->c", best, marks))
        weights = (weights / weights.max()) ** self.alpha
        random = key.generator()
        return distinct.any_member(random.choice(kept, count, p=weights / weights.sum()), random)


@kernel
def _discard_dominated(
    errors: Errors, distinct: Distinct, rarest: Indices, rivals: Indices, marks: Errors, start: int, stop: int
) -> None:
    """Only a program that is best wherever this one is can dominate it, so a few of those cases sift the rivals."""
    members, bounds, elites, width = distinct.members, distinct.bounds, distinct.elites, errors.shape[1]
    for group in range(start, stop):
        if marks[group] == 0:
            continue
        for word in range(len(rivals)):
            rivals[word] = -1
        rivals[group >> 6] ^= 1 << (group & 63)
        sifted = place = 0
        while sifted < min(marks[group], _SIFTING_CASES):
            elite = advance(data(elites), rarest[place] * len(rivals))
            place += 1
            if elite[group >> 6] >> (group & 63) & 1:
                sifted += 1
                for word in range(len(rivals)):
                    data(rivals)[word] &= elite[word]
        own = advance(data(errors), members[bounds[group]] * width)
        for word in range(len(rivals)):
            rest = rivals[word]
            while rest and marks[group]:
                bit = trailing_zeros(rest)
                rest ^= 1 << bit
                if _never_worse(advance(data(errors), members[bounds[64 * word + bit]] * width), own, width):
                    marks[group] = 0


@inlined
def _never_worse(rival: Pointer, own: Pointer, width: int) -> bool:
    case = 0
    while case < width and rival[case] <= own[case]:
        case += 1
    return case == width

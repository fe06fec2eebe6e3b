"""Epsilon-lexicase selection (La Cava, Spector and Danai, 2016), in its three forms."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from evosynth.core.intrinsics import Pointer, advance, data, local
from evosynth.core.kernel import inner, kernel
from evosynth.core.keys import Key, start_stream
from evosynth.core.population import Errors, Indices
from evosynth.core.workers import Workers
from evosynth.search.generation import Generation
from evosynth.search.lexicase import Distinct, distinct_rows, lexicase
from evosynth.search.methods.narrowing import (
    Scratch,
    finish,
    keep_within,
    lowest,
    next_column,
    scratch_for,
    select_each,
)

_CASES_PER_CALL = 256


@dataclass(frozen=True, slots=True)
class EpsilonLexicase:
    """Lexicase that keeps all within epsilon of the lowest error. Epsilon is the case's median absolute deviation."""

    form: Literal["static", "semi-dynamic", "dynamic"] = "semi-dynamic"
    """Static takes the lowest error and epsilon from the population, and dynamic takes both from the survivors.
    Semi-dynamic takes the lowest error from the survivors and epsilon from the population."""

    def __call__(self, generation: Generation, count: int, key: Key, workers: Workers) -> Indices:
        errors = generation.errors
        distinct = distinct_rows(errors)
        epsilons, limits = np.empty((2, errors.shape[1]))
        workers.split(
            len(limits),
            lambda *span: _prepare(distinct, scratch_for(distinct), epsilons, limits, *span),
            _CASES_PER_CALL,
        )
        if self.form == "static":
            return lexicase((errors > limits).astype(float), generation.genomes.lengths, 1, count, key, workers)
        return select_each(_choose, distinct, count, key, workers, epsilons, limits, self.form == "dynamic")


@kernel
def _prepare(distinct: Distinct, scratch: Scratch, epsilons: Errors, limits: Errors, start: int, stop: int) -> None:
    groups = len(scratch.pool)
    for case in range(start, stop):
        column = advance(data(distinct.by_case), case * groups)
        epsilons[case] = _deviation(column, data(scratch.pool), groups, data(distinct.bounds), data(scratch.spare))
        limits[case] = lowest(column, groups) + epsilons[case]


@kernel
def _choose(
    distinct: Distinct,
    scratch: Scratch,
    epsilons: Errors,
    limits: Errors,
    dynamic: bool,
    key: int,
    chosen: Indices,
    start: int,
    stop: int,
) -> None:
    stream, pool, values = local(1, np.int64), data(scratch.pool), data(scratch.values)
    for slot in range(start, stop):
        start_stream(stream, key, slot)
        column = next_column(distinct, scratch, 0, stream)
        limit, count, used = limits[scratch.order[0]], 0, 1
        for group in range(len(scratch.pool)):
            pool[count] = group
            count += column[group] <= limit
        while count > 1 and used < len(limits):
            column = next_column(distinct, scratch, used, stream)
            for place in range(count):
                values[place] = column[pool[place]]
            epsilon = epsilons[scratch.order[used]]
            if dynamic:
                epsilon = _deviation(values, pool, count, data(distinct.bounds), data(scratch.spare))
            count = keep_within(scratch, count, lowest(values, count) + epsilon)
            used += 1
        chosen[slot] = finish(distinct, scratch, used, count, stream)


@inner
def _deviation(values: Pointer, pool: Pointer, count: int, bounds: Pointer, spare: Pointer) -> float:
    """The median absolute deviation, where each value counts once for each member of its group."""
    total = 0
    for place in range(count):
        spare[total] = values[place]
        total += 1
        for _ in range(bounds[pool[place]] + 1, bounds[pool[place] + 1]):
            spare[total] = values[place]
            total += 1
    centre = _median(spare, total)
    for place in range(total):
        spare[place] = abs(spare[place] - centre)
    return _median(spare, total)


@inner
def _median(values: Pointer, count: int) -> float:
    """Quickselect with no branch on the data. It works in two more runs of `count` places after the values."""
    source, target, other = values, advance(values, count), advance(values, 2 * count)
    rank, even, before = count // 2, count % 2 == 0, 0.0
    while True:
        a, b, c = source[0], source[count // 2], source[count - 1]
        pivot = max(min(a, b), min(max(a, b), c))
        less, top = 0, count - 1
        for place in range(count):
            value = source[place]
            target[less] = target[top] = value
            less += value < pivot
            top -= value > pivot
        if rank < less:
            source, count = target, less
        elif rank > top:
            source, count, rank, before = advance(target, top + 1), count - top - 1, rank - top - 1, pivot
        else:
            if not even or rank > less:
                return pivot
            for place in range(less):
                before = max(before, target[place]) if place else target[place]
            return (before + pivot) / 2
        target, other = other, target

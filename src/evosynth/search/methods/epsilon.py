"""Epsilon-lexicase selection (La Cava, Spector and Danai, 2016), in its three forms."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from evosynth.core.intrinsics import Pointer, advance, data, local
from evosynth.core.kernel import inlined, inner, kernel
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
        safe = distinct.elites.copy()  # for each case, the groups that it cannot drop, whoever else survives
        if self.form == "semi-dynamic":
            near = np.packbits(distinct.by_case <= limits[:, None], axis=1, bitorder="little")
            safe.view(np.uint8)[:, : near.shape[1]] = near
        return select_each(_choose, distinct, count, key, workers, epsilons, limits, safe, self.form == "dynamic")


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
    safe: Indices,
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
        marked = False
        while count > 1 and used < len(limits):
            column = next_column(distinct, scratch, used, stream)
            case, used = scratch.order[used], used + 1
            if marked and _all_among(scratch.bits, advance(data(safe), case * safe.shape[1])):
                continue
            for place in range(count):
                values[place] = column[pool[place]]
            epsilon = epsilons[case]
            if dynamic:
                epsilon = _deviation(values, pool, count, data(distinct.bounds), data(scratch.spare))
            before, count = count, keep_within(scratch, count, lowest(values, count) + epsilon)
            # Close relatives survive many cases together. As a bit set they can skip those without reading an error.
            if count == before and not marked:
                _mark(scratch.bits, pool, count)
            marked = count == before
        chosen[slot] = finish(distinct, scratch, used, count, stream)


@inlined
def _mark(bits: Indices, pool: Pointer, count: int) -> None:
    for word in range(len(bits)):
        bits[word] = 0
    for place in range(count):
        data(bits)[pool[place] >> 6] |= 1 << (pool[place] & 63)


@inlined
def _all_among(bits: Indices, others: Pointer) -> bool:
    outside = 0
    for word in range(len(bits)):
        outside |= data(bits)[word] & ~others[word]
    return outside == 0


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

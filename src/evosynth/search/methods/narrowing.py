"""What the relatives of lexicase share: a list of survivors that is narrowed by errors in a random order."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from evosynth.core.intrinsics import Pointer, advance, data
from evosynth.core.kernel import inlined, inner
from evosynth.core.keys import Key, below
from evosynth.core.population import Errors, Indices
from evosynth.core.workers import Workers
from evosynth.search.lexicase import Distinct

_READS_PER_CALL = 10**9


class Scratch(NamedTuple):
    order: Indices
    swaps: Indices
    pool: Indices
    """The surviving groups."""
    values: Errors
    """One for each survivor."""
    spare: Errors
    """Three for each program."""
    bits: Indices
    """Room for a bit set of the groups."""


def scratch_for(distinct: Distinct) -> Scratch:
    cases, groups = distinct.by_case.shape
    spare, bits = np.empty(3 * len(distinct.members)), np.empty_like(distinct.elites[0])
    return Scratch(np.arange(cases), np.empty(cases, np.int64), np.arange(groups), np.empty(groups), spare, bits)


def select_each(
    choose: Callable[..., None], distinct: Distinct, count: int, key: Key, workers: Workers, *options: object
) -> Indices:
    """Run a kernel that makes the selections from `start` to `stop`."""
    chosen = np.empty(count, np.int64)
    workers.split(
        count,
        lambda *span: choose(distinct, scratch_for(distinct), *options, key.word, chosen, *span),
        max(1, _READS_PER_CALL // distinct.by_case.size),
    )
    return chosen


@inlined
def next_column(distinct: Distinct, scratch: Scratch, used: int, stream: Pointer) -> Pointer:
    """One more step of a shuffle. The case that it drew is `scratch.order[used]`."""
    order, (cases, groups) = data(scratch.order), distinct.by_case.shape
    swap = data(scratch.swaps)[used] = used + below(stream, cases - used)
    order[used], order[swap] = order[swap], order[used]
    return advance(data(distinct.by_case), order[used] * groups)


@inlined
def keep_within(scratch: Scratch, count: int, limit: float) -> int:
    pool, values, kept = data(scratch.pool), data(scratch.values), 0
    for place in range(count):
        group, value = pool[place], values[place]
        pool[kept], values[kept] = group, value
        kept += value <= limit
    return kept


@inlined
def lowest(values: Pointer, count: int) -> float:
    """Four running minima, so that no comparison waits for the one before."""
    a = b = c = d = values[count - 1]
    for place in range(0, count - 3, 4):
        a, b = min(a, values[place]), min(b, values[place + 1])
        c, d = min(c, values[place + 2]), min(d, values[place + 3])
    for place in range(count & -4, count):
        a = min(a, values[place])
    return min(min(a, b), min(c, d))


@inner
def finish(distinct: Distinct, scratch: Scratch, used: int, count: int, stream: Pointer) -> int:
    """A random member of the surviving groups. Undoes the shuffle, so that no selection depends on the one before."""
    order, swaps, pool, bounds = scratch.order, scratch.swaps, scratch.pool, distinct.bounds
    for step in range(used - 1, -1, -1):
        order[step], order[swaps[step]] = order[swaps[step]], order[step]
    survivors = 0
    for place in range(count):
        survivors += bounds[pool[place] + 1] - bounds[pool[place]]
    drawn, place = below(stream, survivors), 0
    while drawn >= bounds[pool[place] + 1] - bounds[pool[place]]:
        drawn -= bounds[pool[place] + 1] - bounds[pool[place]]
        place += 1
    return distinct.members[bounds[pool[place]] + drawn]

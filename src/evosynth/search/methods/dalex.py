"""Diversely aggregated lexicase selection (Ni, Ding and Spector, 2024).

With a large deviation, the weights span more than a float can add. So errors are then met from the heaviest down, with
sums kept relative to the leader and to the current weight, and a program is dropped once it cannot catch up.
"""

import math
from dataclasses import dataclass
from typing import Annotated

import numpy as np
from annotated_types import Gt, Le

from evosynth.core.intrinsics import Pointer, data, local
from evosynth.core.kernel import inner, kernel
from evosynth.core.keys import Key, start_stream, uniform
from evosynth.core.population import Errors, Indices
from evosynth.core.workers import Workers
from evosynth.search.generation import Generation
from evosynth.search.lexicase import Distinct, distinct_rows
from evosynth.search.methods.narrowing import Scratch, finish, keep_within, lowest, next_column, select_each

_PRODUCT_UP_TO = 5.0
"""With weights this even, few programs drop out early, and a matrix product is faster."""
_SELECTIONS_PER_PRODUCT = 256
_LARGEST_EXPONENT = 600.0
_SMALLEST_TAIL = 1e-17


@dataclass(frozen=True, slots=True)
class DALex:
    """The least weighted error, where each selection's weights are the softmax of normal scores."""

    deviation: Annotated[float, Gt(0), Le(1e9)] = 200.0
    """Of the scores. A large one acts like lexicase, and a small one like the mean error."""

    def __call__(self, generation: Generation, count: int, key: Key, workers: Workers) -> Indices:
        distinct = distinct_rows(generation.errors)
        excess = distinct.by_case
        excess -= excess.min(axis=1, keepdims=True)
        if self.deviation > _PRODUCT_UP_TO:
            return select_each(_choose, distinct, count, key, workers, excess.sum(axis=0), float(self.deviation))
        groups = np.empty(count, np.int64)

        def multiply(start: int, stop: int) -> None:
            for block in range(start, stop):
                winners = groups[block * _SELECTIONS_PER_PRODUCT :][:_SELECTIONS_PER_PRODUCT]
                scores = key.child(block).generator().normal(0, self.deviation, (len(winners), len(excess)))
                winners[:] = (np.exp(scores) @ excess).argmin(axis=1)

        workers.split(-(-count // _SELECTIONS_PER_PRODUCT), multiply, 1)
        return distinct.any_member(groups, key.generator())


@kernel
def _choose(
    distinct: Distinct,
    scratch: Scratch,
    totals: Errors,
    deviation: float,
    key: int,
    chosen: Indices,
    start: int,
    stop: int,
) -> None:
    stream, pool, lags = local(1, np.int64), data(scratch.pool), data(scratch.values)
    sums, (cases, groups) = data(scratch.spare), distinct.by_case.shape
    for slot in range(start, stop):
        start_stream(stream, key, slot)
        for group in range(groups):
            pool[group], lags[group] = group, 0.0
        # The scores are drawn from the highest down, as order statistics, so that only those needed are drawn.
        log_share = math.log(1.0 - uniform(stream)) / cases
        score, count, used, leader = _quantile(log_share), groups, 0, 0
        while count > 1 and used < cases:
            column = next_column(distinct, scratch, used, stream)
            used += 1
            base = column[leader] if used > 1 else 0.0
            place = _add_errors(scratch, count, column, 0.0, base)
            if column[pool[place]] != base:  # the lead changed, and small lags may have been lost in a large sum
                place = _add_errors(scratch, count, column, lags[place], column[pool[place]])
            leader, least, previous = pool[place], sums[place], score
            log_share += math.log(1.0 - uniform(stream)) / max(1, cases - used)
            score = _quantile(log_share)
            growth = math.exp(min(deviation * (previous - score), _LARGEST_EXPONENT))
            for place in range(count):
                lags[place] = (sums[place] - least) * growth
            # No later weight is above the next, so the leader can lose at most its total.
            count = keep_within(scratch, count, totals[leader] if used < cases else 0.0)
        chosen[slot] = finish(distinct, scratch, used, count, stream)


@inner
def _add_errors(scratch: Scratch, count: int, column: Pointer, base_lag: float, base_error: float) -> int:
    """Put each survivor's lag plus its error in the spare places. Returns where the least is."""
    pool, lags, sums = data(scratch.pool), data(scratch.values), data(scratch.spare)
    if count == len(scratch.pool):  # contiguous, and so vectorised
        for place in range(count):
            sums[place] = (lags[place] - base_lag) + (column[place] - base_error)
    else:
        for place in range(count):
            sums[place] = (lags[place] - base_lag) + (column[pool[place]] - base_error)
    least, place = lowest(sums, count), 0
    while sums[place] > least:
        place += 1
    return place


@inner
def _quantile(log_share: float) -> float:
    """The normal score with a share of exp(`log_share`) below it: a rough guess, refined by Halley's method."""
    lower, upper = math.exp(log_share), -math.expm1(log_share)
    tail = max(min(lower, upper), _SMALLEST_TAIL)
    root = math.sqrt(-2.0 * math.log(tail))
    score = root - (2.30753 + 0.27061 * root) / (1.0 + (0.99229 + 0.04481 * root) * root)
    step = (math.erfc(score / math.sqrt(2.0)) / 2 - tail) * math.sqrt(2.0 * math.pi) * math.exp(score * score / 2)
    score += step / (1.0 - score * step / 2)
    return score if upper < lower else -score

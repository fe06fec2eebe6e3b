"""Batch lexicase selection (Aenugu and Spector, 2019)."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
from annotated_types import Ge

from evosynth.core.intrinsics import data, local
from evosynth.core.kernel import kernel
from evosynth.core.keys import Key, start_stream
from evosynth.core.population import Indices
from evosynth.core.workers import Workers
from evosynth.search.generation import Generation
from evosynth.search.lexicase import Distinct, distinct_rows
from evosynth.search.methods.narrowing import Scratch, finish, keep_within, lowest, next_column, select_each


@dataclass(frozen=True, slots=True)
class BatchLexicase:
    """Lexicase on the sums of batches of errors. Each selection shuffles the errors into its own batches."""

    size: Annotated[int, Ge(1)] = 4

    def __call__(self, generation: Generation, count: int, key: Key, workers: Workers) -> Indices:
        size = min(self.size, generation.errors.shape[1])
        return select_each(_choose, distinct_rows(generation.errors), count, key, workers, size)


@kernel
def _choose(distinct: Distinct, scratch: Scratch, size: int, key: int, chosen: Indices, start: int, stop: int) -> None:
    stream, pool, sums = local(1, np.int64), data(scratch.pool), data(scratch.values)
    cases, groups = distinct.by_case.shape
    for slot in range(start, stop):
        start_stream(stream, key, slot)
        count, used = groups, 0
        for group in range(groups):
            pool[group] = group
        while count > 1 and used < cases:
            for place in range(count):
                sums[place] = 0.0
            for _ in range(min(size, cases - used)):
                column = next_column(distinct, scratch, used, stream)
                used += 1
                if count == groups:  # contiguous, and so vectorised
                    for place in range(count):
                        sums[place] += column[place]
                else:
                    for place in range(count):
                        sums[place] += column[pool[place]]
            count = keep_within(scratch, count, lowest(sums, count))
        chosen[slot] = finish(distinct, scratch, used, count, stream)

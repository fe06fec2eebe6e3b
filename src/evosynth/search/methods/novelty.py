"""Selection for unusual outputs: novelty search, and novelty-lexicase (Jundt and Helmuth, 2019)."""

from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np
from annotated_types import Ge
from llvmlite import ir
from numba.core import types
from numpy.typing import NDArray

from evosynth.core.intrinsics import WORD, advance, as_word, data, instruction, intrinsic, local
from evosynth.core.kernel import kernel
from evosynth.core.keys import Key, scramble
from evosynth.core.population import Errors, Genomes, Indices
from evosynth.core.workers import Workers
from evosynth.search.generation import Behaviours, Generation
from evosynth.search.judge import Judge
from evosynth.search.lexicase import Distinct, distinct_rows, lexicase
from evosynth.search.selection import Selection, tournament

_LANES = 32
_PIECES = 8
"""Of `_LANES` cases each, compared between two looks at the radius."""
_BLOCK = 8
"""So many behaviours meet each other one while it is in the nearest cache."""
_COMPARISONS_PER_CALL = 2 * 10**9


@dataclass(frozen=True, slots=True)
class _WithArchive:
    additions: Annotated[int, Ge(0)] = 1
    """Random programs that join the archive in each generation."""
    archive: Annotated[int, Ge(1)] = 1000
    """It keeps this many of the latest."""

    needs_behaviours = True

    def choose(self, generation: Generation, known: Behaviours, count: int, key: Key, workers: Workers) -> Indices:
        """`known` has the generation's behaviours, and then the archive's."""
        raise NotImplementedError

    def __call__(self, generation: Generation, count: int, key: Key, workers: Workers) -> Indices:
        return self.choose(generation, generation.behaviours, count, key, workers)

    def start(self, judge: Judge) -> Selection:
        memory = judge.memory
        archived: tuple[Genomes, Indices, Behaviours] | None = None
        if "archive" in memory.genomes and len(memory.cases.get("archive", ())):
            kept = memory.genomes["archive"], memory.cases["archive"]
            archived = (*kept, judge.inspect(*kept)[1])

        def select(generation: Generation, count: int, key: Key, workers: Workers) -> Indices:
            nonlocal archived
            genomes, cases, behaviours = archived or (
                generation.genomes[:0],
                generation.cases,
                generation.behaviours[:0],
            )
            if len(genomes) and not np.array_equal(cases, generation.cases):
                behaviours = judge.behaviours(genomes, generation.cases)
            known = np.concatenate([generation.behaviours, behaviours.reshape(-1, len(generation.cases))])
            size = len(generation.genomes)
            new = key.child("archive").generator().choice(size, min(self.additions, size), replace=False)
            genomes = Genomes(
                np.concatenate([genomes.genes, generation.genomes.genes[new]]),
                np.concatenate([genomes.lengths, generation.genomes.lengths[new]]),
            )
            archived = (
                genomes[-self.archive :],
                generation.cases,
                np.vstack([known[size:], known[new]])[-self.archive :],
            )
            if len(genomes):
                memory.genomes["archive"], memory.cases["archive"] = archived[:2]
            return self.choose(generation, known, count, key, workers)

        return select


@dataclass(frozen=True, slots=True)
class Novelty(_WithArchive):
    """Tournaments on the mean Hamming distance to the nearest behaviours in the population and the archive."""

    neighbours: Annotated[int, Ge(1)] = 25
    size: Annotated[int, Ge(1)] = 7

    def choose(self, generation: Generation, known: Behaviours, count: int, key: Key, workers: Workers) -> Indices:
        return tournament(-novelty(known, self.neighbours, workers)[: len(generation.errors)], self.size, count, key)


@dataclass(frozen=True, slots=True)
class NoveltyLexicase(_WithArchive):
    """Lexicase on the errors and, for each case, on how many in the population and archive give the same output."""

    def choose(self, generation: Generation, known: Behaviours, count: int, key: Key, workers: Workers) -> Indices:
        distinct = distinct_rows(known)
        _label(distinct, _table_for(distinct), True)
        crowds = distinct.by_case.T[distinct.groups[: len(generation.errors)]]
        return lexicase(np.hstack([generation.errors, crowds]), generation.genomes.lengths, 1, count, key, workers)


def novelty(behaviours: Behaviours, neighbours: int, workers: Workers) -> Errors:
    """For each row, the mean number of cases on which it differs from its nearest other rows."""
    distinct = distinct_rows(behaviours)
    cases, groups = distinct.by_case.shape
    _label(distinct, _table_for(distinct), False)
    labels = np.zeros((groups, -(-cases // _LANES) * _LANES), np.uint16 if groups <= 2**16 else np.uint32)
    labels[:, :cases] = distinct.by_case.astype(labels.dtype).T
    sums, sizes, neighbours = np.empty(groups), np.diff(distinct.bounds), min(neighbours, len(behaviours) - 1)

    def measure(start: int, stop: int) -> None:
        _sum_nearest(labels, sizes, neighbours, np.empty((_BLOCK, cases + 1), np.int64), sums, start, stop)

    workers.split(groups, measure, max(_BLOCK, _COMPARISONS_PER_CALL // labels.size))
    return sums[distinct.groups] / max(1, neighbours)


def _table_for(distinct: Distinct) -> Indices:
    return np.empty((4, 4 << distinct.by_case.shape[1].bit_length()), np.int64)


@kernel
def _label(distinct: Distinct, table: Indices, by_count: bool) -> None:
    """Replace each output with a small number that names it, or with how many programs give it on that case."""
    (cases, groups), bounds, mask = distinct.by_case.shape, data(distinct.bounds), table.shape[1] - 1
    slots, outputs, counts, labels = data(table[0]), data(table[1]), data(table[2]), data(table[3])
    for case in range(cases):
        column, found = advance(data(distinct.by_case), case * groups), 0
        for place in range(mask + 1):
            slots[place] = -1
        for group in range(groups):
            output = as_word(column[group])
            place = scramble(output) & mask
            while slots[place] >= 0 and outputs[slots[place]] != output:
                place = (place + 1) & mask
            if slots[place] < 0:
                slots[place], outputs[found], counts[found] = found, output, 0
                found += 1
            labels[group] = slots[place]
            counts[slots[place]] += bounds[group + 1] - bounds[group]
        for group in range(groups):
            column[group] = counts[labels[group]] if by_count else labels[group]


@intrinsic
def _differences(_: Any, ours: Any, theirs: Any) -> Any:
    """How many of the next `_LANES` elements differ."""

    def build(builder: Any, *pointers: Any) -> Any:
        lanes = ir.VectorType(ir.IntType(ours.dtype.bitwidth), _LANES).as_pointer()
        a, b = (builder.load(builder.bitcast(pointer, lanes), align=1) for pointer in pointers)
        return builder.zext(builder.ctpop(builder.bitcast(builder.icmp_unsigned("!=", a, b), ir.IntType(_LANES))), WORD)

    return instruction(types.int64(ours, theirs), build)


@kernel
def _sum_nearest(
    labels: NDArray[Any], sizes: Indices, neighbours: int, tallies: Indices, sums: Errors, start: int, stop: int
) -> None:
    """Each row tallies the others by distance, up to a radius that shrinks as soon as it holds enough of them."""
    (groups, width), radii, inside = labels.shape, local(_BLOCK, np.int64), local(_BLOCK, np.int64)
    for first in range(start, stop, _BLOCK):
        block = min(_BLOCK, stop - first)
        for row in range(block):
            for distance in range(tallies.shape[1]):
                tallies[row, distance] = 0
            radii[row] = tallies.shape[1]
            inside[row] = tallies[row, 0] = -1  # a program is not its own neighbour
        for other in range(groups):
            theirs = advance(data(labels), other * width)
            for row in range(block):
                ours, distance, place = advance(data(labels), (first + row) * width), 0, 0
                while place < width and distance < radii[row]:
                    for _ in range(min(_PIECES, (width - place) // _LANES)):
                        distance += _differences(advance(ours, place), advance(theirs, place))
                        place += _LANES
                if distance < radii[row]:
                    tallies[row, distance] += sizes[other]
                    inside[row] += sizes[other]
                    while radii[row] > 1 and inside[row] >= neighbours:
                        radii[row] -= 1
                        inside[row] -= tallies[row, radii[row]]
        for row in range(block):
            wanted, total = neighbours, 0
            for distance in range(tallies.shape[1]):
                taken = min(wanted, tallies[row, distance])
                wanted, total = wanted - taken, total + taken * distance
            sums[first + row] = total

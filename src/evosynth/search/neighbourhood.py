"""Short searches around a finished program: for others that fit as well, and for smaller ones that fit less well."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from evosynth.core.keys import Key
from evosynth.core.population import Genomes, Indices, Machine, Variation, joined
from evosynth.core.workers import Workers
from evosynth.search.cases import Sampled
from evosynth.search.generation import Generation, failed_cases
from evosynth.search.loop import Plan, evolve
from evosynth.search.selection import Lexicase

_POPULATION, _FEWEST = 500, 40
_GENERATIONS = 20
_MOST_FITTING = 1500
_FRONT_ATTEMPTS, _FRONT_GENERATIONS, _POLISHING_ROUNDS = 6, 40, 40


@dataclass(frozen=True, slots=True)
class Neighbourhood:
    """Its work is budgeted in generations, so it repeats exactly."""

    machine: Machine
    variation: Sequence[tuple[float, Variation]]
    tolerance: float
    key: Key
    workers: Workers
    cost: float = 1.0
    """Of an execution, beside a usual one. Populations shrink by this much."""

    @property
    def _population(self) -> int:
        return max(_FEWEST, round(_POPULATION / self.cost))

    def fitting(self, genome: Genomes, largest: int) -> Genomes:
        """Distinct genomes up to this size that passed the cases of their generation, `genome` first."""
        found, seen = [genome], set()
        for generation in self._generations(genome, 3, _GENERATIONS):
            fits = generation.genomes[np.flatnonzero(generation.passed.all(axis=1))]
            new = []
            for row in np.flatnonzero(self.machine.sizes(fits) <= largest).tolist() if len(fits) else ():
                if (genes := fits.genes[row, : fits.lengths[row]].tobytes()) not in seen:
                    seen.add(genes)
                    new.append(row)
            found.append(fits[np.array(new, np.int64)])
        everything = joined(found)
        others = 1 + self.key.generator().permutation(len(everything) - 1)
        return everything[[0, *others[: round(_MOST_FITTING / self.cost)]]]

    def front(self, genome: Genomes, by_error: bool) -> Iterator[Genomes]:
        """Ever better sets of genomes, by size. Each genome fails fewer cases, or errs less, than any smaller one."""
        front = genome
        for generation in self._generations(genome, _FRONT_ATTEMPTS, _FRONT_GENERATIONS):
            leaders = self._undominated(generation.genomes, generation.cases, generation.errors, by_error)
            yield (front := self._front_of(joined([front, leaders]), by_error))
        vary = self.variation[0][1]
        for number in range(_POLISHING_ROUNDS):
            key, children = self.key.child("polish", number), front.blank(self._population)
            parents = key.generator().integers(len(front), size=(len(children), vary.parents))
            vary(front, parents, children, key, self.workers)
            cases = key.generator().permutation(self.machine.case_count)[:32]
            leaders = self._undominated(children, cases, self.machine.errors(children, cases, self.workers), by_error)
            yield (front := self._front_of(joined([front, leaders]), by_error))

    def _front_of(self, genomes: Genomes, by_error: bool) -> Genomes:
        cases = np.arange(self.machine.case_count)
        return self._undominated(genomes, cases, self.machine.errors(genomes, cases, self.workers), by_error)

    def _undominated(self, genomes: Genomes, cases: Indices, errors: np.ndarray, by_error: bool) -> Genomes:
        totals = errors.sum(axis=1)
        costs = totals if by_error else failed_cases(errors, len(cases), self.tolerance).sum(axis=1)
        order = np.lexsort((totals, costs, self.machine.sizes(genomes)))
        record = np.minimum.accumulate(costs[order])
        return genomes[order[np.append(True, record[1:] < record[:-1])]]

    def _generations(self, genome: Genomes, attempts: int, length: int) -> Iterator[Generation]:
        """The first attempt drifts away from `genome`. The others begin afresh, and so reach other kinds of program."""
        for attempt in range(attempts):
            plan = Plan(self._population, Sampled(), Lexicase(8 if attempt else 1), self.variation, self.tolerance)
            generations = evolve(self.machine, plan, self.key.child(attempt), self.workers, None if attempt else genome)
            yield from itertools.islice(generations, length)

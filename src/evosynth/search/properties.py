"""Cases with no expected output, on which a user's function says how wrong an output is."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from evosynth.core.callbacks import Callback, raise_pending
from evosynth.core.keys import Key
from evosynth.core.population import Errors, Genomes, Indices, Machine, Seeder
from evosynth.core.types import Type, Value
from evosynth.core.words import decode
from evosynth.core.workers import Workers
from evosynth.problem.measures import WORST, Distance, Measure
from evosynth.search.outputs import Inspected, Measurable

_REMEMBERED = 2**18


class Verdicts:
    """`error(case, outputs)` is called on one thread at a time, and once for each distinct output."""

    def __init__(self, machine: Machine, error: Callable[[int, tuple[Value, ...]], float]) -> None:
        assert isinstance(machine, Measurable)
        self.case_count, self._error, self._hashing = machine.case_count, error, Inspected(machine, None, 0.0)
        self._known: dict[tuple[int, float], float] = {}
        self._lock = threading.Lock()
        self._outputs: list[Value] = []
        self._readers = [Callback(self._reader(kind)) for kind in machine.output_types]
        self._reading = machine.with_measures(
            [Measure(at, Distance.DIFFERENCE, function=each.address) for at, each in enumerate(self._readers)]
        )

    def _reader(self, kind: Type) -> Callable[[int, int], float]:
        def read(actual: int, _: int) -> float:
            self._outputs.append(decode(actual, kind))
            return len(self._outputs) - 1

        return read

    def errors(self, genomes: Genomes, cases: Indices, workers: Workers) -> Errors:
        _, hashes = self._hashing.inspect(genomes, cases, workers)
        return np.stack([self._column(genomes, case, hashes[:, at]) for at, case in enumerate(cases.tolist())], axis=1)

    def _column(self, genomes: Genomes, case: int, hashes: Errors) -> Errors:
        distinct, rows, groups = np.unique(hashes, return_index=True, return_inverse=True)
        names = [(case, each) for each in distinct.tolist()]
        with self._lock:
            if len(self._known) > _REMEMBERED:
                self._known.clear()
            if new := [place for place, name in enumerate(names) if name not in self._known]:
                self._outputs.clear()
                places = self._reading.errors(genomes[rows[new]], np.array([case]), Workers())
                raise_pending()
                for place, found in zip(new, places.tolist(), strict=True):
                    outputs = None if WORST in found else tuple(self._outputs[int(each)] for each in found)
                    self._known[names[place]] = WORST if outputs is None else min(WORST, self._error(case, outputs))
            return np.array([self._known[name] for name in names])[groups]


class Constrained:
    """A machine's own cases, followed by those of the verdicts."""

    def __init__(self, machine: Machine, verdicts: Verdicts) -> None:
        assert isinstance(machine, Measurable)
        self._machine, self._verdicts = machine, verdicts
        self.case_count = machine.case_count + verdicts.case_count
        self.measures, self.output_types = machine.measures, machine.output_types

    def with_measures(self, measures: Sequence[Measure]) -> "Constrained":
        return Constrained(self._machine.with_measures(measures), self._verdicts)

    def create(self, count: int, key: Key, workers: Workers) -> Genomes:
        return self._machine.create(count, key, workers)

    def seeds(self, attempt: int, workers: Workers) -> tuple[Genomes, int] | None:
        return self._machine.seeds(attempt, workers) if isinstance(self._machine, Seeder) else None

    def sizes(self, genomes: Genomes) -> Indices:
        return self._machine.sizes(genomes)

    def errors(self, genomes: Genomes, cases: Indices, workers: Workers) -> Errors:
        errors, own = np.empty((len(genomes), len(cases), len(self.measures))), cases < self._machine.case_count
        if own.any():
            errors[:, own] = self._machine.errors(genomes, cases[own], workers).reshape(errors[:, own].shape)
        if len(genomes) and not own.all():
            further = cases[~own] - self._machine.case_count
            errors[:, ~own] = self._verdicts.errors(genomes, further, replace(workers, threads=1))[:, :, None]
        return errors.reshape(len(genomes), len(cases) * len(self.measures))

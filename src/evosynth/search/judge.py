"""Runs programs for the search: counts every execution, and remembers the best that it saw on all cases."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from evosynth.core.errors import InputError
from evosynth.core.population import Errors, Genomes, Indices, Machine
from evosynth.core.workers import Workers
from evosynth.search.generation import Behaviours, Bookmark, Champion, failed_cases
from evosynth.search.memory import Memory


class Judge:
    champion: Champion

    def __init__(self, machine: Machine, workers: Workers, tolerance: float = 0.0) -> None:
        """A case is passed when none of its errors is above `tolerance`."""
        self.machine = machine
        self.workers = workers
        self.tolerance = tolerance
        self.all_cases = np.arange(machine.case_count)
        self.executions = 0
        self.memory = Memory()
        self.offer_checkpoint: Callable[[], object] = lambda: None
        """A long simplification calls this where it could go on from `memory`."""
        self._watched: Genomes | None = None
        self._seen: dict[bytes, Behaviours] = {}

    def bookmark(self, number: int, genomes: Genomes) -> Bookmark:
        return Bookmark(number, genomes, getattr(self, "champion", None), self.executions, self.memory.copy())

    def resume(self, bookmark: Bookmark) -> None:
        self.executions, self.memory = bookmark.executions, bookmark.memory.copy()
        if bookmark.champion:
            self.champion = bookmark.champion

    def errors(self, genomes: Genomes, cases: Indices) -> Errors:
        self.executions += len(genomes) * len(cases)
        if genomes is not self._watched:
            return self.machine.errors(genomes, cases, self.workers)
        errors, self._seen[cases.tobytes()] = self.inspect(genomes, cases)
        return errors

    def behaviours(self, genomes: Genomes, cases: Indices) -> Behaviours:
        self.executions += len(genomes) * len(cases)
        return self.inspect(genomes, cases)[1]

    def watch(self, genomes: Genomes) -> None:
        """Keep this population's behaviours when it is scored."""
        self._watched, self._seen = genomes, {}

    def seen(self, cases: Indices) -> Behaviours | None:
        """The watched population's behaviours. It is not charged, since keeping them must not change a run."""
        if self._watched is None:
            return None
        seen = self._seen.get(cases.tobytes())
        return self.inspect(self._watched, cases)[1] if seen is None else seen

    def inspect(self, genomes: Genomes, cases: Indices) -> tuple[Errors, Behaviours]:
        """Free of charge."""
        if not hasattr(self.machine, "inspect"):
            raise InputError("to read behaviours, set needs_behaviours = True on your selection")
        return self.machine.inspect(genomes, cases, self.workers)

    def failed(self, errors: Errors, case_count: int) -> NDArray[np.bool_]:
        """Programs by cases: where a case is failed."""
        return failed_cases(errors, case_count, self.tolerance)

    def recall(self, genomes: Genomes, cases: Indices) -> NDArray[np.bool_]:
        """Where programs failed before a bookmark. That was charged then."""
        return self.failed(self.machine.errors(genomes, cases, self.workers), len(cases))

    def check(self, genomes: Genomes) -> NDArray[np.bool_]:
        """Run on all cases, and say which each program fails."""
        return self.record(genomes, self.errors(genomes, self.all_cases))

    def record(self, genomes: Genomes, errors: Errors) -> NDArray[np.bool_]:
        """Like `check`, given the errors on all cases."""
        failed = self.failed(errors, len(self.all_cases))
        failures, totals, sizes = failed.sum(axis=1), errors.sum(axis=1), self.machine.sizes(genomes)
        best = int(np.lexsort((sizes, totals, failures))[0])
        rival = Champion(int(failures[best]), float(totals[best]), int(sizes[best]), genomes[[best]])
        self.champion = min(getattr(self, "champion", rival), rival)
        return failed

"""What the search loop and the machines say to each other."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol, TypeAlias, runtime_checkable

import numpy as np
from numpy.typing import NDArray

from evosynth.core.keys import Key
from evosynth.core.workers import Workers

Indices: TypeAlias = NDArray[np.int64]
Errors: TypeAlias = NDArray[np.float64]
"""A row for each program, with each case's errors side by side. Zero is a pass, and none is NaN."""


@dataclass(frozen=True, slots=True)
class Genomes:
    """An arena with a row of fixed capacity for each genome. A gene is one element, of any dtype."""

    genes: NDArray[Any]
    lengths: Indices

    def __len__(self) -> int:
        return len(self.lengths)

    def __getitem__(self, rows: slice | Indices | list[int]) -> "Genomes":
        """A view for a slice, else a copy."""
        return Genomes(self.genes[rows], self.lengths[rows])

    def blank(self, count: int) -> "Genomes":
        """An arena of the same kind, for `count` genomes."""
        return Genomes(np.empty((count, self.genes.shape[1]), self.genes.dtype), np.zeros(count, np.int64))


def joined(parts: Sequence[Genomes]) -> Genomes:
    """One arena of the first's kind."""
    whole = parts[0][np.zeros(sum(map(len, parts)), np.int64)]
    np.concatenate([part.genes for part in parts], out=whole.genes)
    np.concatenate([part.lengths for part in parts], out=whole.lengths)
    return whole


Create: TypeAlias = Callable[[int, Key, Workers], Genomes]
"""Gives that many random genomes."""


class Variation(Protocol):
    @property
    def parents(self) -> int:
        """How many parents one child has."""

    def __call__(self, genomes: Genomes, parents: Indices, children: Genomes, key: Key, workers: Workers) -> None:
        """Fill each row of `children` from the genomes that the same row of `parents` names."""


class Machine(Protocol):
    """A language bound to training cases. Several threads may call it at once."""

    @property
    def case_count(self) -> int: ...

    def create(self, count: int, key: Key, workers: Workers) -> Genomes:
        """Random genomes."""

    def errors(self, genomes: Genomes, cases: Indices, workers: Workers) -> Errors: ...

    def sizes(self, genomes: Genomes) -> Indices:
        """What simplification lowers, and what breaks a tie between equally good programs."""


@runtime_checkable
class Segmented(Protocol):
    """A machine whose genomes may hold several functions, of which `lengths` counts only the first."""

    def whole_lengths(self, genomes: Genomes) -> Indices: ...


@runtime_checkable
class Seeder(Protocol):
    """A machine that can work out promising programs by other means than evolution."""

    def seeds(self, attempt: int, workers: Workers) -> tuple[Genomes, int] | None:
        """Programs for this attempt's first population, which may be none, and the executions that they cost."""


class Verdict(NamedTuple):
    """How a program's export does on all cases."""

    failures: int
    error: float
    size: int

    @property
    def rank(self) -> tuple[bool, float]:
        """The lesser is the better. Solutions are all as good as each other."""
        return self.failures > 0, self.error if self.failures else 0.0


@runtime_checkable
class Regressor(Machine, Protocol):
    """A machine whose errors only guide the search, since its export may compute more exactly."""

    def total_errors(self, genomes: Genomes, workers: Workers) -> Errors:
        """One column: each program's sum of errors on all cases."""

    def verdict(self, genome: Genomes) -> Verdict: ...

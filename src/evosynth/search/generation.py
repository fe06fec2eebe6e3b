"""What the loop knows after scoring one population."""

from dataclasses import dataclass, field
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from evosynth.core.errors import InputError
from evosynth.core.population import Errors, Genomes, Indices
from evosynth.search.memory import Memory

Behaviours: TypeAlias = NDArray[np.float64]
"""Programs by cases: a 52-bit hash of the outputs. Programs that give no output are alike."""


@dataclass(frozen=True, order=True, slots=True)
class Champion:
    """A program that was run on every case. The lesser of two is the better."""

    failures: int
    total_error: float
    size: int
    genome: Genomes = field(compare=False)

    @property
    def solved(self) -> bool:
        return self.failures == 0


@dataclass(frozen=True, slots=True)
class Bookmark:
    """An attempt just before it scores a population: all that is needed to go on from there."""

    number: int
    genomes: Genomes
    champion: Champion | None
    executions: int
    memory: Memory


@dataclass(frozen=True, slots=True)
class Generation:
    number: int
    genomes: Genomes
    cases: Indices
    """The active cases, which `errors` covers."""
    errors: Errors
    executions: int
    """Programs times cases run for this generation, checks included."""
    champion: Champion
    """The best so far."""
    parents: Indices = field(default_factory=lambda: np.empty((0, 0), np.int64))
    """A row for each genome: its parents' places in the generation before, padded with -1. The first has no columns."""
    tolerance: float = 0.0
    """The largest error that counts as a pass."""
    outputs: Behaviours | None = None
    whole_lengths: Indices | None = None
    bookmark: Bookmark | None = None

    @property
    def lengths(self) -> Indices:
        """Each program's genes, those of its subfunctions included."""
        return self.genomes.lengths if self.whole_lengths is None else self.whole_lengths

    @property
    def passed(self) -> NDArray[np.bool_]:
        """Programs by active cases."""
        return ~failed_cases(self.errors, len(self.cases), self.tolerance)

    @property
    def behaviours(self) -> Behaviours:
        if self.outputs is None:
            raise InputError(
                "behaviours were not kept; set needs_behaviours = True on your function, "
                "or list behavioural_diversity in the metrics"
            )
        return self.outputs


def failed_cases(errors: Errors, case_count: int, tolerance: float) -> NDArray[np.bool_]:
    failed = errors > tolerance
    return (
        failed
        if failed.shape[1] == case_count
        else np.logical_or.reduce(failed.reshape(len(errors), case_count, -1), axis=2)
    )

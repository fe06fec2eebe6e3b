"""What the loop knows after scoring one population."""

from dataclasses import dataclass, field

import numpy as np

from evosynth.core.population import Errors, Genomes, Indices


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

"""What an attempt remembers from one generation to the next, in kinds that a checkpoint can store and validate."""

from dataclasses import dataclass, field

from evosynth.core.population import Genomes, Indices


@dataclass(frozen=True, slots=True)
class Memory:
    """Each method keeps its state under names of its own. It replaces a value, and never changes one in place."""

    numbers: dict[str, float] = field(default_factory=dict)
    cases: dict[str, Indices] = field(default_factory=dict)
    genomes: dict[str, Genomes] = field(default_factory=dict)

    def copy(self) -> "Memory":
        return Memory(dict(self.numbers), dict(self.cases), dict(self.genomes))

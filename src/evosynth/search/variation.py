"""Variation that works on any machine, because it never looks inside a gene."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evosynth.core.intrinsics import advance, data, local
from evosynth.core.kernel import kernel
from evosynth.core.keys import Key, start_stream
from evosynth.core.population import Genomes, Indices, Variation
from evosynth.core.splice import splice
from evosynth.core.workers import Workers


@dataclass(frozen=True, slots=True)
class Crossover:
    """Replace a random run of the first parent with a random run of the second (Nordin and Banzhaf, 1995)."""

    grows: bool = True
    """Whether a child may be longer than the longest of the population."""
    parents = 2

    def __call__(self, genomes: Genomes, parents: Indices, children: Genomes, key: Key, workers: Workers) -> None:
        source, target = genomes.genes.view(np.uint8), children.genes.view(np.uint8)
        width = genomes.genes.itemsize
        longest = genomes.genes.shape[1] if self.grows else int(genomes.lengths.max())
        given = (source, genomes.lengths, parents, target, children.lengths, width, longest, key.word)
        workers.split(len(children), lambda *span: _cross(*given, *span), least=4096)


@kernel
def _cross(
    genes: NDArray[Any],
    lengths: Indices,
    parents: Indices,
    child_genes: NDArray[Any],
    child_lengths: Indices,
    width: int,
    longest: int,
    key: int,
    start: int,
    stop: int,
) -> None:
    stream, row = local(1, np.int64), genes.shape[1]
    for slot in range(start, stop):
        start_stream(stream, key, slot)
        mother, father = parents[slot, 0], parents[slot, 1]
        kept, donor = advance(data(genes), mother * row), advance(data(genes), father * row)
        child = advance(data(child_genes), slot * row)
        child_lengths[slot] = splice(stream, kept, lengths[mother], donor, lengths[father], child, longest, width)


@dataclass(frozen=True, slots=True)
class Pipeline:
    """Each stage varies the child of the stage before. Only the first may have several parents."""

    stages: Sequence[Variation]

    @property
    def parents(self) -> int:
        return self.stages[0].parents

    def __call__(self, genomes: Genomes, parents: Indices, children: Genomes, key: Key, workers: Workers) -> None:
        for index, stage in enumerate(self.stages):
            made = children if index == len(self.stages) - 1 else children.blank(len(children))
            stage(genomes, parents, made, key.child(index), workers)
            genomes, parents = made, np.arange(len(made)).reshape(-1, 1)

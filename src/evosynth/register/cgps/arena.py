"""Populations in executable memory. Two arenas take turns, so a run's memory is constant from its start."""

import os
import threading
import weakref
from dataclasses import dataclass

import numpy as np

from evosynth.core.population import Genomes, Indices
from evosynth.register.cgps.codec import Codec
from evosynth.register.native import PRELUDE_BYTES, CodeMemory

_MOST_LENT = 128
"""Each arena holds file descriptors. For a caller who keeps many generations, later ones are ordinary arrays."""
_MOST_SPARE = 8


@dataclass(frozen=True, slots=True)
class Population(Genomes):
    pool: "Pool"
    memory: CodeMemory | None = None
    """Where the genes lie, if they can be called."""
    offset: int = PRELUDE_BYTES

    def __getitem__(self, rows: slice | Indices | list[int]) -> "Population":
        genes, lengths = self.genes[rows], self.lengths[rows]
        if isinstance(rows, slice) and rows.step is None:
            offset = self.offset + rows.indices(len(self))[0] * genes.shape[1]
            return Population(genes, lengths, self.pool, self.memory, offset)
        return Population(np.ascontiguousarray(genes), np.ascontiguousarray(lengths), self.pool)

    def blank(self, count: int) -> "Population":
        return self.pool.blank(count)


class Pool:
    """Lends arenas, and takes each back when the last array that views it is gone."""

    def __init__(self, codec: Codec) -> None:
        self._codec = codec
        self._lock = threading.Lock()
        self._spare: list[CodeMemory] = []
        self._lent: set[CodeMemory] = set()

    def blank(self, count: int, always_callable: bool = False) -> Population:
        row, lengths = self._codec.row, np.zeros(count, np.int64)
        if self._codec.assembler is None or (len(self._lent) >= _MOST_LENT and not always_callable):
            return Population(np.zeros((count, row), np.uint8), lengths, self)
        memory = self._memory(PRELUDE_BYTES + count * row)
        genes = np.frombuffer(memory.buffer, np.uint8, count * row, PRELUDE_BYTES)
        self._lent.add(memory)
        weakref.finalize(genes, self._take_back, memory)
        return Population(genes.reshape(count, row), lengths, self, memory)

    def runnable(self, genomes: Genomes) -> Population:
        """The genomes themselves if they were bred here, and otherwise a checked copy."""
        is_ours = isinstance(genomes, Population) and genomes.pool is self
        if is_ours and isinstance(genomes, Population) and (genomes.memory or self._codec.assembler is None):
            return genomes
        copy = self.blank(len(genomes), always_callable=True)
        self._codec.rewrite(genomes, copy.genes)
        copy.lengths[:] = genomes.lengths
        return copy

    def _memory(self, size: int) -> CodeMemory:
        with self._lock:
            for memory in self._spare:
                if len(memory.buffer) == size and memory.process == os.getpid():  # a fork shares its parent's memory
                    self._spare.remove(memory)
                    return memory
            del self._spare[:-_MOST_SPARE]
        return CodeMemory(size)

    def _take_back(self, memory: CodeMemory) -> None:
        self._lent.discard(memory)
        self._spare.append(memory)

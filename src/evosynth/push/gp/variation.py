"""Clojush's variation operators. As there, a child that comes out too long is replaced by a random genome."""

from dataclasses import dataclass, field, fields
from typing import ClassVar

import numpy as np

from evosynth.core.errors import InputError
from evosynth.core.intrinsics import Pointer, advance, as_float, as_word, data, local, move
from evosynth.core.kernel import inlined, inner, kernel
from evosynth.core.keys import Key, below, gaussian, start_stream, uniform
from evosynth.core.population import Genomes, Indices
from evosynth.core.workers import Workers
from evosynth.push.gp.genes import CLOSES, HEAD, ONE_CLOSE, SILENT, VALUE, words_of
from evosynth.push.gp.pool import Pool, Tables, draw_gene, draw_genome
from evosynth.push.gp.translation import payload_of
from evosynth.push.instructions.table import OPCODES
from evosynth.push.native.memory import BLOCK, BOOLEAN, FLOAT, INTEGER, STRING, low
from evosynth.push.native.numerals import add

_ALTERNATE, _MUTATE, _MUTATE_CLOSES, _ADD_AND_DELETE, _DELETE = range(5)
_INPUT = OPCODES["in"]
_TWEAKED_CHARS = np.array([9, 10, *range(32, 127)], np.uint8)


@dataclass(frozen=True, slots=True)
class _Operator:
    pool: Pool
    rate: float
    parents: ClassVar[int] = 1

    def __post_init__(self) -> None:
        for option in fields(self)[1:]:
            value, highest = getattr(self, option.name), 10**6 if option.name == "deviation" else 1
            if not isinstance(value, int | float) or not 0 <= value <= highest:
                raise InputError(f"{option.name} must be a number from 0 to {highest}, not {value!r}")

    def _recipe(self) -> tuple[int, float]:
        """The branch of the kernel, and its one setting beside the rate."""
        raise NotImplementedError

    def __call__(self, genomes: Genomes, parents: Indices, children: Genomes, key: Key, workers: Workers) -> None:
        source, target, (operator, setting) = words_of(genomes), words_of(children), self._recipe()
        if not source.shape[1:] == target.shape[1:] == (self.pool.max_size, self.pool.width):
            raise InputError("these genomes were made for another instruction set or genome size")
        recipe = (self.pool.tables, operator, float(self.rate), float(setting), key.word)
        workers.split(
            len(children),
            lambda *span: _vary(*recipe, source, genomes.lengths, parents, target, children.lengths, *span),
        )


@dataclass(frozen=True, slots=True)
class Alternation(_Operator):
    """Copy from two parents in turn. Each switch moves the place by a Gaussian step."""

    rate: float = 0.01
    deviation: float = 10.0
    parents: ClassVar[int] = 2

    def _recipe(self) -> tuple[int, float]:
        return _ALTERNATE, self.deviation


@dataclass(frozen=True, slots=True)
class UniformMutation(_Operator):
    """Redraw each gene's atom with probability `rate`; or, a `tweak_share` of those times, nudge it if it can be."""

    rate: float = 0.01
    tweak_share: float = 0.5

    def _recipe(self) -> tuple[int, float]:
        return _MUTATE, self.tweak_share


@dataclass(frozen=True, slots=True)
class CloseMutation(_Operator):
    """Move each gene's close count by one with probability `rate`: up an `increase_share` of the time, else down."""

    rate: float = 0.1
    increase_share: float = 0.2

    def _recipe(self) -> tuple[int, float]:
        if self.pool.tables.plushy:
            raise InputError("close mutation needs Plush genomes; Plushy genes have no close count")
        return _MUTATE_CLOSES, self.increase_share


@dataclass(frozen=True, slots=True)
class Umad(_Operator):
    """Give each gene a new neighbour with probability `rate`, then delete enough to keep the expected length."""

    rate: float = 0.09

    def _recipe(self) -> tuple[int, float]:
        return _ADD_AND_DELETE, self.rate / (1 + self.rate)


@dataclass(frozen=True, slots=True)
class Deletion(_Operator):
    """Remove 1, 2, 3 or 4 genes, with probabilities 0.5, 0.3, 0.1 and 0.1: the step of genome simplification."""

    rate: float = field(default=1.0, init=False)

    def _recipe(self) -> tuple[int, float]:
        return _DELETE, 0.0


OPERATORS: dict[str, type[_Operator]] = {
    "alternation": Alternation,
    "uniform_mutation": UniformMutation,
    "close_mutation": CloseMutation,
    "umad": Umad,
}


@kernel
def _vary(
    pool: Tables,
    operator: int,
    rate: float,
    setting: float,
    key: int,
    genes: Indices,
    lengths: Indices,
    parents: Indices,
    child_genes: Indices,
    child_lengths: Indices,
    start: int,
    stop: int,
) -> None:
    stream, (_, capacity, width) = local(1, np.int64), genes.shape
    for slot in range(start, stop):
        start_stream(stream, key, slot)
        mother, child = parents[slot, 0], data(child_genes[slot])
        length = lengths[mother]
        if operator == _ALTERNATE:
            length = _alternate(stream, rate, setting, genes, lengths, mother, parents[slot, 1], child)
        elif operator == _ADD_AND_DELETE:
            length = _add_and_delete(pool, stream, rate, setting, data(genes[mother]), length, child, capacity)
        elif operator == _DELETE:
            move(child, data(genes[mother]), length * width)
            share = uniform(stream)
            for _ in range(min(length, 1 + (share >= 0.5) + (share >= 0.8) + (share >= 0.9))):
                index, length = below(stream, length), length - 1
                move(advance(child, index * width), advance(child, (index + 1) * width), (length - index) * width)
        else:
            move(child, data(genes[mother]), length * width)
            for index in range(length):
                if uniform(stream) < rate:
                    _mutate(pool, stream, operator, uniform(stream) < setting, advance(child, index * width))
        child_lengths[slot] = length if length <= capacity else draw_genome(pool, stream, child)


@inner
def _alternate(
    stream: Pointer, rate: float, deviation: float, genes: Indices, lengths: Indices, a: int, b: int, child: Pointer
) -> int:
    _, capacity, width = genes.shape
    parent, index, length = a if below(stream, 2) else b, 0, 0
    for _ in range(lengths[a] + lengths[b]):
        if index >= lengths[parent]:
            break
        if uniform(stream) < rate:
            parent, index = a + b - parent, max(0, index + _rounded_gaussian(stream, deviation))
        elif length == capacity:
            return length + 1
        else:
            move(advance(child, length * width), data(genes[parent, index]), width)
            index, length = index + 1, length + 1
    return length


@inner
def _add_and_delete(
    pool: Tables,
    stream: Pointer,
    addition: float,
    deletion: float,
    parent: Pointer,
    count: int,
    child: Pointer,
    capacity: int,
) -> int:
    width, length = pool.genes.shape[1], 0
    for index in range(count):
        added = uniform(stream) < addition
        new_place = below(stream, 2) if added else -1
        for place in range(1 + added):
            if uniform(stream) < deletion:
                continue
            if length == capacity:
                return length + 1
            if place == new_place:
                draw_gene(pool, stream, advance(child, length * width))
            else:
                move(advance(child, length * width), advance(parent, index * width), width)
            length += 1
    return length


@inner
def _mutate(pool: Tables, stream: Pointer, operator: int, favoured: bool, gene: Pointer) -> None:
    """`favoured` means one more close, or a tweak."""
    head = gene[HEAD]
    if operator == _MUTATE_CLOSES:
        gene[HEAD] += ONE_CLOSE * (int(head & CLOSES != CLOSES) if favoured else -int(head & CLOSES != 0))
    elif not (favoured and _tweak(stream, gene)):
        draw_gene(pool, stream, gene)
        if not pool.plushy:
            gene[HEAD] = head & (CLOSES | SILENT) | gene[HEAD] & ~CLOSES


@inlined
def _tweak(stream: Pointer, gene: Pointer) -> bool:
    """Says whether the gene is of a kind that has a tweak."""
    opcode = low(gene[HEAD])
    if opcode == INTEGER:
        gene[VALUE] = add(gene[VALUE], _rounded_gaussian(stream, 1.0))
    elif opcode == FLOAT:
        gene[VALUE] = as_word(as_float(gene[VALUE]) + gaussian(stream))
    elif opcode == BOOLEAN:
        gene[VALUE] = below(stream, 2)
    elif opcode == STRING:
        for index in range(gene[VALUE]):
            if uniform(stream) < 0.1:
                payload_of(gene)[index] = _TWEAKED_CHARS[below(stream, len(_TWEAKED_CHARS))]
    elif opcode > BLOCK and opcode != _INPUT and gene[VALUE]:  # a tag
        gene[VALUE] = 1 + (gene[VALUE] - 1 + _rounded_gaussian(stream, 100.0)) % 10_000
    else:
        return False
    return True


@inlined
def _rounded_gaussian(stream: Pointer, deviation: float) -> int:
    return int(np.floor(gaussian(stream) * deviation + 0.5))

"""What a new gene is drawn from."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from random import Random
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from evosynth.core.errors import InputError, unknown_name
from evosynth.core.intrinsics import Pointer, advance, as_word, data, local, move
from evosynth.core.kernel import inner, kernel
from evosynth.core.keys import Key, below, start_stream, uniform
from evosynth.core.population import Genomes, Indices
from evosynth.core.workers import Workers
from evosynth.problem.hints import RandomBoolean, RandomCharacter, RandomFloat, RandomInteger, RandomValue
from evosynth.push.encoding import as_literal
from evosynth.push.gp.genes import CLOSE, HEAD, ONE_CLOSE, VALUE, Gene, blank_genomes, gene_rows, words_of
from evosynth.push.instructions.table import INSTRUCTIONS
from evosynth.push.native.memory import FLOAT, STACKS, low
from evosynth.push.tree import Call, Literal

TAG_NUMBERS = 1000
SAMPLES = 1024
"""A random string or list is one of this many, drawn when the pool is made. Other random constants are drawn afresh."""


@dataclass(frozen=True, slots=True)
class RandomTag:
    """One of these instructions, such as "tag_exec_" or "tagged_", with a random number."""

    names: tuple[str, ...]


Choice: TypeAlias = Literal | Call | RandomValue | RandomTag


def instructions_for(stacks: Iterable[str], *, only_2016: bool = False) -> list[Call]:
    """Those that use only these stacks, where "print" stands for the printed text."""
    chosen = {"output" if stack == "print" else stack for stack in stacks}
    for stack in chosen - {*STACKS, "output"}:
        raise unknown_name("stack", stack, (*STACKS, "print"))
    return [
        Call(name)
        for name, instruction in INSTRUCTIONS.items()
        if instruction.by_type and instruction.stacks <= chosen and (instruction.in_2016 or not only_2016)
    ]


class Tables(NamedTuple):
    """A pool as kernels read it."""

    genes: Indices
    bounds: Indices
    """Choice `i` is one of the genes from `bounds[i]` up to `bounds[i + 1]`."""
    shares: NDArray[np.float64]
    """Cumulative, by choice."""
    ranges: NDArray[np.float64]
    """By choice, the lowest value and the extent of the values; or zeros, to keep the gene's own."""
    plushy: bool
    max_initial_size: int


class Pool:
    def __init__(
        self,
        choices: Sequence[tuple[float, Choice]],
        key: Key,
        *,
        max_size: int,
        max_initial_size: int,
        plushy: bool = False,
    ) -> None:
        """`choices` are weighted. Plushy genomes draw `close` as often as the instructions open blocks."""
        if not 1 <= max_initial_size <= max_size:
            raise InputError(f"the initial genome size must be from 1 to {max_size}, not {max_initial_size}")
        weights = [weight for weight, _ in choices]
        if not (0 < sum(weights) < np.inf and min(weights) >= 0):
            raise InputError("the weights of genes must be finite, not negative, and not all zero")
        random = Random(key.word)
        groups = [[Gene(atom) for atom in _atoms(choice, random)] for _, choice in choices]
        ranges = [_range(choice) for _, choice in choices]
        if plushy:
            opens = [np.mean([gene.opens for gene in group]) for group in groups]
            weights, groups, ranges = [*weights, np.dot(weights, opens)], [*groups, [CLOSE]], [*ranges, (0, 0)]
        totals = np.cumsum(weights, dtype=float)
        self.max_size = max_size
        self.tables = Tables(
            gene_rows([gene for group in groups for gene in group]),
            np.cumsum([0, *map(len, groups)]),
            totals / totals[-1],
            np.array(ranges, float),
            plushy,
            max_initial_size,
        )

    @property
    def width(self) -> int:
        """Of a gene, in words."""
        return self.tables.genes.shape[1]

    def widen(self, width: int) -> None:
        """Make room for genes of this many words."""
        genes = np.pad(self.tables.genes, ((0, 0), (0, max(0, width - self.width))))
        self.tables = self.tables._replace(genes=genes)

    def create(self, count: int, key: Key, workers: Workers) -> Genomes:
        genomes = blank_genomes(count, self.max_size, self.width)
        workers.split(count, lambda *span: _create(self.tables, words_of(genomes), genomes.lengths, key.word, *span))
        return genomes


def _atoms(choice: Choice, random: Random) -> list[Literal | Call]:
    if isinstance(choice, Call):
        return [choice]
    if isinstance(choice, Literal):
        return [as_literal(choice)]
    if isinstance(choice, RandomTag):
        return [Call(name, 0) for name in choice.names]
    if isinstance(choice, RandomBoolean | RandomCharacter):
        values = choice.alphabet if isinstance(choice, RandomCharacter) else (False, True)
        return [as_literal(value, STACKS[choice.type]) for value in values]
    count = 1 if isinstance(choice, RandomInteger | RandomFloat) else SAMPLES
    return [as_literal(choice.draw(random), STACKS[choice.type]) for _ in range(count)]


def _range(choice: Choice) -> tuple[float, float]:
    if isinstance(choice, RandomInteger | RandomFloat):
        return choice.low, choice.high - choice.low + isinstance(choice, RandomInteger)
    return (1, TAG_NUMBERS) if isinstance(choice, RandomTag) else (0, 0)


@inner
def draw_gene(pool: Tables, stream: Pointer, gene: Pointer) -> None:
    share, choice, last = uniform(stream), 0, len(pool.shares) - 1
    while choice < last:
        middle = (choice + last) >> 1
        choice, last = (middle + 1, last) if pool.shares[middle] <= share else (choice, middle)
    row = pool.bounds[choice] + below(stream, pool.bounds[choice + 1] - pool.bounds[choice])
    move(gene, data(pool.genes[row]), pool.genes.shape[1])
    if pool.ranges[choice, 1]:
        number = pool.ranges[choice, 0] + uniform(stream) * pool.ranges[choice, 1]
        gene[VALUE] = as_word(number) if low(gene[HEAD]) == FLOAT else int(np.floor(number))
    if not pool.plushy:
        share = uniform(stream)  # Clojush closes 0, 1, 2 or 3 blocks with probabilities .772, .206, .021 and .001
        gene[HEAD] += ONE_CLOSE * ((share >= 0.772) + (share >= 0.978) + (share >= 0.999))


@inner
def draw_genome(pool: Tables, stream: Pointer, genes: Pointer) -> int:
    """Returns its length."""
    length = 1 + below(stream, pool.max_initial_size)
    for index in range(length):
        draw_gene(pool, stream, advance(genes, index * pool.genes.shape[1]))
    return length


@kernel
def _create(pool: Tables, genes: Indices, lengths: Indices, key: int, start: int, stop: int) -> None:
    stream = local(1, np.int64)
    for slot in range(start, stop):
        start_stream(stream, key, slot)
        lengths[slot] = draw_genome(pool, stream, data(genes[slot]))

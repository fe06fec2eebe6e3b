"""Random programs, two-point crossover and mutation of one field, all on the slots themselves."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from evosynth.core.intrinsics import Pointer, advance, data, local, move
from evosynth.core.kernel import inlined, kernel
from evosynth.core.keys import Key, below, start_stream, uniform
from evosynth.core.population import Genomes, Indices
from evosynth.core.splice import splice
from evosynth.core.workers import Workers
from evosynth.register.cgps.codec import OPERAND_DRAWS, Bytes, Codec, fields_of, length_of, number_of, seal, slot_of
from evosynth.register.cgps.dialect import CONSTANTS, Op
from evosynth.register.layout import Record

_CONSTANT_BITS = CONSTANTS.bit_length() - 1
_CHILDREN_PER_CALL = 200_000


def randomise(codec: Codec, genomes: Genomes, key: Key, workers: Workers) -> None:
    genes, lengths = genomes.genes, genomes.lengths
    workers.split(len(genes), lambda *span: _randomise(codec.layout, genes, lengths, key.word, *span), 50_000)


@dataclass(frozen=True, slots=True)
class Breeding:
    """A child is its first parent, perhaps crossed with the second, and then perhaps mutated."""

    codec: Codec
    crossover_rate: float
    mutation_rate: float
    parents = 2

    def __call__(self, genomes: Genomes, parents: Indices, children: Genomes, key: Key, workers: Workers) -> None:
        given = self.codec.layout, genomes.genes, parents, children.genes, children.lengths
        rates = self.crossover_rate, self.mutation_rate
        workers.split(len(children), lambda *span: _breed(*given, *rates, key.word, *span), _CHILDREN_PER_CALL)


@inlined
def _write(layout: Record, slot: Pointer, operation: int, target: int, register: int, operand: int) -> None:
    number = ((operation * layout.registers + target) * layout.registers + register) * layout.operands + operand
    move(slot, slot_of(layout, number), layout.width)


@inlined
def _random_operand(layout: Record, stream: Pointer) -> int:
    return layout.operand_draws[below(stream, OPERAND_DRAWS)]


@inlined
def _write_random(layout: Record, stream: Pointer, slot: Pointer) -> None:
    operation, target = below(stream, layout.operation_count), below(stream, layout.registers)
    _write(layout, slot, operation, target, below(stream, layout.registers), _random_operand(layout, stream))


@inlined
def _mutate(layout: Record, stream: Pointer, slot: Pointer) -> None:
    operation, target, register, operand = fields_of(layout, number_of(layout, slot))
    if layout.operations[operation] >= Op.CALL_NEXT:
        _write_random(layout, stream, slot)
        return
    field, constant = below(stream, 5), operand - layout.registers - layout.inputs
    if field == 0:
        operation = below(stream, layout.operation_count)
    elif field == 1:
        target = below(stream, layout.registers)
    elif field == 2:
        register = below(stream, layout.registers)
    elif field == 3 and constant >= 0:
        operand += (constant ^ (1 << below(stream, _CONSTANT_BITS))) - constant
    else:
        operand = _random_operand(layout, stream)
    _write(layout, slot, operation, target, register, operand)


@kernel
def _randomise(layouts: NDArray[np.void], genes: Bytes, lengths: Indices, key: int, start: int, stop: int) -> None:
    layout, stream = layouts[0], local(1, np.int64)
    for member in range(start, stop):
        start_stream(stream, key, member)
        lengths[member] = 0
        for function in range(layout.functions):
            body = advance(data(genes), member * layout.row + function * layout.share)
            length = 1 + below(stream, layout.capacity)
            for index in range(length):
                _write_random(layout, stream, advance(body, index * layout.width))
            seal(layout, body, length)
            lengths[member] += length


@kernel
def _breed(
    layouts: NDArray[np.void],
    genes: Bytes,
    parents: Indices,
    children: Bytes,
    lengths: Indices,
    crossover_rate: float,
    mutation_rate: float,
    key: int,
    start: int,
    stop: int,
) -> None:
    layout, stream = layouts[0], local(1, np.int64)
    for member in range(start, stop):
        start_stream(stream, key, member)
        mother = advance(data(genes), parents[member, 0] * layout.row)
        child = advance(data(children), member * layout.row)
        changed, total = below(stream, layout.functions), 0
        for function in range(layout.functions):
            kept, body = advance(mother, function * layout.share), advance(child, function * layout.share)
            length = length_of(layout, kept)
            if function == changed and uniform(stream) < crossover_rate:
                place = parents[member, 1] * layout.row + below(stream, layout.functions) * layout.share
                donor = advance(data(genes), place)
                given = length_of(layout, donor)
                length = splice(stream, kept, length, donor, given, body, layout.capacity, layout.width)
            else:
                move(body, kept, length * layout.width)
            if function == changed and uniform(stream) < mutation_rate:
                if length:
                    _mutate(layout, stream, advance(body, below(stream, length) * layout.width))
                else:
                    _write_random(layout, stream, body)
                    length = 1
            seal(layout, body, length)
            total += length
        lengths[member] = total

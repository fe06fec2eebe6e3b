"""Genomes to programs."""

from typing import NamedTuple

import numpy as np

from evosynth.core.intrinsics import Pointer, address, advance, data, pointer_at
from evosynth.core.kernel import inlined, inner, kernel
from evosynth.core.population import Genomes, Indices
from evosynth.push.encoding import decode_item
from evosynth.push.gp.genes import HEAD, MOST_OPENS, NO_ATOM, OPENS_SHIFT, PAYLOAD, SILENT, VALUE, words_of
from evosynth.push.native.code import nesting_of, points_of, seal
from evosynth.push.native.memory import (
    BLOCK,
    BYTE,
    HEADER,
    LOW_BITS,
    STRING,
    VECTOR_STRING,
    low,
    pack,
)
from evosynth.push.program import Program

_MOST_ITEMS = 1 + MOST_OPENS
"""That one gene adds to a program."""
_CODE_WORDS = _MOST_ITEMS * (HEADER + 1)


class Translated(NamedTuple):
    programs: Indices
    """Their words, which point into `code` and into the genomes."""
    code: Indices


def translate(genomes: Genomes, max_points: int) -> Translated:
    """A program of more than `max_points` points becomes `()`."""
    genes, count = words_of(genomes), len(genomes)
    code = np.empty(_code_words(genes, genomes.lengths), np.int64)
    scratch = np.empty((3, _MOST_ITEMS * genes.shape[1] + 1), np.int64)
    programs = np.empty(count, np.int64)
    _translate(genes, genomes.lengths, max_points, scratch, code, programs)
    return Translated(programs, code)


def to_programs(genomes: Genomes, max_points: int) -> list[Program]:
    translated = translate(genomes, max_points)
    return [Program(decode_item(word)) for word in translated.programs.tolist()]


def program_sizes(genomes: Genomes) -> Indices:
    """In points, before any limit."""
    sizes = np.empty(len(genomes), np.int64)
    _count_points(words_of(genomes), genomes.lengths, sizes)
    return sizes


@inlined
def _marks(head: int) -> tuple[bool, int, int]:
    """Whether a gene adds an atom, and how many blocks it opens and closes."""
    if head & SILENT:
        return False, 0, 0
    return low(head) != NO_ATOM, head >> OPENS_SHIFT & MOST_OPENS, low(head >> LOW_BITS)


@kernel
def _count_points(genes: Indices, lengths: Indices, sizes: Indices) -> None:
    for genome in range(len(lengths)):
        points = 1
        for index in range(lengths[genome]):
            has_atom, opens, _ = _marks(genes[genome, index, HEAD])
            points += has_atom + opens
        sizes[genome] = points


@kernel
def _code_words(genes: Indices, lengths: Indices) -> int:
    """Enough for the programs, with the padding that `open_block` reads."""
    total = 4
    for genome in range(len(lengths)):
        total += _CODE_WORDS * (lengths[genome] + 1)
        for index in range(lengths[genome]):
            total += genes[genome, index, VALUE] if STRING < low(genes[genome, index, HEAD]) < BLOCK else 0
    return total


@kernel
def _translate(
    genes: Indices, lengths: Indices, max_points: int, scratch: Indices, code: Indices, programs: Indices
) -> None:
    """For each open block, `starts` has where its items begin in `items`, and `owed` how many siblings follow it."""
    items, starts, owed, free = data(scratch[0]), data(scratch[1]), data(scratch[2]), data(code)
    for genome in range(len(lengths)):
        count = depth = 0
        for index in range(lengths[genome] + 1):
            closes = _MOST_ITEMS * index  # after the last gene, all that is open
            if index < lengths[genome]:
                gene = data(genes[genome, index])
                has_atom, opens, closes = _marks(gene[HEAD])
                if has_atom:
                    items[count], free = _atom(gene, free)
                    count += 1
                if opens:
                    starts[depth], owed[depth] = count, opens - 1
                    depth += 1
            while closes and depth:
                start = starts[depth - 1]
                items[start], free = _block(advance(items, start), count - start, free)
                count, closes = start + 1, closes - 1
                starts[depth - 1] = count
                owed[depth - 1] -= 1
                depth -= owed[depth - 1] < 0
        programs[genome], free = _block(items, count, free)
        if points_of(programs[genome]) > max_points:
            programs[genome], free = _block(items, 0, free)


@inner
def _block(items: Pointer, count: int, free: Pointer) -> tuple[int, Pointer]:
    points = nesting = 0
    for index in range(count):
        free[HEADER + count - 1 - index] = items[index]
        points, nesting = points + points_of(items[index]), max(nesting, nesting_of(items[index]))
    return seal(free, count, points, nesting), advance(free, HEADER + count)


@inlined
def payload_of(gene: Pointer) -> Pointer:
    return pointer_at(address(advance(gene, PAYLOAD)), BYTE)


@inlined
def _atom(gene: Pointer, free: Pointer) -> tuple[int, Pointer]:
    opcode, count, payload = low(gene[HEAD]), gene[VALUE], payload_of(gene)
    if opcode > BLOCK:
        return gene[VALUE] << LOW_BITS | opcode, free
    if opcode < STRING:
        return pack(advance(gene, VALUE), opcode), free
    if opcode == STRING:
        free[0] = pack(payload, count)
        return pack(free, opcode), advance(free, 1)
    free[0] = pack(advance(free, 1), count)
    for index in range(count):
        word, shift, more = 0, 0, True
        while more:
            word, shift, more = word | (payload[0] & 127) << shift, shift + 7, payload[0] >= 128
            payload = advance(payload, 1)
        free[1 + index] = pack(payload, word) if opcode == VECTOR_STRING else word
        payload = advance(payload, word if opcode == VECTOR_STRING else 0)
    return pack(free, opcode), advance(free, 1 + count)

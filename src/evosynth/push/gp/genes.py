"""Genes of Plush and Plushy genomes.

A gene is a row of words that refers to nothing outside itself, so populations can be copied and saved as they are:

- the head: the opcode, how many blocks close after it, how many it opens, and whether it is silent
- the value: a scalar literal's word, a sequence's length, or an instruction's operand plus one
- the payload: a string's bytes, or a vector's words in base 128, where a string is its length and then its bytes

A Plushy `close` is a gene with no atom and one close, so one translation serves both kinds of genome.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from evosynth.core.errors import InputError
from evosynth.core.population import Genomes
from evosynth.push.encoding import call_word, scalar_word
from evosynth.push.instructions.definition import VECTOR_ELEMENTS
from evosynth.push.instructions.table import INSTRUCTIONS
from evosynth.push.native.memory import EMPTY_VECTOR, LOW, LOW_BITS, STACKS
from evosynth.push.tree import Call, Item, Literal, tokens

HEAD, VALUE, PAYLOAD = range(3)
NO_ATOM = LOW
ONE_CLOSE = 1 << LOW_BITS
CLOSES = LOW * ONE_CLOSE
OPENS_SHIFT, MOST_OPENS = 2 * LOW_BITS, 3
SILENT = 1 << 3 * LOW_BITS


class Gene(NamedTuple):
    atom: Literal | Call | None
    close: int = 0
    silent: bool = False
    bare: bool = False
    """A bare instruction opens no blocks, and a bare gene with no atom opens one. They can spell any program."""

    @property
    def opens(self) -> int:
        if self.bare:
            return int(self.atom is None)
        return INSTRUCTIONS[self.atom.name].opens if isinstance(self.atom, Call) else 0


CLOSE = Gene(None, close=1)


def spelt_out(block: Item) -> list[Gene]:
    """A genome that translates to this block."""
    inside = list(tokens(block))[1:-1]
    return [CLOSE if token == ")" else Gene(None if isinstance(token, str) else token, bare=True) for token in inside]


def gene_rows(genes: Sequence[Gene]) -> NDArray[np.int64]:
    """A row of words for each, as wide as the widest needs."""
    if not all(0 <= gene.close <= LOW for gene in genes):
        raise InputError(f"a gene closes from 0 to {LOW} blocks")
    fields = [_fields(gene.atom) for gene in genes]
    payload_words = -(-max((len(payload) for *_, payload in fields), default=0) // 8)
    rows = np.zeros((len(genes), PAYLOAD + payload_words), np.int64)
    rows[:, HEAD] = [
        opcode | gene.close * ONE_CLOSE | gene.opens << OPENS_SHIFT | gene.silent * SILENT
        for gene, (opcode, *_) in zip(genes, fields, strict=True)
    ]
    rows[:, VALUE] = [value for _, value, _ in fields]
    payloads = b"".join(payload.ljust(8 * payload_words, b"\0") for *_, payload in fields)
    rows[:, PAYLOAD:] = np.frombuffer(payloads, np.int64).reshape(len(genes), payload_words)
    return rows


def _fields(atom: Literal | Call | None) -> tuple[int, int, bytes]:
    if atom is None:
        return NO_ATOM, 0, b""
    if isinstance(atom, Call):
        return call_word(atom) & LOW, call_word(atom) >> LOW_BITS, b""
    if atom.stack == "vector":
        return EMPTY_VECTOR, 0, b""
    opcode = STACKS.index(atom.stack)
    if atom.stack == "string":
        return opcode, len(atom.value), atom.value.encode("latin-1")
    if atom.stack in VECTOR_ELEMENTS:
        return opcode, len(atom.value), b"".join(_element(VECTOR_ELEMENTS[atom.stack], value) for value in atom.value)
    return opcode, scalar_word(atom.stack, atom.value), b""


def _element(stack: str, value: Any) -> bytes:
    rest = len(value) if stack == "string" else scalar_word(stack, value) % 2**64
    digits = bytearray()
    while rest >= 128:
        digits.append(128 | rest & 127)
        rest >>= 7
    return bytes([*digits, rest]) + (value.encode("latin-1") if stack == "string" else b"")


def blank_genomes(count: int, capacity: int, width: int) -> Genomes:
    gene = np.dtype([("words", np.int64, (width,))])
    return Genomes(np.empty((count, capacity), gene), np.zeros(count, np.int64))


def words_of(genomes: Genomes) -> NDArray[np.int64]:
    """A view by genome, gene and word."""
    return genomes.genes.view(np.int64).reshape(*genomes.genes.shape, genomes.genes.itemsize // 8)


def to_genomes(genomes: Sequence[Sequence[Gene]], capacity: int = 1, width: int = PAYLOAD) -> Genomes:
    """`capacity` and `width` are least values; to breed with a pool, give its own."""
    rows = gene_rows([gene for genome in genomes for gene in genome])
    result = blank_genomes(len(genomes), max([capacity, *map(len, genomes)]), max(width, rows.shape[1]))
    result.lengths[:] = [len(genome) for genome in genomes]
    words_of(result)[:] = 0
    words_of(result)[np.arange(result.genes.shape[1]) < result.lengths[:, None], : rows.shape[1]] = rows
    return result

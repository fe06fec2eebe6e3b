"""Between steps and their slots, which all have one width.

A genome is a row of bytes with an equal share for each function: its slots, a return, and in the last byte their count.
"""

import functools
from collections.abc import Sequence
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from evosynth.core.errors import InputError
from evosynth.core.intrinsics import Pointer, advance, data, move, pointer_at, shift_down, wrapping_multiply
from evosynth.core.kernel import inlined, kernel
from evosynth.core.population import Genomes, Indices
from evosynth.register.cgps.dialect import LINKED, Dialect, Functions, Op
from evosynth.register.cgps.targets import INTERPRETER, TARGETS
from evosynth.register.layout import Record

Bytes: TypeAlias = NDArray[np.uint8]

OPERAND_DRAWS = 4096
_MULTIPLIER = 0x2545F4914F6CDD1D
_SIZES = ("width", "capacity", "functions", "share", "row", "return_size", "registers", "inputs", "operands")
_LAYOUT = np.dtype(
    [(name, np.int64) for name in (*_SIZES, "operation_count", "step_count", "slots", "buckets", "bucket_mask")]
    + [("operations", np.int64, len(Op)), ("linked", np.int64, len(LINKED))]
    + [("return", np.uint8, 8), ("operand_draws", np.int16, OPERAND_DRAWS)]
)


class Codec:
    def __init__(self, dialect: Dialect, target: str) -> None:
        self.dialect, self.target = dialect, target
        self.assembler = assembler = None if target == INTERPRETER else TARGETS[target].assembler(dialect)
        self.footer, alignment = (assembler.RETURN, assembler.ALIGNMENT) if assembler else (b"", 4)
        normal = {step: number for number, step in enumerate(dialect.steps) if dialect.number(step) == number}
        if assembler:
            codes = {step: assembler.slot(step) for step in normal}
            self.width = max(map(len, codes.values()))
            codes = {step: assembler.padded(code, self.width) for step, code in codes.items()}
        else:
            self.width, codes = 4, {step: number.to_bytes(4, "little") for step, number in normal.items()}
        self.slots = np.frombuffer(b"".join(map(codes.__getitem__, dialect.steps)), np.uint8).reshape(-1, self.width)
        self.functions = 1 + dialect.subfunctions
        self.share = dialect.max_length * self.width + len(self.footer) + alignment
        self.row = self.functions * self.share
        self._buckets = np.full(2 << len(normal).bit_length(), -1, np.int32)
        self.layout = self._layout()
        _fill_buckets(self.layout, np.array(list(normal.values())))

    def _layout(self) -> NDArray[np.void]:
        dialect, layout = self.dialect, np.zeros(1, _LAYOUT)
        quantiles = (np.arange(OPERAND_DRAWS) + 0.5) / OPERAND_DRAWS
        fields = {
            **{name: getattr(self, name) for name in ("width", "functions", "share", "row")},
            **{name: getattr(dialect, name) for name in ("registers", "inputs", "operands")},
            "capacity": dialect.max_length,
            "return_size": len(self.footer),
            "operation_count": len(dialect.operations),
            "step_count": len(self.slots),
            "slots": self.slots.ctypes.data,
            "buckets": self._buckets.ctypes.data,
            "bucket_mask": len(self._buckets) - 1,
            "operand_draws": np.searchsorted(dialect.operand_weights().cumsum(), quantiles),
        }
        for name, value in fields.items():
            layout[name] = value
        layout["operations"][0, : len(dialect.operations)] = dialect.operations
        layout["linked"][0, : len(dialect.linked)] = [function.address for function in dialect.linked]
        layout["return"][0, : len(self.footer)] = list(self.footer)
        return layout

    def encode(self, programs: Sequence[Functions]) -> Genomes:
        genes = np.zeros((len(programs), self.functions, self.share), np.uint8)
        for shares, functions in zip(genes, programs, strict=True):
            for share, steps in zip(shares, functions, strict=True):
                code = self.slots[list(map(self.dialect.number, steps))].tobytes() + self.footer
                share[: len(code)], share[-1] = np.frombuffer(code, np.uint8), len(steps)
        return Genomes(genes.reshape(-1, self.row), genes[:, :, -1].sum(axis=1, dtype=np.int64))

    def decode(self, genomes: Genomes, row: int = 0) -> Functions:
        numbers = np.empty((self.functions, self.dialect.max_length), np.int64)
        self.rewrite(genomes[row : row + 1], np.empty((1, self.row), np.uint8), numbers)
        counts = genomes.genes[row, self.share - 1 :: self.share].tolist()
        steps = self.dialect.steps
        return [
            [steps[number] for number in some[:count].tolist()] for some, count in zip(numbers, counts, strict=True)
        ]

    def rewrite(self, genomes: Genomes, copies: Bytes, numbers: Indices | None = None) -> None:
        """Write each genome afresh from the table, so that nothing but valid slots reaches the copy."""
        genes = np.ascontiguousarray(genomes.genes)
        numbers = np.empty((self.functions, self.dialect.max_length), np.int64) if numbers is None else numbers
        if (genes.dtype, genes.shape) != (copies.dtype, copies.shape) or not _rewrite(
            self.layout, genes, copies, numbers
        ):
            raise InputError("these genomes were not made with the same settings on the same kind of processor")


@functools.lru_cache(8)
def codec_for(dialect: Dialect, target: str) -> Codec:
    return Codec(dialect, target)


@inlined
def slot_of(layout: Record, number: int) -> Pointer:
    return pointer_at(layout.slots + number * layout.width, np.uint8)


@inlined
def _bucket_of(layout: Record, slot: Pointer) -> Pointer:
    """Where the slot's number is kept, or else an empty bucket for it."""
    digest = 0
    for index in range(layout.width):
        digest = wrapping_multiply(digest ^ slot[index], _MULTIPLIER)
    place = shift_down(digest, 40)
    while True:
        bucket = advance(pointer_at(layout.buckets, np.int32), place & layout.bucket_mask)
        if bucket[0] < 0:
            return bucket
        known, difference = slot_of(layout, bucket[0]), 0
        for index in range(layout.width):
            difference |= known[index] ^ slot[index]
        if difference == 0:
            return bucket
        place += 1


@inlined
def number_of(layout: Record, slot: Pointer) -> int:
    """The step that a slot encodes, or -1."""
    return _bucket_of(layout, slot)[0]


@inlined
def fields_of(layout: Record, number: int) -> tuple[int, int, int, int]:
    """The place of a step's operation in the dialect, and its target, register and operand."""
    head, operand = divmod(number, layout.operands)
    head, register = divmod(head, layout.registers)
    return head // layout.registers, head % layout.registers, register, operand


@inlined
def length_of(layout: Record, body: Pointer) -> int:
    return np.int64(body[layout.share - 1])  # type: ignore[return-value]


@inlined
def seal(layout: Record, body: Pointer, length: int) -> None:
    move(advance(body, length * layout.width), data(layout["return"]), layout.return_size)
    body[layout.share - 1] = length


@kernel
def _fill_buckets(layouts: NDArray[np.void], numbers: Indices) -> None:
    for number in numbers:
        _bucket_of(layouts[0], slot_of(layouts[0], number))[0] = number


@kernel
def _rewrite(layouts: NDArray[np.void], genes: Bytes, copies: Bytes, numbers: Indices) -> bool:
    layout = layouts[0]
    for function in range(len(genes) * layout.functions):
        body, copy = advance(data(genes), function * layout.share), advance(data(copies), function * layout.share)
        length = length_of(layout, body)
        if length > layout.capacity:
            return False
        for index in range(length):
            number = number_of(layout, advance(body, index * layout.width))
            if number < 0:
                return False
            numbers[function % layout.functions, index] = number
            move(advance(copy, index * layout.width), slot_of(layout, number), layout.width)
        seal(layout, copy, length)
    return True

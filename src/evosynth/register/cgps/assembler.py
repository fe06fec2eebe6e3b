"""What a processor must encode, and the slots and shared routines that are made from that.

A value is one number for scalar code, and one vector of cases otherwise. A function's body is its slots and a return.
"""

from abc import ABC, abstractmethod
from enum import IntEnum
from typing import NamedTuple, TypeAlias

import numpy as np

from evosynth.register.cgps.dialect import CALLS, LINKED, MAX_REGISTERS, Dialect, Op, Step


class Base(IntEnum):
    """The registers that hold addresses."""

    LEVEL = 0
    """The running function's record: the words below, then its saved registers, then its arguments as inputs."""
    CASES = 1
    """The inputs of the current cases, then their expected output."""
    END = 2
    OUT = 3
    CONSTANTS = 4


BODY = 0
"""A record's first word is the address of the body. The next are the values of the other bases, by their numbers."""
CALL_TABLE = len(Base)
LINKED_ADDRESSES = CALL_TABLE + len(CALLS) + len(LINKED)
LANES, LANE_CALLER, _IGNORED = range(LINKED_ADDRESSES + len(LINKED), LINKED_ADDRESSES + len(LINKED) + 3)
RECORD_HEAD = 192

ARGUMENTS = (MAX_REGISTERS, MAX_REGISTERS + 1)
SCRATCH, SPECIAL, TOTAL = range(MAX_REGISTERS + 2, MAX_REGISTERS + 5)
"""`SPECIAL` holds 31 for masking shift counts, or 0.0."""
_FIRST_INPUT = TOTAL + 1


class Memory(NamedTuple):
    base: Base
    offset: int = 0


Source: TypeAlias = int | Memory


class Routines(NamedTuple):
    """Code that all programs share, and the offset of each entry."""

    code: bytes
    sum_errors: int
    """Runs a body on each value from `CASES` to `END`, and stores each lane's sum of squared errors at `OUT`."""
    store_outputs: int
    empty_body: int
    headers: tuple[int, ...]
    """The call table."""
    ends: dict[int, int]


class Assembler(ABC):
    RETURN: bytes
    ALIGNMENT: int
    CONSTANT_BIAS = 0
    """The constant that `Base.CONSTANTS` points to."""

    def __init__(self, dialect: Dialect, vector_bytes: int = 0) -> None:
        self.dialect = dialect
        self.item = np.dtype(dialect.numbers).itemsize
        self.stride = vector_bytes or self.item
        self.lanes = self.stride // self.item
        self.record_bytes = -(-(RECORD_HEAD + (_FIRST_INPUT + dialect.inputs) * self.stride) // 64) * 64

    @abstractmethod
    def operate(self, operation: Op, target: int, register: int, source: Source) -> bytes: ...

    @abstractmethod
    def move(self, target: int, source: Source) -> bytes: ...

    @abstractmethod
    def store(self, place: Memory, register: int) -> bytes: ...

    @abstractmethod
    def clear_total(self) -> bytes: ...

    @abstractmethod
    def add_square(self, register: int) -> bytes:
        """Add a register's square to the total, as a float, rounding the product and then the sum."""

    @abstractmethod
    def store_total(self, place: Memory) -> bytes: ...

    @abstractmethod
    def load_total(self, place: Memory) -> bytes: ...

    @abstractmethod
    def call_compiled(self, place: Memory, result: Memory, number: int) -> bytes:
        """Call a Numba function of `LEVEL` and a number. Of our registers, only `LEVEL` survives it."""

    @abstractmethod
    def point(self, base: Base, place: Memory) -> bytes: ...

    @abstractmethod
    def load_base(self, base: Base, place: Memory) -> bytes: ...

    @abstractmethod
    def store_base(self, place: Memory, base: Base) -> bytes: ...

    @abstractmethod
    def call(self, place: Memory) -> bytes:
        """Call the address that is stored there. The code does not depend on where it lies."""

    @abstractmethod
    def repeat(self, body: bytes) -> bytes:
        """The body, again and again until `CASES` is `END`."""

    @abstractmethod
    def function(self, body: bytes) -> bytes:
        """The body as a C function whose argument becomes `LEVEL`."""

    @abstractmethod
    def padded(self, code: bytes, width: int) -> bytes: ...

    def constant(self, index: int) -> Memory:
        return Memory(Base.CONSTANTS, (index - self.CONSTANT_BIAS) * self.stride)

    def slot(self, step: Step) -> bytes:
        """Not yet padded."""
        operation, target, register, operand = step
        source: Source = operand
        if operand >= self.dialect.first_constant:
            source = self.constant(operand - self.dialect.first_constant)
        elif operand >= self.dialect.registers:
            source = self._input(operand - self.dialect.registers)
        if operation >= Op.CALL_NEXT:
            header = _word(CALL_TABLE + self.dialect.calls.index(operation))
            given = self.move(ARGUMENTS[0], register) + self.move(ARGUMENTS[1], source)
            return given + self.call(header) + self.move(target, ARGUMENTS[0])
        return self.move(target, source) if operation is Op.COPY else self.operate(operation, target, register, source)

    def routines(self) -> Routines:
        out, expected = Memory(Base.OUT), self._input(self.dialect.inputs)
        add_error = self.operate(Op.SUBTRACT, 0, 0, expected) + self.add_square(0)
        keep_output = self.store(out, 0) + self.point(Base.OUT, Memory(Base.OUT, self.stride))
        pieces = [
            self.function(self.clear_total() + self._each_value(add_error) + self.store_total(out)),
            self.function(self._each_value(keep_output)),
            self.RETURN,
            *(self._header(distance + 1) for distance in range(self.dialect.subfunctions)),
            *map(self._linked_header, range(len(self.dialect.linked))),
        ]
        code, ends = b"", {}
        for piece in pieces:
            ends[len(code)] = len(code) + len(piece)
            code += piece + bytes(-len(piece) % 64)
        sum_errors, store_outputs, empty_body, *headers = ends
        return Routines(code, sum_errors, store_outputs, empty_body, tuple(headers), ends)

    def _input(self, position: int) -> Memory:
        return Memory(Base.CASES, position * self.stride)

    def _saved(self, register: int) -> Memory:
        return Memory(Base.LEVEL, RECORD_HEAD + register * self.stride)

    def _load_bases(self) -> bytes:
        special = self.move(SPECIAL, self.constant(self.dialect.constants.index(0 if self.dialect.is_float else 31)))
        return b"".join(self.load_base(base, _word(base)) for base in Base if base is not Base.LEVEL) + special

    def _each_value(self, use_output: bytes) -> bytes:
        dialect = self.dialect
        inputs = (self.move(register, self._input(register % dialect.inputs)) for register in range(dialect.registers))
        onward = self.point(Base.CASES, self._input(dialect.inputs + 1))
        return self._load_bases() + self.repeat(b"".join([*inputs, self.call(_word(BODY)), use_output, onward]))

    def _header(self, distance: int) -> bytes:
        """Gives the callee registers of its own, and its two arguments by turns in them and in place of the inputs."""
        registers, step = range(self.dialect.registers), distance * self.record_bytes
        return b"".join(
            [
                *(self.store(self._saved(register), register) for register in registers),
                self.store_base(_word(Base.CASES), Base.CASES),
                self.point(Base.LEVEL, Memory(Base.LEVEL, step)),
                *(self.store(self._saved(_FIRST_INPUT + n), ARGUMENTS[n % 2]) for n in range(self.dialect.inputs)),
                self.point(Base.CASES, self._saved(_FIRST_INPUT)),
                *(self.move(register, ARGUMENTS[register % 2]) for register in registers),
                self.call(_word(BODY)),
                self.move(ARGUMENTS[0], 0),
                self.point(Base.LEVEL, Memory(Base.LEVEL, -step)),
                self.load_base(Base.CASES, _word(Base.CASES)),
                *(self.move(register, self._saved(register)) for register in registers),
                self.RETURN,
            ]
        )

    def _linked_header(self, number: int) -> bytes:
        registers = (*range(self.dialect.registers), *ARGUMENTS)
        return b"".join(
            [
                *(self.store(self._saved(register), register) for register in registers),
                *(self.store_base(_word(base), base) for base in Base if base is not Base.LEVEL),
                self.store_total(self._saved(TOTAL)),
                self.call_compiled(_word(LANE_CALLER), _word(_IGNORED), number),
                self.load_total(self._saved(TOTAL)),
                self._load_bases(),
                *(self.move(register, self._saved(register)) for register in registers),
                self.RETURN,
            ]
        )


def _word(index: int) -> Memory:
    return Memory(Base.LEVEL, 8 * index)

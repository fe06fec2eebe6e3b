"""The instructions that one run may use, whatever processor runs them."""

import functools
import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import Literal, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from evosynth.core.errors import InputError, unknown_name
from evosynth.primitives.linked.external import External

Numbers: TypeAlias = Literal["int32", "float32", "float64"]

MAX_REGISTERS = 8
MAX_LENGTH = 128
MAX_SUBFUNCTIONS = 2
"""Each level of calls can multiply a program's running time by its length."""
CONSTANTS = 256
_ZERO = CONSTANTS // 2


class Op(IntEnum):
    ADD = 0
    SUBTRACT = 1
    MULTIPLY = 2
    SHIFT_LEFT = 3
    SHIFT_RIGHT = 4
    XOR = 5
    AND = 6
    OR = 7
    DIVIDE = 8
    """An infinite quotient becomes NaN, so that no later division hides it."""
    SQUARE_ROOT = 9
    COPY = 10
    CALL_NEXT = 11
    """Calls count from the caller, so they are valid in any function. One past the last gives its first argument."""
    CALL_SECOND = 12
    LINKED_1, LINKED_2, LINKED_3, LINKED_4, LINKED_5, LINKED_6 = range(13, 19)


WORD_OPERATIONS = tuple(Op)[: Op.DIVIDE]
FLOAT_OPERATIONS = (Op.ADD, Op.SUBTRACT, Op.MULTIPLY, Op.DIVIDE, Op.SQUARE_ROOT, Op.COPY)
CALLS = (Op.CALL_NEXT, Op.CALL_SECOND)
LINKED = tuple(Op)[Op.LINKED_1 :]
SHIFTS = (Op.SHIFT_LEFT, Op.SHIFT_RIGHT)
UNARY = (Op.SQUARE_ROOT, Op.COPY)
"""These read only the operand."""
_COMMUTATIVE = (Op.ADD, Op.MULTIPLY, Op.XOR, Op.AND, Op.OR)

_MANTISSAS = (1, 1.2, 1.5, 1.8, 2, 2.5, 3, 3.5, 4, 4.5, 5, 6, 7, 8, 9)
_MAGNITUDES = [float(f"{m}e{e}") for m in _MANTISSAS for e in range(-4, 4)] + [11, 13, 14, 16, 24, math.e, math.pi]
_FLOATS = tuple(map(float, sorted([-10_000, *(-m for m in _MAGNITUDES), 0, *_MAGNITUDES])))
"""In order, so that flipping a low bit of a constant's index gives a nearby value."""


class Step(NamedTuple):
    """`target = operation(register, operand)`. Operands number the registers, then the inputs, then the constants."""

    operation: Op
    target: int
    register: int
    operand: int


Functions: TypeAlias = Sequence[Sequence[Step]]
"""A program: its main function, then its subfunctions."""


@dataclass(frozen=True)
class Dialect:
    numbers: Numbers
    arithmetic: tuple[Op, ...]
    inputs: int
    registers: int = 4
    max_length: int = 32
    subfunctions: int = 0
    linked: tuple[External, ...] = ()

    @property
    def is_float(self) -> bool:
        return self.numbers != "int32"

    @property
    def operations(self) -> tuple[Op, ...]:
        return (*self.arithmetic, *self.calls)

    @property
    def calls(self) -> tuple[Op, ...]:
        """In the order of the call table."""
        return (*CALLS[: self.subfunctions], *LINKED[: len(self.linked)])

    @property
    def constants(self) -> Sequence[float]:
        return _FLOATS if self.is_float else range(-_ZERO, _ZERO)

    @property
    def first_constant(self) -> int:
        return self.registers + self.inputs

    @property
    def operands(self) -> int:
        return self.first_constant + CONSTANTS

    @functools.cached_property
    def steps(self) -> tuple[Step, ...]:
        """Every combination of fields, in its normal form, at the place that `number` gives."""
        registers = range(self.registers)
        fields = itertools.product(self.operations, registers, registers, range(self.operands))
        return tuple(itertools.starmap(self._normal, fields))

    def number(self, step: Step) -> int:
        head = (self.operations.index(step.operation) * self.registers + step.target) * self.registers + step.register
        return head * self.operands + step.operand

    def normal(self, step: Step) -> Step:
        return self.steps[self.number(step)]

    def _normal(self, operation: Op, target: int, register: int, operand: int) -> Step:
        """Steps that some processor encodes alike must be alike on all, or runs would differ between them."""
        if operation in _COMMUTATIVE and operand == target:
            register, operand = operand, register
        elif operation in UNARY:
            register = 0
        elif operation in SHIFTS and operand >= self.first_constant:
            operand = self.first_constant + _ZERO + (operand - self.first_constant) % 32
        elif operation in SHIFTS:
            operand %= self.registers
        return Step(operation, target, register, operand)

    def operand_weights(self) -> NDArray[np.float64]:
        """Half are registers and a fifth inputs. Of the constants, the plain ones are the likeliest."""
        size = np.abs(np.array(self.constants, np.float64))
        scale = np.maximum(size, 1 / np.where(size > 0, size, 1))
        plainness = np.where(size == size.round(), 1, 0.3) / (1 + scale) ** 2
        registers, inputs = np.full(self.registers, 0.5 / self.registers), np.full(self.inputs, 0.2 / self.inputs)
        return np.concatenate([registers, inputs, 0.3 * plainness / plainness.sum()])


def arithmetic_named(names: Sequence[str] | None, numbers: Numbers) -> tuple[Op, ...]:
    """All that suit the numbers, if none are named."""
    known = {op.name.lower(): op for op in (WORD_OPERATIONS if numbers == "int32" else FLOAT_OPERATIONS)}
    for name in names or ():
        if name not in known:
            raise unknown_name(f"operation on {numbers}", name, known)
    if names is not None and not names:
        raise InputError("name at least one operation")
    return tuple(op for name, op in known.items() if names is None or name in names)

"""A register program as a tree of named parts: what is exported, and what is saved."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeAlias

from evosynth.core.types import Signature, Type, Value
from evosynth.register.variants import VARIANTS, Form, Variant, opcode_of


@dataclass(frozen=True, slots=True)
class Register:
    type: Type
    number: int


@dataclass(frozen=True, slots=True)
class Input:
    position: int


@dataclass(frozen=True, slots=True)
class Constant:
    type: Type
    value: Value

    def __hash__(self) -> int:
        return hash((self.type, repr(self.value)))


Operand: TypeAlias = Register | Input | Constant


@dataclass(frozen=True, slots=True)
class Instruction:
    variant: Variant
    target: Register | None
    operands: tuple[Operand, ...]
    body: tuple["Instruction", ...] = ()
    otherwise: tuple["Instruction", ...] = ()


@dataclass(frozen=True, slots=True)
class Program:
    signature: Signature
    initial: Mapping[Register, Input | Constant]
    """Every register that is used, with the value that it starts from."""
    results: tuple[Register, ...]
    decimals: Mapping[int, int]
    """The outputs that are rounded at the end, each with its number of places."""
    instructions: tuple[Instruction, ...] = ()


def flattened(instructions: Sequence[Instruction]) -> Iterator[Instruction]:
    for instruction in instructions:
        yield instruction
        yield from flattened((*instruction.body, *instruction.otherwise))


def footer(program: Program) -> Iterator[Instruction]:
    for position, places in program.decimals.items():
        result = program.results[position]
        lifted = (0,) if result.type is Type.FLOATS else ()
        variant = VARIANTS[opcode_of("round_to", form=Form.LIFT if lifted else Form.PLAIN, lifted=lifted)]
        yield Instruction(variant, result, (result, Constant(Type.INT, places)))

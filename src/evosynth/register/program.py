"""A register program as a tree of named parts: what is exported, and what is saved."""

from dataclasses import dataclass
from typing import TypeAlias

from evosynth.core.types import Signature, Type, Value
from evosynth.register.variants import Variant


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
    """Every register is written before it is read."""

    signature: Signature
    instructions: tuple[Instruction, ...]
    results: tuple[Register, ...]

"""A register program as a tree of named parts: what is exported, and what is saved."""

import functools
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeAlias

from evosynth.core.types import Column, Signature, Type, Value
from evosynth.primitives.catalogue import OPERATIONS
from evosynth.primitives.operation import MAX_ARGUMENTS, Operation, call_of
from evosynth.register.variants import VARIANTS, Form, Jump, Variant, opcode_of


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
    jump: Jump = Jump.NONE


@dataclass(frozen=True, slots=True)
class Program:
    signature: Signature
    initial: Mapping[Register, Input | Constant]
    """Every register that is used, with the value that it starts from."""
    results: tuple[Register, ...]
    decimals: Mapping[int, int]
    """The outputs that are rounded at the end, each with its number of places."""
    instructions: tuple[Instruction, ...] = ()
    subfunctions: tuple["Program", ...] = ()
    """Only the main function has these. Each has one output, and registers of its own."""

    @property
    def functions(self) -> tuple["Program", ...]:
        """In the order of the call table."""
        return (self, *self.subfunctions)


def is_callable(signature: Signature) -> bool:
    return len(signature.inputs) <= MAX_ARGUMENTS and len(signature.outputs) == 1


def subfunction_signature(arguments: Sequence[Type], result: Type) -> Signature:
    return Signature(tuple(map(Column, "abc", arguments)), (Column("result", result),))


def call_operation(callee: int, signature: Signature) -> Operation:
    """The operation that calls one of a program's own functions."""
    return _call_operation(callee, tuple(column.type for column in signature.inputs), signature.outputs[0].type)


@functools.cache
def _call_operation(callee: int, arguments: tuple[Type, ...], result: Type) -> Operation:
    parameters, spelling = call_of(f"helper_{callee}", arguments)
    return Operation(f"call_{callee}", None, parameters, result, spelling, None, (Type.INT,), 12, True, callee)


def added_operations(program: Program) -> tuple[Operation, ...]:
    """The calls of its own and of linked functions that a program makes."""
    used = (step.variant.operation for function in program.functions for step in flattened(function.instructions))
    return tuple(operation for operation in dict.fromkeys(used) if operation.name not in OPERATIONS)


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

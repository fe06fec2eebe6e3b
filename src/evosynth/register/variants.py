"""The instruction set: every operation, at each of its types, in each form that fits it."""

import functools
import itertools
from collections.abc import Iterator
from enum import IntEnum
from typing import NamedTuple

from evosynth.core.types import Type
from evosynth.primitives.catalogue import OPERATIONS
from evosynth.primitives.operation import Operation
from evosynth.register.layout import MAX_OPCODES


class Form(IntEnum):
    PLAIN = 0
    """`target = f(a, b)`"""
    LIFT = 1
    """`target = [f(x, b) for x in a]`, over one operand or several side by side."""
    KEEP = 2
    """`target = [x for x in a if f(x, b)]`"""
    DROP = 3
    """`target = [x for x in a if not f(x, b)]`"""
    IF = 4
    """`if f(a, b):` over the next few instructions, and `else:` over a few more."""
    WHILE = 5
    """`while f(a, b):`"""
    FOR = 6
    """`for target in f(a, b):`"""


class Jump(IntEnum):
    """How a block departs from the usual order. It is kept in the target field, which `if` and `while` leave free."""

    NONE = 0
    BREAK = 60
    """An `if` whose body ends by leaving the innermost loop. Outside a loop it is a plain `if`."""
    CONTINUE = 61
    RETURN = 62
    """An `if` whose body ends by going to the footer."""
    REPEAT = 63
    """A `while` that makes its first pass without the test."""


class Variant(NamedTuple):
    operation: Operation
    item: Type
    """What the operation's `Item` stands for."""
    form: Form
    lifted: tuple[int, ...]
    """The operands that are sequences of what the operation takes."""
    operands: tuple[Type, ...]
    target: Type | None


MAX_VARIANTS = MAX_OPCODES - 16
"""The last opcodes are for steps and slots that no instruction names."""
_LOOPED_OVER = ("copy", "range_to", "range_between", "positions")


def variants_of(operation: Operation, item: Type) -> Iterator[Variant]:
    operands, result = operation.operand_types(item), operation.result_type(item)
    yield Variant(operation, item, Form.PLAIN, (), operands, result)
    if result is Type.BOOL and operation.name != "choose":
        yield from (Variant(operation, item, form, (), operands, None) for form in (Form.IF, Form.WHILE))
    if result.element is not None and operation.name in _LOOPED_OVER:
        yield Variant(operation, item, Form.FOR, (), operands, result.element)
    if result.sequence is None or operation.name == "copy":
        return
    liftable = [index for index, operand in enumerate(operands) if operand.sequence is not None]
    for count in range(1, len(liftable) + 1):
        for lifted in itertools.combinations(liftable, count):
            widened = tuple(kind.sequence or kind if index in lifted else kind for index, kind in enumerate(operands))
            yield Variant(operation, item, Form.LIFT, lifted, widened, result.sequence)
            if result is Type.BOOL and count == 1 and widened[lifted[0]] is not Type.BOOLS:
                for form in (Form.KEEP, Form.DROP):
                    yield Variant(operation, item, form, lifted, widened, widened[lifted[0]])


VARIANTS = tuple(
    variant for operation in OPERATIONS.values() for item in operation.over for variant in variants_of(operation, item)
)
"""An instruction's opcode is its place here. Opcodes are never saved, so the order may change."""

OPCODES = {variant[:4]: opcode for opcode, variant in enumerate(VARIANTS)}


@functools.lru_cache(16)
def variants_with(added: tuple[Operation, ...]) -> tuple[Variant, ...]:
    """The instruction set of a language that also calls its own or linked functions."""
    return (*VARIANTS, *(variant for operation in added for variant in variants_of(operation, Type.INT)))


def opcode_of(name: str, item: Type = Type.INT, form: Form = Form.PLAIN, lifted: tuple[int, ...] = ()) -> int:
    return OPCODES[OPERATIONS[name], item, form, lifted]

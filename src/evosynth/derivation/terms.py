"""Programs as expressions. Each has a cost in bits: roughly, how unlikely a person would be to write it."""

import functools
import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TypeAlias, TypeGuard

from evosynth.core.types import Type, Value
from evosynth.primitives.catalogue import OPERATIONS
from evosynth.register.program import Constant
from evosynth.register.variants import VARIANTS, Form, Variant, opcode_of

NUMBERS = (Type.INT, Type.FLOAT)
LISTS = (Type.INTS, Type.FLOATS, Type.BOOLS, Type.STRS)
SEQUENCES = (Type.STR, *LISTS)
COMMONEST_WEIGHT = 32
"""An operation of this weight would cost nothing."""
CHOICE_COST, LOOP_COST = 5, 4
_LENGTHENING = {"concatenate", "append", "prepend", "repeat", "insert", "replace"}
_LENGTHENING |= {"join", "join_two", "join_integers", "surround", "integer_in_text"}


@dataclass(frozen=True, slots=True)
class Argument:
    position: int
    type: Type
    cost: float = field(default=1, compare=False)


@dataclass(frozen=True, slots=True)
class Element:
    """The current item of a sequence, in the loop that is `level` deep."""

    source: "Term"
    level: int
    type: Type
    cost: float = field(default=1, compare=False)


@dataclass(frozen=True, slots=True)
class Literal:
    constant: Constant
    type: Type
    cost: float = field(compare=False)


@dataclass(frozen=True, slots=True)
class Call:
    variant: Variant
    operands: tuple["Term", ...]
    type: Type
    cost: float = field(compare=False)


@dataclass(frozen=True, slots=True)
class Choice:
    """Only the part that is chosen is evaluated."""

    condition: "Term"
    chosen: "Term"
    other: "Term"
    type: Type
    cost: float = field(compare=False)


@dataclass(frozen=True, slots=True)
class Loop:
    """The `body` for the items of all sources side by side, where the `condition` holds."""

    elements: tuple[Element, ...]
    body: "Term"
    condition: "Term | None"
    type: Type
    cost: float = field(compare=False)


Term: TypeAlias = Argument | Element | Literal | Call | Choice | Loop


def literal(value: Value, kind: Type) -> Literal:
    return Literal(Constant(kind, value), kind, bits(value))


def call(name: str, *operands: Term, item: Type = Type.INT) -> Call:
    variant = VARIANTS[opcode_of(name, item)]
    assert variant.target is not None and variant.operands == tuple(operand.type for operand in operands)
    # A strategy has few operations to choose from, so its own are cheaper than those of the enumeration.
    own = math.log2(COMMONEST_WEIGHT / OPERATIONS[name].weight) / 2
    return Call(variant, operands, variant.target, own + sum(operand.cost for operand in operands))


def on_numbers(name: str, a: Term, b: Term) -> Call:
    """An operation on two integers, or its twin for floats."""
    return call(f"float_{name}" if a.type is Type.FLOAT else name, a, b)


def lifted(name: str, form: Form, *operands: Term) -> Call:
    """An operation on each item of its first operand."""
    variant = VARIANTS[opcode_of(name, Type.INT, form, (0,))]
    assert variant.target is not None
    return Call(variant, operands, variant.target, LOOP_COST + sum(operand.cost for operand in operands))


def choice(condition: Term, chosen: Term, other: Term) -> Choice:
    return Choice(condition, chosen, other, chosen.type, CHOICE_COST + condition.cost + chosen.cost + other.cost)


def loop(elements: tuple[Element, ...], body: Term, condition: Term | None = None) -> Loop:
    """Of the elements, it keeps those that are used."""
    parts = [body, condition] if condition else [body]
    used = tuple(element for element in elements if any(element in walk(part) for part in parts)) or elements[:1]
    assert body.type.sequence is not None
    cost = LOOP_COST + sum(part.cost for part in parts) + sum(element.source.cost for element in used)
    return Loop(used, body, condition, body.type.sequence, cost)


def joined(parts: list[Term]) -> Term:
    item = item_of(parts[0].type)
    return functools.reduce(lambda front, back: call("concatenate", front, back, item=item), parts)


def item_of(sequence: Type) -> Type:
    assert sequence.element is not None
    return sequence.element


def is_call(term: Term, *names: str) -> TypeGuard[Call]:
    """Whether it applies one of these operations."""
    return isinstance(term, Call) and term.variant.operation.name in names


def children(term: Term) -> tuple[Term, ...]:
    match term:
        case Call():
            return term.operands
        case Choice():
            return term.condition, term.chosen, term.other
        case Loop():
            return *(each.source for each in term.elements), term.body, *([term.condition] if term.condition else [])
    return ()


def walk(term: Term) -> Iterator[Term]:
    yield term
    for child in children(term):
        yield from walk(child)


def lengthens(term: Term) -> bool:
    """Whether it adds to a sequence anywhere. Cutting that down again is seldom the plain way to say a thing."""
    return any(is_call(part, *_LENGTHENING) for part in walk(term))


def may_fault(term: Term) -> bool:
    return any(isinstance(part, Call) and part.variant.operation.raises is True for part in walk(term))


def bits(value: Value) -> float:
    """The cost of writing a value down."""
    if isinstance(value, bool):
        return 1
    if isinstance(value, str):
        # Past its first characters, a text is no likelier to fit by accident.
        return 1 + sum(3.5 if character.isalnum() else 2.5 for character in value[:2]) + 0.7 * len(value[2:])
    if isinstance(value, list | tuple):
        return 2 + sum(map(bits, value))
    if value in (0, 1):
        return 1.5
    if isinstance(value, int) and value > 14 and 1 in (value.bit_count(), (value + 1).bit_count()):
        return 6  # a power of two, or a mask
    mantissa, exponent = f"{abs(value):.12e}".split("e")
    digits = mantissa.replace(".", "").rstrip("0")
    return 1 + 3.3 * len(digits) - 1.5 * (digits[-1] == "5" or digits in ("1", "2")) + (int(exponent) != 0)

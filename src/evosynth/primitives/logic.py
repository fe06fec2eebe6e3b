"""Copies, comparisons, truth values and choice."""

from evosynth.core.intrinsics import as_float
from evosynth.core.kernel import inlined, inner
from evosynth.core.types import Type
from evosynth.core.words import items, length
from evosynth.primitives.heap import Heap, spend
from evosynth.primitives.operation import ELEMENTS, AnyFloat, AnyItem, Bool, Float, Int, Item, Items, Str, operation

BY_LENGTH = -1
"""A `kind` that orders strings as `key=len` does."""


@inner
def _text_order(heap: Heap, a: int, b: int) -> int:
    shared, index = min(length(a), length(b)), 0
    while index < shared and items(a)[index] == items(b)[index]:
        index += 1
    spend(heap, index >> 2)
    return items(a)[index] - items(b)[index] if index < shared else length(a) - length(b)


@inlined
def precedes(heap: Heap, kind: int, a: int, b: int) -> bool:
    if kind == Type.FLOAT:
        return as_float(a) < as_float(b)
    if kind == Type.STR:
        return _text_order(heap, a, b) < 0
    return length(a) < length(b) if kind == BY_LENGTH else a < b


@inlined
def equals(heap: Heap, kind: int, a: int, b: int) -> bool:
    if kind == Type.FLOAT:
        return as_float(a) == as_float(b)
    if kind == Type.STR:
        return length(a) == length(b) and _text_order(heap, a, b) == 0
    return a == b


@operation("a", over=tuple(Type))
def copy(a: AnyItem) -> Item:
    return a


@operation("a if condition else b", over=tuple(Type), weight=2.5)
def choose(condition: Bool, a: Item, b: Item) -> Item:
    return a if condition else b


@operation("a == b", over=(Type.INT, Type.CHAR, Type.BOOL), weight=4)
def equal(a: Item, b: Item) -> Bool:
    return a == b


@operation("a != b", over=(Type.INT, Type.CHAR, Type.BOOL), weight=1.5)
def unequal(a: Item, b: Item) -> Bool:
    return a != b


@operation("a < b", over=(Type.INT, Type.CHAR), weight=5)
def less(a: AnyItem, b: Item) -> Bool:
    return a < b


@operation("a <= b", over=(Type.INT, Type.CHAR), weight=2)
def at_most(a: AnyItem, b: Item) -> Bool:
    return a <= b


@operation("a == b", weight=0.3)
def float_equal(a: Float, b: Float) -> Bool:
    return a == b


@operation("a < b", weight=3)
def float_less(a: AnyFloat, b: Float) -> Bool:
    return a < b


@operation("a <= b", weight=2)
def float_at_most(a: AnyFloat, b: Float) -> Bool:
    return a <= b


@operation("a < b", weight=0.3)
def text_less(heap: Heap, a: Str, b: Str) -> Bool:
    return _text_order(heap, a, b) < 0


@operation("xs == ys", over=ELEMENTS, weight=2)
def sequence_equal(heap: Heap, kind: int, xs: Items, ys: Items) -> Bool:
    if length(xs) != length(ys):
        return False
    spend(heap, length(xs) >> 2)
    index = 0
    while index < length(xs) and equals(heap, kind, items(xs)[index], items(ys)[index]):
        index += 1
    return index == length(xs)


@operation("a and b", weight=2)
def both(a: Bool, b: Bool) -> Bool:
    return a & b


@operation("a or b", weight=2)
def either(a: Bool, b: Bool) -> Bool:
    return a | b


@operation("not a")
def negation(a: Bool) -> Bool:
    return a ^ 1


@operation("int(a)", weight=0.7)
def truth_value(a: Bool) -> Int:
    return a


@operation("bool(xs)", over=ELEMENTS)
def has_items(xs: Items) -> Bool:
    return length(xs) != 0

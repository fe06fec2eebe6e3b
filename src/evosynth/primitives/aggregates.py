"""Searching, sorting and summing up lists and strings."""

from evosynth.core.intrinsics import add_with_overflow, advance, as_float, as_word, move, multiply_with_overflow
from evosynth.core.kernel import inlined, inner
from evosynth.core.types import Type
from evosynth.core.words import handle, items, length
from evosynth.primitives.floats import exact_float
from evosynth.primitives.heap import Heap, allocate, finite, fitted, require, spend
from evosynth.primitives.logic import BY_LENGTH, equals, precedes
from evosynth.primitives.operation import (
    ELEMENTS,
    ORDERED,
    AnyItem,
    Bool,
    Bools,
    Float,
    Floats,
    Int,
    Ints,
    Item,
    Items,
    Str,
    Strs,
    operation,
)

_NUMBERS = (Type.INT, Type.FLOAT)
_INSERTION_RUN = 16


@inner
def _locate(heap: Heap, kind: int, xs: int, x: int) -> int:
    index = 0
    while index < length(xs) and not equals(heap, kind, items(xs)[index], x):
        index += 1
    spend(heap, index >> 2)
    return index if index < length(xs) else -1


@inner
def _occurrences(heap: Heap, kind: int, xs: int, x: int) -> int:
    spend(heap, length(xs) >> 2)
    total = 0
    for index in range(length(xs)):
        total += equals(heap, kind, items(xs)[index], x)
    return total


@inlined
def _before(heap: Heap, kind: int, descending: bool, a: int, b: int) -> bool:
    return precedes(heap, kind, b if descending else a, a if descending else b)


@inner
def _extreme(heap: Heap, kind: int, highest: bool, xs: int) -> int:
    require(length(xs) > 0)
    spend(heap, length(xs) >> 1)
    best = items(xs)[0]
    for index in range(1, length(xs)):
        best = items(xs)[index] if _before(heap, kind, highest, items(xs)[index], best) else best
    return best


@inner
def _running_extreme(heap: Heap, kind: int, highest: bool, xs: int) -> int:
    out = allocate(heap, length(xs))
    for index in range(length(xs)):
        x = items(xs)[index]
        out[index] = x if index == 0 or _before(heap, kind, highest, x, out[index - 1]) else out[index - 1]
    return handle(out, length(xs))


@inner
def _sorted(heap: Heap, kind: int, descending: bool, xs: int) -> int:
    """A stable merge sort, from short runs sorted by insertion."""
    count = length(xs)
    out = allocate(heap, count)
    for index in range(count):
        x, place = items(xs)[index], index
        while place & (_INSERTION_RUN - 1) and _before(heap, kind, descending, x, out[place - 1]):
            out[place] = out[place - 1]
            place -= 1
        out[place] = x
    run = _INSERTION_RUN
    while run < count:
        source, out, place = out, allocate(heap, count), 0
        while place < count:
            left, middle, stop = place, min(place + run, count), min(place + 2 * run, count)
            right = middle
            while left < middle and right < stop:
                overtakes = _before(heap, kind, descending, source[right], source[left])
                out[place] = source[right if overtakes else left]
                place, left, right = place + 1, left + 1 - overtakes, right + overtakes
            move(advance(out, place), advance(source, left if left < middle else right), stop - place)
            place = stop
        run *= 2
    return handle(out, count)


@inlined
def _plus(kind: int, a: int, b: int) -> int:
    return as_word(finite(as_float(a) + as_float(b))) if kind == Type.FLOAT else fitted(add_with_overflow(a, b))


@inner
def _sum(heap: Heap, kind: int, xs: int) -> int:
    spend(heap, length(xs) >> 1)
    total = 0
    for index in range(length(xs)):
        total = _plus(kind, total, items(xs)[index])
    return total


@operation("x in xs", over=ELEMENTS, weight=2.5)
def contains(heap: Heap, kind: int, x: AnyItem, xs: Items) -> Bool:
    return _locate(heap, kind, xs, x) >= 0


@operation("xs.count(x)", over=ELEMENTS, weight=1.5)
def count(heap: Heap, kind: int, xs: Items, x: Item) -> Int:
    return _occurrences(heap, kind, xs, x)


@operation("xs.index(x)", over=ELEMENTS, weight=2, raises=True)
def index_of(heap: Heap, kind: int, xs: Items, x: Item) -> Int:
    position = _locate(heap, kind, xs, x)
    require(position >= 0)
    return position


@operation("min(xs)", over=ORDERED, weight=1.5, raises=True)
def lowest(heap: Heap, kind: int, xs: Items) -> Item:
    return _extreme(heap, kind, False, xs)


@operation("max(xs)", over=ORDERED, weight=1.5, raises=True)
def highest(heap: Heap, kind: int, xs: Items) -> Item:
    return _extreme(heap, kind, True, xs)


@operation("min(xs, key=len)", weight=0.3, raises=True)
def shortest(heap: Heap, xs: Strs) -> Str:
    return _extreme(heap, BY_LENGTH, False, xs)


@operation("max(xs, key=len)", weight=0.5, raises=True)
def longest(heap: Heap, xs: Strs) -> Str:
    return _extreme(heap, BY_LENGTH, True, xs)


@operation("max(xs, key=xs.count)", over=ORDERED, weight=0.3, raises=True)
def commonest(heap: Heap, kind: int, xs: Items) -> Item:
    require(length(xs) > 0)
    best, most = 0, 0
    for index in range(length(xs)):
        times = _occurrences(heap, kind, xs, items(xs)[index])
        if times > most:
            best, most = items(xs)[index], times
    return best


@operation("sorted(xs)", text="''.join(sorted(xs))", over=ORDERED, weight=1.5)
def ascending(heap: Heap, kind: int, xs: Items) -> Items:
    return _sorted(heap, kind, False, xs)


@operation("sorted(xs, reverse=True)", text="''.join(sorted(xs, reverse=True))", over=ORDERED, weight=0.5)
def descending(heap: Heap, kind: int, xs: Items) -> Items:
    return _sorted(heap, kind, True, xs)


@operation("sorted(xs, key=len)", weight=0.2)
def by_length(heap: Heap, xs: Strs) -> Strs:
    return _sorted(heap, BY_LENGTH, False, xs)


@operation("list(dict.fromkeys(xs))", text="''.join(dict.fromkeys(xs))", over=ORDERED, weight=0.8)
def distinct(heap: Heap, kind: int, xs: Items) -> Items:
    out, kept = allocate(heap, length(xs)), 0
    for index in range(length(xs)):
        out[kept] = items(xs)[index]
        kept += _locate(heap, kind, handle(out, kept), out[kept]) < 0
    return handle(out, kept)


@operation(
    "[x for x, _ in itertools.groupby(xs)]",
    text="''.join(c for c, _ in itertools.groupby(xs))",
    over=ORDERED,
    weight=0.2,
)
def without_repeats(heap: Heap, kind: int, xs: Items) -> Items:
    out, kept = allocate(heap, length(xs)), 0
    for index in range(length(xs)):
        out[kept] = items(xs)[index]
        kept += kept == 0 or not equals(heap, kind, out[kept - 1], out[kept])
    return handle(out, kept)


@operation("sum(xs)", over=_NUMBERS, weight=5)
def total(heap: Heap, kind: int, xs: Items) -> Item:
    return _sum(heap, kind, xs)


@operation("sum(xs) / len(xs)", over=_NUMBERS, raises=True)
def mean(heap: Heap, kind: int, xs: Items) -> Float:
    require(length(xs) > 0)
    word = _sum(heap, kind, xs)
    return (as_float(word) if kind == Type.FLOAT else exact_float(word)) / length(xs)


@operation("float(statistics.median(xs))", over=_NUMBERS, weight=0.3, raises=True)
def median(heap: Heap, kind: int, xs: Items) -> Float:
    require(length(xs) > 0)
    ordered = _sorted(heap, kind, False, xs)
    word = items(ordered)[length(xs) // 2]
    count = 2 - length(xs) % 2
    if count == 2:
        word = _plus(kind, items(ordered)[length(xs) // 2 - 1], word)
    return (as_float(word) if kind == Type.FLOAT else exact_float(word)) / count


@operation("math.prod(xs)", weight=0.5)
def product(heap: Heap, xs: Ints) -> Int:
    spend(heap, length(xs))
    result = 1
    for index in range(length(xs)):
        result = fitted(multiply_with_overflow(result, items(xs)[index]))
    return result


@operation("math.prod(xs, start=1.0)", weight=0.4)
def float_product(heap: Heap, xs: Floats) -> Float:
    spend(heap, length(xs))
    result = 1.0
    for index in range(length(xs)):
        result *= as_float(items(xs)[index])
    return finite(result)


@operation("list(itertools.accumulate(xs))", over=_NUMBERS, weight=0.8)
def running_total(heap: Heap, kind: int, xs: Items) -> Items:
    out = allocate(heap, length(xs))
    for index in range(length(xs)):
        out[index] = _plus(kind, out[index - 1], items(xs)[index]) if index else items(xs)[0]
    return handle(out, length(xs))


@operation("list(itertools.accumulate(xs, min))", over=_NUMBERS, weight=0.3)
def running_lowest(heap: Heap, kind: int, xs: Items) -> Items:
    return _running_extreme(heap, kind, False, xs)


@operation("list(itertools.accumulate(xs, max))", over=_NUMBERS, weight=0.4)
def running_highest(heap: Heap, kind: int, xs: Items) -> Items:
    return _running_extreme(heap, kind, True, xs)


@operation("sum(xs)", weight=2.5)
def count_true(heap: Heap, xs: Bools) -> Int:
    return _sum(heap, Type.INT.value, xs)


@operation("any(xs)", weight=1.5)
def any_true(heap: Heap, xs: Bools) -> Bool:
    return _locate(heap, Type.BOOL.value, xs, 1) >= 0


@operation("all(xs)", weight=1.5)
def all_true(heap: Heap, xs: Bools) -> Bool:
    return _locate(heap, Type.BOOL.value, xs, 0) < 0

"""Taking lists and strings apart, and putting them together."""

import numpy as np

from evosynth.core.intrinsics import address, advance, move, multiply_with_overflow, pointer_at
from evosynth.core.kernel import inlined, inner
from evosynth.core.types import Type
from evosynth.core.words import MAX_LENGTH, handle, items, length, view
from evosynth.primitives.heap import TOP, Heap, allocate, fitted, limit, require
from evosynth.primitives.operation import (
    ELEMENTS,
    AnyInt,
    AnyItem,
    AnyItems,
    Bools,
    Int,
    Ints,
    Item,
    Items,
    Small,
    Str,
    Strs,
    operation,
)
from evosynth.primitives.runs import copy_reversed


@inlined
def _position(xs: int, index: int) -> int:
    position = index + length(xs) if index < 0 else index
    require(0 <= position < length(xs))
    return position


@inlined
def _bound(xs: int, index: int) -> int:
    return max(0, index + length(xs)) if index < 0 else min(index, length(xs))


@inlined
def sliced(xs: int, start: int, stop: int) -> int:
    first = _bound(xs, start)
    return view(xs, first, max(0, _bound(xs, stop) - first))


@inner
def joined(heap: Heap, xs: int, ys: int) -> int:
    """The newest run grows where it lies, so that building a sequence in a loop takes linear time."""
    count = length(xs) + length(ys)
    limit(count <= MAX_LENGTH)
    if address(advance(items(xs), length(xs))) != heap[TOP]:
        move(allocate(heap, length(xs)), items(xs), length(xs))
    move(allocate(heap, length(ys)), items(ys), length(ys))
    return handle(pointer_at(heap[TOP] - 8 * count, np.int64), count)


@inlined
def single(heap: Heap, x: int) -> int:
    out = allocate(heap, 1)
    out[0] = x
    return handle(out, 1)


@inner
def _appended(heap: Heap, xs: int, x: int) -> int:
    newest = joined(heap, xs, 0)
    limit(length(newest) < MAX_LENGTH)
    allocate(heap, 1)[0] = x
    return newest + 1


@inner
def _counted(heap: Heap, start: int, stop: int, step: int) -> int:
    require(step != 0)
    limit(min(start, stop, step) > -(2**61) and max(start, stop, step) < 2**61)
    count = max(0, -((start - stop) // step))
    out = allocate(heap, count)
    for index in range(count):
        out[index] = start + index * step
    return handle(out, count)


@operation("len(xs)", over=ELEMENTS, weight=5)
def size(xs: Items) -> Int:
    return length(xs)


@operation("xs[i]", over=ELEMENTS, weight=5, raises=True)
def item(xs: Items, i: Small) -> Item:
    return items(xs)[_position(xs, i)]


@operation("s[i]", weight=3, raises=True)
def letter(s: Str, i: Small) -> Str:
    return view(s, _position(s, i), 1)


@operation("xs[:stop]", over=ELEMENTS, weight=4)
def take(xs: Items, stop: Small) -> Items:
    return sliced(xs, 0, stop)


@operation("xs[start:]", over=ELEMENTS, weight=4)
def drop(xs: Items, start: Small) -> Items:
    return sliced(xs, start, length(xs))


@operation("xs[start:stop]", over=ELEMENTS, weight=2)
def between(xs: Items, start: Small, stop: Small) -> Items:
    return sliced(xs, start, stop)


@operation("xs[::step]", over=ELEMENTS, weight=0.5, raises="step")
def stride(heap: Heap, xs: Items, step: Small) -> Items:
    positions = _counted(heap, 0, length(xs), step) if step > 0 else _counted(heap, length(xs) - 1, -1, step)
    out = items(positions)
    for index in range(length(positions)):
        out[index] = items(xs)[out[index]]
    return positions


@operation("xs[::-1]", over=ELEMENTS, weight=2.5)
def reverse(heap: Heap, xs: Items) -> Items:
    out = allocate(heap, length(xs))
    copy_reversed(out, items(xs), length(xs))
    return handle(out, length(xs))


@operation("xs + ys", over=ELEMENTS, weight=7)
def concatenate(heap: Heap, xs: AnyItems, ys: Items) -> Items:
    return joined(heap, xs, ys)


@operation("[*xs, x]", text="xs + x", over=ELEMENTS, weight=1.5)
def append(heap: Heap, xs: Items, x: Item) -> Items:
    return _appended(heap, xs, x)


@operation("[x, *xs]", text="x + xs", over=ELEMENTS, weight=1.2)
def prepend(heap: Heap, x: AnyItem, xs: Items) -> Items:
    return joined(heap, single(heap, x), xs)


@operation("[x]", text="x", over=ELEMENTS, weight=1.5)
def singleton(heap: Heap, x: Item) -> Items:
    return single(heap, x)


@operation("xs * n", over=ELEMENTS, weight=0.8)
def repeat(heap: Heap, xs: AnyItems, n: Small) -> Items:
    count = fitted(multiply_with_overflow(length(xs), max(n, 0)))
    out = allocate(heap, count)
    for index in range(count):
        out[index] = items(xs)[index] if index < length(xs) else out[index - length(xs)]
    return handle(out, count)


@operation("[*xs[:i], x, *xs[i:]]", text="xs[:i] + x + xs[i:]", over=ELEMENTS, weight=0.5)
def insert(heap: Heap, xs: Items, i: Small, x: Item) -> Items:
    return joined(heap, _appended(heap, sliced(xs, 0, i), x), sliced(xs, i, length(xs)))


@operation("xs[:start] + xs[stop:]", over=ELEMENTS, weight=0.8)
def cut_out(heap: Heap, xs: Items, start: Small, stop: Small) -> Items:
    return joined(heap, sliced(xs, 0, start), sliced(xs, stop, length(xs)))


@operation(
    "[x for pair in zip(xs, ys) for x in pair]",
    text="''.join(c for pair in zip(xs, ys) for c in pair)",
    over=ELEMENTS,
    weight=0.3,
)
def interleave(heap: Heap, xs: Items, ys: Items) -> Items:
    count = min(length(xs), length(ys))
    out = allocate(heap, 2 * count)
    for index in range(count):
        out[2 * index], out[2 * index + 1] = items(xs)[index], items(ys)[index]
    return handle(out, 2 * count)


@operation(
    "list(itertools.compress(xs, kept))", text="''.join(itertools.compress(xs, kept))", over=ELEMENTS, weight=1.5
)
def compress(heap: Heap, xs: Items, kept: Bools) -> Items:
    most, count = min(length(xs), length(kept)), 0
    out = allocate(heap, most)
    for index in range(most):
        out[count] = items(xs)[index]
        count += items(kept)[index]
    return handle(out, count)


@operation("list(s)", weight=1.5)
def letters(heap: Heap, s: Str) -> Strs:
    out = allocate(heap, length(s))
    for index in range(length(s)):
        out[index] = view(s, index, 1)
    return handle(out, length(s))


@operation("list(range(stop))", weight=1.5)
def range_to(heap: Heap, stop: Int) -> Ints:
    return _counted(heap, 0, stop, 1)


@operation("list(range(start, stop))", weight=1.5)
def range_between(heap: Heap, start: Small, stop: Int) -> Ints:
    return _counted(heap, start, stop, 1)


@operation("list(range(start, stop, step))", weight=0.7, raises="step")
def range_by(heap: Heap, start: AnyInt, stop: Int, step: Small) -> Ints:
    return _counted(heap, start, stop, step)


@operation("list(range(len(xs)))", over=(Type.INT, Type.FLOAT, Type.CHAR, Type.STR), weight=1.5)
def positions(heap: Heap, xs: Items) -> Ints:
    return _counted(heap, 0, length(xs), 1)

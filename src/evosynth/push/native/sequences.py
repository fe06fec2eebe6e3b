"""Strings and vectors alike. `width` is the type of an element in memory, and `stack` the stack of the sequence."""

from evosynth.core.intrinsics import Pointer, address, advance, as_float, count_ones, move
from evosynth.core.kernel import inlined, inner
from evosynth.primitives.runs import copy_reversed
from evosynth.push.native.library import LANES, memchr, memcmp, where_equal
from evosynth.push.native.memory import (
    BYTE,
    VECTOR_FLOAT,
    VECTOR_STRING,
    WORD,
    Width,
    cells,
    claim,
    floor,
    frontier,
    has_room,
    is_text,
    low,
    pack,
)


@inlined
def part(sequence: int, start: int, stop: int, width: Width) -> int:
    """A view, with both ends clamped."""
    start = max(0, min(start, low(sequence)))
    return pack(advance(cells(sequence, width), start), max(start, min(stop, low(sequence))) - start)


@inlined
def nth(sequence: int, index: int, width: Width) -> int:
    count = low(sequence)
    return cells(sequence, width)[index if 0 <= index < count else count - 1 if index == -1 else index % count]


@inlined
def _extended(m: Pointer, sequence: int, extra: int, width: Width) -> int:
    """A copy with unwritten elements at the end. The newest sequence grows where it lies, since no other can tell."""
    count, target = low(sequence), frontier(m, width)
    if address(advance(cells(sequence, width), count)) == address(target):
        claim(m, extra, width)
        return sequence + extra
    move(target, cells(sequence, width), count)
    return claim(m, count + extra, width)


@inner
def join(m: Pointer, head: int, tail: int, width: Width) -> int:
    if low(head) == 0 or low(tail) == 0:
        return head if low(head) else tail
    joined = _extended(m, head, low(tail), width)
    move(advance(cells(joined, width), low(head)), cells(tail, width), low(tail))
    return joined


@inner
def append(m: Pointer, sequence: int, element: int, width: Width) -> int:
    longer = _extended(m, sequence, 1, width)
    cells(longer, width)[low(sequence)] = element
    return longer


@inner
def reverse(m: Pointer, sequence: int, width: Width) -> int:
    copy_reversed(frontier(m, width), cells(sequence, width), low(sequence))
    return claim(m, low(sequence), width)


@inner
def set_nth(m: Pointer, sequence: int, index: int, element: int, width: Width) -> int:
    count, target = low(sequence), frontier(m, width)
    if count == 0:
        return sequence
    move(target, cells(sequence, width), count)
    target[index % count] = element
    return claim(m, count, width)


@inner
def push_all(m: Pointer, stack: int, sequence: int, width: Width) -> None:
    """The first element ends on top of `stack`."""
    if has_room(m, stack, low(sequence)):
        copy_reversed(advance(floor(m, stack), m[stack]), cells(sequence, width), low(sequence))
        m[stack] += low(sequence)


@inlined
def same_text(a: int, b: int) -> bool:
    return a == b or (low(a) == low(b) and memcmp(address(cells(a, BYTE)), address(cells(b, BYTE)), low(a)) == 0)


@inlined
def _alike(stack: int, a: int, b: int, width: Width) -> bool:
    """Whether two elements are equal."""
    if is_text(width) or (stack != VECTOR_FLOAT and stack != VECTOR_STRING):
        return bool(width(a) == width(b))
    return as_float(a) == as_float(b) if stack == VECTOR_FLOAT else same_text(a, b)


@inner
def same_vector(stack: int, a: int, b: int) -> bool:
    if a == b or low(a) != low(b):
        return a == b
    index = 0
    while index < low(a) and _alike(stack, cells(a, WORD)[index], cells(b, WORD)[index], WORD):
        index += 1
    return index == low(a)


@inner
def index_of(stack: int, sequence: int, element: int, width: Width) -> int:
    run = cells(sequence, width)
    if is_text(width):
        found = memchr(address(run), element, low(sequence))
        return found - address(run) if found else -1
    for index in range(low(sequence)):
        if _alike(stack, run[index], element, width):
            return index
    return -1


@inner
def occurrences(stack: int, sequence: int, element: int, width: Width) -> int:
    run, total = cells(sequence, width), 0
    bulk = low(sequence) & -LANES if is_text(width) else 0
    for index in range(0, bulk, LANES):
        total += count_ones(where_equal(advance(run, index), element))
    for index in range(bulk, low(sequence)):
        total += _alike(stack, run[index], element, width)
    return total


@inner
def remove(m: Pointer, stack: int, sequence: int, element: int, width: Width) -> int:
    first = index_of(stack, sequence, element, width)
    if first < 0:
        return sequence
    run, target, kept = cells(sequence, width), frontier(m, width), first
    move(target, run, first)
    for index in range(first, low(sequence)):
        target[kept] = candidate = run[index]
        kept += not _alike(stack, candidate, element, width)
    return claim(m, kept, width)


@inner
def replace(m: Pointer, stack: int, sequence: int, old: int, new: int, width: Width) -> int:
    run, target = cells(sequence, width), frontier(m, width)
    for index in range(low(sequence)):
        target[index] = width(new) if _alike(stack, run[index], old, width) else run[index]
    return claim(m, low(sequence), width)


@inner
def replace_first(m: Pointer, stack: int, sequence: int, old: int, new: int, width: Width) -> int:
    index = index_of(stack, sequence, old, width)
    return sequence if index < 0 else set_nth(m, sequence, index, new, width)


@inlined
def _precedes(stack: int, a: int, b: int) -> bool:
    if stack == VECTOR_STRING:
        order = memcmp(address(cells(a, BYTE)), address(cells(b, BYTE)), min(low(a), low(b)))
        return order < 0 if order else low(a) < low(b)
    return as_float(a) < as_float(b) if stack == VECTOR_FLOAT else a < b


@inner
def sort_vector(m: Pointer, stack: int, vector: int) -> int:
    """A merge sort, so that it is stable and never quadratic."""
    count, run = low(vector), frontier(m, WORD)
    spare = advance(run, count)
    move(run, cells(vector, WORD), count)
    size = 1
    while size < count:
        for start in range(0, count - size, 2 * size):
            index, left, right, stop = start, 0, start + size, min(start + 2 * size, count)
            if _precedes(stack, run[right], run[right - 1]):
                move(spare, advance(run, start), size)
                while left < size:
                    from_right = right < stop and _precedes(stack, run[right], spare[left])
                    run[index] = run[right] if from_right else spare[left]
                    index, left, right = index + 1, left + (not from_right), right + from_right
        size *= 2
    return claim(m, count, WORD)

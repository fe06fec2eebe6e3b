"""Work on runs of elements of any width, given as a pointer and a count. Both machines build on these."""

from evosynth.core.intrinsics import Pointer, advance
from evosynth.core.kernel import inlined, inner


@inlined
def same(a: Pointer, b: Pointer, count: int) -> bool:
    index = 0
    while index < count and a[index] == b[index]:
        index += 1
    return index == count


@inner
def find(run: Pointer, count: int, pattern: Pointer, pattern_count: int, start: int) -> int:
    """The first position from `start` on where the pattern lies, or -1."""
    while start <= count - pattern_count:
        if same(advance(run, start), pattern, pattern_count):
            return start
        start += 1
    return -1


@inlined
def copy_reversed(target: Pointer, source: Pointer, count: int) -> None:
    for index in range(count):
        target[index] = source[count - 1 - index]


@inner
def digit_count(number: int) -> int:
    """The length of a number in decimal, with its minus sign. The number is above the lowest word."""
    count = 2 if number < 0 else 1
    number = abs(number)
    while number >= 10:
        number //= 10
        count += 1
    return count


@inner
def write_digits(target: Pointer, count: int, number: int) -> None:
    """Write a number in decimal across `count` elements, padded with zeros after any minus sign."""
    rest = abs(number)
    while count > 0:
        count -= 1
        target[count] = 48 + rest % 10
        rest //= 10
    if number < 0:
        target[0] = 45

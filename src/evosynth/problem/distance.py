"""Edit distance by Myers's bit-parallel method (1999), over runs of integers of any width."""

import numpy as np

from evosynth.core.intrinsics import Pointer, advance, local, shift_down, trailing_zeros, wrapping_add
from evosynth.core.kernel import inlined, inner

BUCKETS = 256
MAX_COMPARED = 8192


@inner
def levenshtein(a: Pointer, a_count: int, b: Pointer, b_count: int, buckets: Pointer, most: int) -> int:
    """`buckets` is the caller's scratch: `BUCKETS` words that are zero before and after.

    Differing stretches are compared up to the length `most`. Each element beyond it counts as an edit.
    """
    start = 0
    while start < min(a_count, b_count) and a[start] == b[start]:
        start += 1
    while start < min(a_count, b_count) and a[a_count - 1] == b[b_count - 1]:
        a_count -= 1
        b_count -= 1
    a_count -= start
    b_count -= start
    if a_count == 0 or b_count == 0:
        return a_count + b_count
    most = min(most, MAX_COMPARED)
    excess = max(0, max(a_count, b_count) - most)
    a, a_count = advance(a, start), min(a_count, most)
    b, b_count = advance(b, start), min(b_count, most)
    # One step covers 64 elements of the pattern, so take as the pattern the run that needs fewer steps.
    if (a_count + 63) // 64 * b_count <= (b_count + 63) // 64 * a_count:
        return excess + _myers(a, a_count, b, b_count, buckets)
    return excess + _myers(b, b_count, a, a_count, buckets)


@inner
def _myers(pattern: Pointer, pattern_count: int, text: Pointer, text_count: int, buckets: Pointer) -> int:
    carries = local(MAX_COMPARED, np.int8)  # the horizontal differences below the previous block
    distance = 0
    for start in range(0, pattern_count, 64):
        block, count = advance(pattern, start), min(64, pattern_count - start)
        spread = 0
        for row in range(count):
            buckets[block[row] & (BUCKETS - 1)] |= 1 << row
            spread |= block[row]
        plus, minus, distance = -1, 0, pattern_count
        for column in range(text_count):
            element = text[column]
            equal = buckets[element & (BUCKETS - 1)]
            if (spread | element) & -BUCKETS:
                equal = _confirmed(equal, block, element)
            carry = carries[column] if start else 1
            vertical = equal | minus
            equal |= carry < 0
            horizontal = (wrapping_add(equal & plus, plus) ^ plus) | equal
            rises, falls = minus | ~(horizontal | plus), plus & horizontal
            step = (shift_down(rises, count - 1) & 1) - (shift_down(falls, count - 1) & 1)
            carries[column] = step
            distance += step
            rises, falls = (rises << 1) | (carry > 0), (falls << 1) | (carry < 0)
            plus, minus = falls | ~(vertical | rises), rises & vertical
        for row in range(count):
            buckets[block[row] & (BUCKETS - 1)] = 0
    return distance


@inlined
def _confirmed(candidates: int, block: Pointer, element: int) -> int:
    """Drop the rows that only share a bucket with the element."""
    equal = 0
    while candidates:
        row = trailing_zeros(candidates)
        equal |= (1 if block[row] == element else 0) << row
        candidates ^= 1 << row
    return equal

"""Arithmetic on floats, and conversions between them and integers. No register holds an infinity or a NaN."""

import math

import numpy as np

from evosynth.core.intrinsics import as_float, fused_multiply_add
from evosynth.core.kernel import inlined, inner
from evosynth.core.words import items, length
from evosynth.primitives.heap import Heap, finite, limit, require, spend
from evosynth.primitives.operation import AnyFloat, AnyInt, Float, Floats, Int, Small, operation

POWERS_OF_TEN = np.array([float(10**exponent) for exponent in range(23)])


@inlined
def exact_float(a: int) -> float:
    """Only exact conversions are made, so that Python's mixed arithmetic gives the same as its float arithmetic."""
    limit(-(2**53) <= a <= 2**53)
    return float(a)


@inlined
def _whole(a: float) -> int:
    limit(abs(a) < 2.0**63)
    return int(a)


@inner
def scaled_to_whole(a: float, digits: int) -> float:
    """The whole number nearest to the exact product of `a` and 10 ** `digits`, ties to even."""
    limit(0 <= digits <= 15)
    scaled = a * POWERS_OF_TEN[digits]
    limit(abs(scaled) < 2.0**52)
    lost = fused_multiply_add(a, POWERS_OF_TEN[digits], -scaled)
    if lost != 0 and abs(scaled - np.rint(scaled)) == 0.5:
        return math.copysign(scaled + math.copysign(0.5, lost), a)
    return np.rint(scaled)


@operation("a + b", weight=6)
def float_add(a: Float, b: Float) -> Float:
    return finite(a + b)


@operation("a - b", weight=6)
def float_subtract(a: AnyFloat, b: Float) -> Float:
    return finite(a - b)


@operation("a * b", weight=7)
def float_multiply(a: Float, b: Float) -> Float:
    return finite(a * b)


@operation("a / b", weight=5, raises="b")
def float_divide(a: AnyFloat, b: Float) -> Float:
    require(b != 0)
    return finite(a / b)


@operation("a / b", weight=3, raises="b")
def divide(a: AnyInt, b: Int) -> Float:
    require(b != 0)
    return exact_float(a) / exact_float(b)


@operation("-a", weight=0.4)
def float_negate(a: Float) -> Float:
    return -a


@operation("abs(a)", weight=0.7)
def float_absolute(a: Float) -> Float:
    return abs(a)


@operation("min(a, b)")
def float_minimum(a: Float, b: Float) -> Float:
    return b if b < a else a


@operation("max(a, b)")
def float_maximum(a: Float, b: Float) -> Float:
    return b if b > a else a


@operation("a ** b", weight=0.7, raises="b")
def float_power(a: Float, b: Small) -> Float:
    require(a != 0 or b >= 0)
    return finite(math.pow(a, exact_float(b)))


@operation("math.pow(a, b)", weight=0.2, raises=True)
def real_power(a: AnyFloat, b: Float) -> Float:
    require((a != 0 or b >= 0) and (a >= 0 or b == np.floor(b)))
    return finite(math.pow(a, b))


@operation("math.sqrt(a)", weight=0.8, raises=True)
def square_root(a: Float) -> Float:
    require(a >= 0)
    return math.sqrt(a)


@operation("math.exp(a)", weight=0.15)
def exponential(a: Float) -> Float:
    return finite(math.exp(a))


@operation("math.log(a)", weight=0.15, raises=True)
def logarithm(a: Float) -> Float:
    require(a > 0)
    return math.log(a)


@operation("math.log10(a)", weight=0.05, raises=True)
def decimal_logarithm(a: Float) -> Float:
    require(a > 0)
    return math.log10(a)


@operation("math.sin(a)", weight=0.1)
def sine(a: Float) -> Float:
    return math.sin(a)


@operation("math.cos(a)", weight=0.1)
def cosine(a: Float) -> Float:
    return math.cos(a)


@operation("float(a)", weight=6)
def to_float(a: Int) -> Float:
    return exact_float(a)


@operation("int(a)")
def truncate(a: Float) -> Int:
    return _whole(a)


@operation("math.floor(a)", weight=0.5)
def floor(a: Float) -> Int:
    return _whole(np.floor(a))


@operation("math.ceil(a)", weight=0.7)
def ceiling(a: Float) -> Int:
    return _whole(np.ceil(a))


@operation("round(a)", weight=0.7)
def nearest(a: Float) -> Int:
    return _whole(np.rint(a))


@operation("round(a, digits)", weight=0.2)
def round_to(a: Float, digits: Small) -> Float:
    return scaled_to_whole(a, digits) / POWERS_OF_TEN[digits]


@operation("math.dist(xs, ys)", weight=0.3, raises=True)
def distance(heap: Heap, xs: Floats, ys: Floats) -> Float:
    require(length(xs) == length(ys))
    spend(heap, length(xs))
    total = lost = 0.0  # twice the precision, because Python's result is correctly rounded nearly always
    for index in range(length(xs)):
        gap = as_float(items(xs)[index]) - as_float(items(ys)[index])
        limit(gap == 0 or 1e-100 < abs(gap) < 1e100)
        square = gap * gap
        larger, smaller = max(total, square), min(total, square)
        total = larger + smaller
        lost += fused_multiply_add(gap, gap, -square) + (smaller - (total - larger))
    root = math.sqrt(total)
    return root + (fused_multiply_add(-root, root, total) + lost) / (2 * root) if root else 0.0

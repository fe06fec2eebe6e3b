"""Arithmetic and bit operations on integers."""

import math

from evosynth.core.intrinsics import (
    add_with_overflow,
    count_ones,
    leading_zeros,
    multiply_with_overflow,
    subtract_with_overflow,
)
from evosynth.core.kernel import inlined, inner
from evosynth.primitives.heap import fitted, limit, require
from evosynth.primitives.operation import AnyInt, Bool, Int, Small, operation

LOWEST = -(2**63)


@inlined
def magnitude(a: int) -> int:
    limit(a != LOWEST)
    return abs(a)


@inner
def _remainder(a: int, b: int) -> int:
    require(b != 0)
    limit(a != LOWEST)
    return a % b


@inner
def _gcd(a: int, b: int) -> int:
    a, b = magnitude(a), magnitude(b)
    while b:
        a, b = b, a % b
    return a


@operation("a + b", weight=6)
def add(a: Int, b: Int) -> Int:
    return fitted(add_with_overflow(a, b))


@operation("a - b", weight=6)
def subtract(a: AnyInt, b: Int) -> Int:
    return fitted(subtract_with_overflow(a, b))


@operation("a * b", weight=5)
def multiply(a: Int, b: Int) -> Int:
    return fitted(multiply_with_overflow(a, b))


@operation("a // b", weight=4, raises="b")
def floor_divide(a: Int, b: Int) -> Int:
    require(b != 0)
    limit(a != LOWEST)
    return a // b


@operation("a % b", weight=4, raises="b")
def modulo(a: Int, b: Int) -> Int:
    return _remainder(a, b)


@operation("a % b == 0", weight=2, raises="b")
def is_multiple(a: Int, b: Small) -> Bool:
    return _remainder(a, b) == 0


@operation("-a", weight=1.2)
def negate(a: Int) -> Int:
    return fitted(subtract_with_overflow(0, a))


@operation("abs(a)")
def absolute(a: Int) -> Int:
    return magnitude(a)


@operation("min(a, b)", weight=2)
def minimum(a: Int, b: Int) -> Int:
    return min(a, b)


@operation("max(a, b)", weight=2)
def maximum(a: Int, b: Int) -> Int:
    return max(a, b)


@operation("a ** b", weight=0.7)
def power(a: AnyInt, b: Small) -> Int:
    limit(0 <= b < 64)
    result = 1
    for _ in range(b):
        result = fitted(multiply_with_overflow(result, a))
    return result


@operation("math.gcd(a, b)", weight=0.3)
def gcd(a: Int, b: Int) -> Int:
    return _gcd(a, b)


@operation("math.lcm(a, b)", weight=0.1)
def lcm(a: Int, b: Int) -> Int:
    return fitted(multiply_with_overflow(magnitude(a) // max(1, _gcd(a, b)), magnitude(b)))


@operation("math.isqrt(a)", weight=0.3, raises=True)
def integer_root(a: Int) -> Int:
    require(a >= 0)
    root = min(int(math.sqrt(a)), 3037000499)
    return root - (root * root > a)


@operation("math.factorial(a)", weight=0.1, raises=True)
def factorial(a: Int) -> Int:
    require(a >= 0)
    limit(a <= 20)
    result = 1
    for factor in range(2, a + 1):
        result *= factor
    return result


@operation("math.comb(n, k)", weight=0.1, raises=True)
def combinations(n: Int, k: Small) -> Int:
    require(n >= 0 and k >= 0)
    result = 1 if k <= n else 0
    for taken in range(min(k, n - k)):
        result = fitted(multiply_with_overflow(result, n - taken)) // (taken + 1)
    return result


@operation("a & b", weight=1.2)
def bit_and(a: Int, b: Int) -> Int:
    return a & b


@operation("a | b", weight=0.8)
def bit_or(a: Int, b: Int) -> Int:
    return a | b


@operation("a ^ b", weight=0.8)
def bit_xor(a: Int, b: Int) -> Int:
    return a ^ b


@operation("~a", weight=0.4)
def bit_invert(a: Int) -> Int:
    return ~a


@operation("a << b", weight=0.6, raises="b")
def shift_left(a: AnyInt, b: Small) -> Int:
    require(b >= 0)
    limit(b < 63)
    return fitted(multiply_with_overflow(a, 1 << b))


@operation("a >> b", weight=0.8, raises="b")
def shift_right(a: Int, b: Small) -> Int:
    require(b >= 0)
    return a >> min(b, 63)


@operation("a.bit_count()", weight=0.3)
def bit_count(a: Int) -> Int:
    return count_ones(magnitude(a))


@operation("a.bit_length()", weight=0.3)
def bit_length(a: Int) -> Int:
    return 64 - leading_zeros(magnitude(a))

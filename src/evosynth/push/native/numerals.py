"""Exact integer arithmetic, and numbers to and from text."""

import math
from fractions import Fraction

import numpy as np

from evosynth.core.intrinsics import (
    Pointer,
    add_with_overflow,
    address,
    advance,
    as_word,
    fused_multiply_add,
    move,
    multiply_with_overflow,
    subtract_with_overflow,
)
from evosynth.core.kernel import inlined, inner
from evosynth.primitives.runs import digit_count, write_digits
from evosynth.push.native.library import scale_to_odd, strtod
from evosynth.push.native.memory import BYTE, RESULT, cells, frontier, low

HIGHEST = 2**63 - 1
MINUS, PLUS, POINT, ZERO, CAPITAL_E = b"-+.0E"
_LOWEST_POWER = -292


def _power_of_ten(exponent: int) -> tuple[int, int]:
    """Its leading 128 bits, rounded up, as two words."""
    return divmod(math.ceil(Fraction(10) ** exponent * Fraction(2) ** (127 - (exponent * 1741647 >> 19))), 2**64)


_POWERS = np.array([_power_of_ten(exponent) for exponent in range(_LOWEST_POWER, 325)], np.uint64).view(np.int64)


@inlined
def add(a: int, b: int) -> int:
    """Like its neighbours, it saturates where a word would overflow."""
    result, overflow = add_with_overflow(a, b)
    return (-HIGHEST if a < 0 else HIGHEST) if overflow else result


@inlined
def subtract(a: int, b: int) -> int:
    result, overflow = subtract_with_overflow(a, b)
    return (-HIGHEST if a < 0 else HIGHEST) if overflow else result


@inlined
def multiply(a: int, b: int) -> int:
    result, overflow = multiply_with_overflow(a, b)
    return (-HIGHEST if a ^ b < 0 else HIGHEST) if overflow else result


@inlined
def divide(a: int, b: int) -> int:
    return subtract(0, a) if b == -1 else a // b + (a % b != 0 and a ^ b < 0)


@inlined
def round_to_ten_places(number: float) -> float:
    if abs(number) >= 2.0**19:  # floats this large lie further apart than the last place
        return number
    scaled = number * 1e10
    whole = np.floor(scaled)
    return (whole + (scaled - whole - 0.5 + fused_multiply_add(number, 1e10, -scaled) >= 0)) / 1e10


@inner
def write_integer(target: Pointer, number: int) -> int:
    """Like every writer, it returns the length."""
    safe = max(number, -HIGHEST)
    count = digit_count(safe)
    write_digits(target, count, safe)
    target[count - 1] += safe - number
    return count


@inner
def _shortest_decimal(bits: int) -> tuple[int, int]:
    """Digits and a power of ten that read back as this positive float, by Giulietti's Schubfach method (2020)."""
    fraction, biased = bits & (2**52 - 1), bits >> 52
    significand, binary = (fraction | 2**52, biased - 1075) if biased else (fraction, -1074)
    lopsided = fraction == 0 and biased > 1
    exponent = (binary * 1262611 - 524031 * lopsided) >> 22
    shift = binary + (-exponent * 1741647 >> 19) + 1
    high, rest = _POWERS[-exponent - _LOWEST_POWER, 0], _POWERS[-exponent - _LOWEST_POWER, 1]
    # All three count quarters of the last digit.
    least = scale_to_odd(high, rest, (4 * significand - 2 + lopsided) << shift) + (significand & 1)
    exact = scale_to_odd(high, rest, 4 * significand << shift)
    most = scale_to_odd(high, rest, (4 * significand + 2) << shift) - (significand & 1)
    digits = exact >> 2
    fewer = digits // 10
    if fewer and (least <= 40 * fewer) != (40 * fewer + 40 <= most):
        return fewer + (least > 40 * fewer), exponent + 1
    if (least <= 4 * digits) != (4 * digits + 4 <= most):
        return digits + (least > 4 * digits), exponent
    return digits + (exact + (digits & 1) > 4 * digits + 2), exponent


@inner
def write_float(target: Pointer, bits: int) -> int:
    """As Java writes it."""
    target[0] = MINUS
    sign = int(bits < 0)
    target = advance(target, sign)
    digits, exponent = _shortest_decimal(bits & HIGHEST) if bits & HIGHEST else (0, 0)
    while digits and digits % 10 == 0:
        digits //= 10
        exponent += 1
    count = digit_count(digits)
    magnitude = exponent + count - 1
    plain = -3 <= magnitude < 7
    places = -exponent if plain else count - 1
    while places < 1:
        digits *= 10
        count += 1
        places += 1
    count = max(count, places + 1)
    write_digits(target, count, digits)
    move(advance(target, count - places + 1), advance(target, count - places), places)
    target[count - places] = POINT
    if plain:
        return sign + count + 1
    target[count + 1] = CAPITAL_E
    return sign + count + 2 + write_integer(advance(target, count + 2), magnitude)


@inlined
def is_digit(char: int) -> bool:
    return ZERO <= char < ZERO + 10


@inlined
def _after_sign(chars: Pointer, index: int, count: int) -> int:
    return index + (index < count and (chars[index] == MINUS or chars[index] == PLUS))


@inner
def read_integer(m: Pointer, text: int) -> bool:
    """Whether it is one. If so, its value is left in `m[RESULT]`."""
    chars, count = cells(text, BYTE), low(text)
    start, negated = _after_sign(chars, 0, count), 0
    for index in range(start, count):
        tens, too_long = multiply_with_overflow(negated, 10)
        negated, too_large = subtract_with_overflow(tens, chars[index] - ZERO)
        if too_long or too_large or not is_digit(chars[index]):
            return False
    if start == count or (negated < -HIGHEST and chars[0] != MINUS):
        return False
    m[RESULT] = negated if chars[0] == MINUS else -negated
    return True


@inner
def read_float(m: Pointer, text: int) -> bool:
    """Like `read_integer`. The C library gets the digits without their point, which a locale could change."""
    chars, count, digits = cells(text, BYTE), low(text), frontier(m, BYTE)
    index, written, point = _after_sign(chars, 0, count), 0, -1
    while index < count and (is_digit(chars[index]) or (chars[index] == POINT and point < 0)):
        digits[written] = chars[index]
        point = written if chars[index] == POINT else point
        written += chars[index] != POINT
        index += 1
    exponent = 0
    if index < count:
        start = _after_sign(chars, index + 1, count)
        if chars[index] & ~32 != CAPITAL_E or start == count:
            return False
        for place in range(start, count):
            if not is_digit(chars[place]):
                return False
            exponent = min(exponent * 10 + chars[place] - ZERO, 10**6)
        exponent = -exponent if chars[index + 1] == MINUS else exponent
    if written == 0:
        return False
    digits[written] = CAPITAL_E
    tail = advance(digits, written + 1)
    tail[write_integer(tail, exponent - (written - point if point >= 0 else 0))] = 0
    number = strtod(address(digits), 0)
    m[RESULT] = as_word(-number if chars[0] == MINUS else number)
    return True

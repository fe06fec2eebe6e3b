"""Numbers to text and back."""

import math

from evosynth.core.intrinsics import add_with_overflow, advance, leading_zeros, multiply_with_overflow
from evosynth.core.kernel import inner
from evosynth.core.words import handle, items, length
from evosynth.primitives.characters import has
from evosynth.primitives.floats import POWERS_OF_TEN, exact_float, scaled_to_whole
from evosynth.primitives.heap import Heap, allocate, fitted, limit, require, spend
from evosynth.primitives.integers import magnitude
from evosynth.primitives.operation import Float, Int, Ints, Pattern, Small, Str, SubjectInt, operation
from evosynth.primitives.runs import digit_count, write_digits
from evosynth.primitives.sequences import joined
from evosynth.primitives.text import glued
from evosynth.primitives.unicode import DECIMAL, PROPERTIES, SPACE, VALUE_SHIFT, look_up

_PLUS, _MINUS, _POINT, _COMMA, _UNDERSCORE, _BLANK, _ZERO, _LETTER_A, _CAPITAL_A = b"+-.,_ 0aA"


@inner
def _decimal(heap: Heap, n: int) -> int:
    count = digit_count(magnitude(n)) + (n < 0)
    out = allocate(heap, count)
    write_digits(out, count, n)
    return handle(out, count)


@inner
def _fixed(heap: Heap, number: float, places: int) -> int:
    scaled = int(abs(scaled_to_whole(number, places)))
    sign = 1 if math.copysign(1.0, number) < 0 else 0
    whole = max(1, digit_count(scaled) - places)
    count = sign + whole + (places + 1 if places else 0)
    out = allocate(heap, count)
    out[0] = _MINUS
    write_digits(advance(out, sign), whole, scaled // int(POWERS_OF_TEN[places]))
    if places:
        out[sign + whole] = _POINT
        write_digits(advance(out, sign + whole + 1), places, scaled)
    return handle(out, count)


@inner
def _grouped(heap: Heap, numeral: int, fraction: int) -> int:
    """With commas between the thousands. The last `fraction` characters are the point and what follows it."""
    sign = 1 if items(numeral)[0] == _MINUS else 0
    whole = length(numeral) - fraction
    out, count = allocate(heap, length(numeral) + (whole - sign - 1) // 3), 0
    for index in range(length(numeral)):
        if sign < index < whole and (whole - index) % 3 == 0:
            out[count] = _COMMA
            count += 1
        out[count] = items(numeral)[index]
        count += 1
    return handle(out, count)


@inner
def _read_in_base(heap: Heap, s: int, bits: int) -> int:
    """Only plain digits. Python also reads signs, prefixes, underscores and white space."""
    require(length(s) > 0)
    limit(length(s) * bits < 64)
    spend(heap, length(s))
    number = 0
    for index in range(length(s)):
        c = items(s)[index]
        digit = c - _ZERO if c < _ZERO + 10 else c - (_CAPITAL_A if c < _LETTER_A else _LETTER_A) + 10
        limit(0 <= digit < 1 << bits and not _ZERO + 10 <= c < _CAPITAL_A)
        number = number << bits | digit
    return number


@inner
def _in_base(heap: Heap, number: int, bits: int) -> int:
    rest = magnitude(number)
    digits = max(1, (64 - leading_zeros(rest) + bits - 1) // bits)
    count = digits + (number < 0)
    out = allocate(heap, count)
    out[0] = _MINUS
    for place in range(digits):
        digit = (rest >> bits * place) & ((1 << bits) - 1)
        out[count - 1 - place] = digit + (_ZERO if digit < 10 else _LETTER_A - 10)
    return handle(out, count)


@inner
def _read(heap: Heap, s: int, decimal: bool) -> tuple[int, int, int]:
    """The sign, the digits as one number, and how many follow the point.

    Python reads more than the machine does: underscores, exponents, "inf", and any white space around a number.
    """
    spend(heap, length(s))
    text, start, stop = items(s), 0, length(s)
    while start < stop and text[start] == _BLANK:
        start += 1
    while start < stop and text[stop - 1] == _BLANK:
        stop -= 1
    sign = -1 if start < stop and text[start] == _MINUS else 1
    start += start < stop and (text[start] == _MINUS or text[start] == _PLUS)
    number, point = 0, -1
    for index in range(start, stop):
        if decimal and text[index] == _POINT and point < 0:
            point = index
        else:
            if not has(heap, text[index], DECIMAL):
                limit(not decimal and text[index] != _UNDERSCORE and not has(heap, text[index], SPACE))
                require(False)
            digit = look_up(heap, text[index], PROPERTIES) >> VALUE_SHIFT
            number = fitted(add_with_overflow(fitted(multiply_with_overflow(number, 10)), digit))
    require(stop - start > (point >= 0))
    return sign, number, stop - 1 - point if point >= 0 else 0


@operation("str(n)", weight=4)
def integer_text(heap: Heap, n: Int) -> Str:
    return _decimal(heap, n)


@operation("before + str(n) + after", weight=4)
def integer_in_text(heap: Heap, before: Pattern, n: SubjectInt, after: Pattern) -> Str:
    return joined(heap, joined(heap, before, _decimal(heap, n)), after)


@operation("separator.join(map(str, ns))", weight=5)
def join_integers(heap: Heap, ns: Ints, separator: Pattern) -> Str:
    texts = allocate(heap, length(ns))
    for index in range(length(ns)):
        texts[index] = _decimal(heap, items(ns)[index])
    return glued(heap, separator, handle(texts, length(ns)))


@operation("str(float(a))", weight=1.5)
def float_text(heap: Heap, a: Float) -> Str:
    limit(a == 0 or abs(a) >= 1e-4)
    places = 1
    while scaled_to_whole(a, places) / POWERS_OF_TEN[places] != a:
        places += 1
    limit(abs(a) * POWERS_OF_TEN[places] < 1e15)
    return _fixed(heap, a, places)


@operation("format(a, '.%df' % places)", weight=1.5, raises="places")
def fixed_text(heap: Heap, a: Float, places: Small) -> Str:
    require(places >= 0)
    return _fixed(heap, a, places)


@operation("format(n, ',')", weight=0.3)
def grouped_integer_text(heap: Heap, n: Int) -> Str:
    return _grouped(heap, _decimal(heap, n), 0)


@operation("format(a, ',.%df' % places)", weight=0.3, raises="places")
def grouped_fixed_text(heap: Heap, a: Float, places: Small) -> Str:
    require(places >= 0)
    numeral = _fixed(heap, a, places)
    return _grouped(heap, numeral, places + 1 if places else 0)


@operation("format(n, 'b')", weight=0.2)
def binary_text(heap: Heap, n: Int) -> Str:
    return _in_base(heap, n, 1)


@operation("format(n, 'x')", weight=0.1)
def hexadecimal_text(heap: Heap, n: Int) -> Str:
    return _in_base(heap, n, 4)


@operation("int(s)", weight=2, raises=True)
def read_integer(heap: Heap, s: Str) -> Int:
    limit(length(s) <= 4300)  # where Python itself may refuse
    sign, number, _ = _read(heap, s, False)
    return sign * number


@operation("int(s, 2)", weight=0.15, raises=True)
def read_binary(heap: Heap, s: Str) -> Int:
    return _read_in_base(heap, s, 1)


@operation("int(s, 16)", weight=0.15, raises=True)
def read_hexadecimal(heap: Heap, s: Str) -> Int:
    return _read_in_base(heap, s, 4)


@operation("float(s)", weight=2, raises=True)
def read_float(heap: Heap, s: Str) -> Float:
    sign, number, places = _read(heap, s, True)
    limit(places < len(POWERS_OF_TEN))
    return sign * (exact_float(number) / POWERS_OF_TEN[places])

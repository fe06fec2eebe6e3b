"""Errors that read things out of printed text. They are kept apart so that the register machine never compiles them."""

import math

import numpy as np

from evosynth.core.intrinsics import Pointer, as_float, local
from evosynth.core.kernel import inlined, inner
from evosynth.core.words import handle, items, length, view
from evosynth.problem.distance import MAX_COMPARED, levenshtein
from evosynth.problem.measures import WORST, Distance, measure_error, rounded

_NEWLINE, _SPACE, _PLUS, _MINUS, _POINT, _ZERO, _EXPONENT, _DIGITS, _VISIBLE = map(ord, "\n +-.0E#?")
_LOWER_CASE = 32
_MISSING = math.nan
_LONGEST_SPELLING = 24


@inner
def any_error(measure: np.void, actual: int, expected: int, argument: int, buckets: Pointer) -> float:
    """Like `measure_error`, for every distance.

    Printed text is a string's word, and so is what it is compared with. `argument` is the case's input number
    `measure["argument"]`, in the examples' order; where that is negative, anything will do.
    """
    distance = measure["distance"]
    if distance <= Distance.EDITS:
        return measure_error(measure, actual, expected, buckets)
    if distance <= Distance.SPELLING:
        return _rounded_error(measure, as_float(actual), as_float(expected), buckets)
    if distance == Distance.WORDS_PER_LINE:
        return _words_per_line(actual, expected, argument)
    if distance >= Distance.INTEGER_LINE_COUNT:
        return _integer_lines(measure, actual, expected)
    difference = abs(_read(measure, actual, expected) - _read(measure, expected, expected))
    if math.isnan(difference):
        return measure["penalty"]
    return rounded(min(difference, measure["penalty"] if distance == Distance.NUMBER else WORST), measure["decimals"])


@inner
def _read(measure: np.void, text: int, expected: int) -> float:
    distance, pattern, count = measure["distance"], measure["pattern"], length(text)
    if distance == Distance.LAST_CHARACTER:
        return float(items(text)[count - 1]) if count else _MISSING
    if distance == Distance.CHARACTER_AFTER:
        return _character_at(text, expected, length(pattern))
    if distance == Distance.NUMBER:
        return _number(_stripped(text))
    if distance == Distance.LAST_INTEGER:
        return _last_integer(_stripped(text))
    if distance <= Distance.DECIMAL_AFTER:
        return _number_after(text, pattern, distance == Distance.DECIMAL_AFTER)
    found = start = 0
    while start <= count:
        line = _line(text, start)
        start += length(line) + 1
        found += start <= count if distance == Distance.NEWLINES else _match(line, 0, pattern) == length(line)
    return float(found)


@inlined
def _at(text: int, index: int) -> int:
    """The character there, or -1 past the end."""
    return items(text)[index] if index < length(text) else -1


@inlined
def _is_blank(character: int) -> bool:
    return (character == _SPACE) | (9 <= character <= 13)


@inner
def _stripped(text: int) -> int:
    start, stop = 0, length(text)
    while start < stop and _is_blank(items(text)[start]):
        start += 1
    while start < stop and _is_blank(items(text)[stop - 1]):
        stop -= 1
    return view(text, start, stop - start)


@inner
def _line(text: int, start: int) -> int:
    stop = start
    while stop < length(text) and items(text)[stop] != _NEWLINE:
        stop += 1
    return view(text, start, stop - start)


@inner
def _without_last_newlines(text: int) -> int:
    count = length(text)
    while count and items(text)[count - 1] == _NEWLINE:
        count -= 1
    return view(text, 0, count)


@inner
def _digits_end(text: int, start: int) -> int:
    while 0 <= _at(text, start) - _ZERO <= 9:
        start += 1
    return start


@inner
def _integer_end(text: int, start: int) -> int:
    """Where an optional minus and digits end, or -1 if there are none."""
    start += _at(text, start) == _MINUS
    stop = _digits_end(text, start)
    return stop if stop > start else -1


@inner
def _match(text: int, start: int, pattern: int) -> int:
    """Where the pattern ends, or -1 if the text does not have it at `start`."""
    for index in range(length(pattern)):
        wanted, character = items(pattern)[index], _at(text, start)
        stop = _digits_end(text, start) if wanted == _DIGITS else start + 1
        if wanted == _VISIBLE:
            wanted = _VISIBLE if character < 0 or _is_blank(character) else character
        if stop == start or (wanted != character and items(pattern)[index] != _DIGITS):
            return -1
        start = stop
    return start


@inner
def _number(text: int) -> float:
    """A sign, digits, a point and an exponent, and nothing else."""
    first = _at(text, 0)
    start = 0 + ((first == _MINUS) | (first == _PLUS))
    point = _digits_end(text, start)
    stop = _digits_end(text, point + 1) if _at(text, point) == _POINT else point
    decimals = max(0, stop - point - 1)
    if point - start + decimals == 0:
        return _MISSING
    exponent = 0.0
    if stop < length(text):
        sign = _at(text, stop + 1)
        digits = stop + 1 + ((sign == _MINUS) | (sign == _PLUS))
        if _at(text, stop) & ~_LOWER_CASE != _EXPONENT or not digits < _digits_end(text, digits) == length(text):
            return _MISSING
        exponent = _magnitude(text, digits, length(text), length(text), 0.0) * (-1.0 if sign == _MINUS else 1.0)
    return _magnitude(text, start, point, stop, exponent) * (-1.0 if first == _MINUS else 1.0)


@inner
def _magnitude(text: int, start: int, point: int, stop: int, exponent: float) -> float:
    """Exact up to 15 digits, and within a few last bits beyond."""
    digits = 0
    for index in range(start, stop):
        if index != point:
            exponent -= index > point
            if digits < 10**17:
                digits = digits * 10 + items(text)[index] - _ZERO
            else:
                exponent += 1
    if digits == 0:
        return 0.0
    return digits * 10.0**exponent if exponent >= 0 else digits / 10.0**-exponent


@inner
def _int32(text: int) -> float:
    number = _number(text)
    return number if -(2**31) <= number < 2**31 else _MISSING


@inner
def _character_at(text: int, expected: int, place: int) -> float:
    count = length(expected)
    if place >= count or length(text) != count + (_at(text, count) == _NEWLINE):
        return _MISSING
    for index in range(count):
        character, free = items(text)[index], (index == place) | (index == count - 1)
        if character == _NEWLINE if free else character != items(expected)[index]:
            return _MISSING
    return float(items(text)[place])


@inner
def _last_integer(text: int) -> float:
    start = length(text)
    while start and not _is_blank(items(text)[start - 1]):
        start -= 1
    signed = (_at(text, start) == _PLUS) | (_at(text, start) == _MINUS)
    if _digits_end(text, start + signed) < length(text):
        return _MISSING
    return _int32(view(text, start, length(text) - start))


@inner
def _number_after(text: int, pattern: int, decimal: bool) -> float:
    for place in range(length(text)):
        start = _match(text, place, pattern)
        stop = _integer_end(text, start) if start >= 0 else -1
        if stop >= 0 and not decimal:
            return _int32(view(text, start, stop - start))
        if stop >= 0 and _at(text, stop) == _POINT and _digits_end(text, stop + 1) > stop + 1:
            return np.float64(np.float32(_number(view(text, start, _digits_end(text, stop + 1) - start))))
    return _MISSING


@inner
def _integer_lines(measure: np.void, actual: int, expected: int) -> float:
    actual = _without_last_newlines(actual)
    start = wanted_start = others = surplus = missing = 0
    total = 0.0
    while start < length(actual):
        line = _line(actual, start)
        start += length(line) + 1
        if _integer_end(line, 0) != length(line):
            others += 1
        elif wanted_start >= length(expected):
            surplus += 1
        else:
            wanted = _line(expected, wanted_start)
            wanted_start += length(wanted) + 1
            difference = abs(_int32(line) - _int32(wanted))
            total += measure["length_cost"] if math.isnan(difference) else difference
    while wanted_start < length(expected):
        wanted_start += length(_line(expected, wanted_start)) + 1
        missing += 1
    if measure["distance"] == Distance.INTEGER_LINE_COUNT:
        return float(missing + surplus + others)
    return total + missing * measure["length_cost"]


@inner
def _words_per_line(actual: int, expected: int, wanted: int) -> float:
    total, last = _count_words(actual, wanted)
    return float(total + abs(last - _count_words(expected, wanted)[1]))


@inner
def _count_words(text: int, wanted: int) -> tuple[int, int]:
    """How far the lines before the last are from `wanted` words, and the words of the last. A blank line has one."""
    text = _without_last_newlines(text)
    total = words = 0
    previous = _SPACE
    for index in range(length(text)):
        character = items(text)[index]
        words += _is_blank(previous) & (not _is_blank(character))
        if character == _NEWLINE:
            total, words = total + abs(max(1, words) - wanted), 0
        previous = character
    return total, max(1, words)


@inner
def _rounded_error(measure: np.void, actual: float, expected: float, buckets: Pointer) -> float:
    decimals = max(0, measure["decimals"])
    scale = 10.0**decimals
    if not abs(actual) * scale < 2.0**62:
        return measure["penalty"]
    ours, theirs = math.floor(actual * scale + 0.5), math.floor(expected * scale + 0.5)
    if measure["distance"] == Distance.ROUNDED:
        return np.float64(np.float32(abs(ours / scale - theirs / scale)))
    a = _spell(ours, decimals, local(_LONGEST_SPELLING, np.int64))
    b = _spell(theirs, decimals, local(_LONGEST_SPELLING, np.int64))
    return float(levenshtein(items(a), length(a), items(b), length(b), buckets, MAX_COMPARED))


@inner
def _spell(units: int, decimals: int, room: Pointer) -> int:
    """Write `units` / 10**`decimals` as Java would, to at most 16 significant digits."""
    room[0] = _MINUS
    size, units = 0 + (units < 0), abs(units)
    while units >= 10**16 or (units and units % 10 == 0):
        units, decimals = (units + 5) // 10, decimals - 1
    power, exponent = 1, -decimals if units else 0
    while power * 10 <= units:
        power, exponent = power * 10, exponent + 1
    plain = -3 <= exponent < 7
    leading = exponent if plain else 0
    place = max(leading, 0)
    while units or place >= -1:
        digit = 0
        if place <= leading and units:
            digit, units, power = units // power, units % power, power // 10
        room[size], room[size + 1] = _ZERO + digit, _POINT
        size, place = size + 1 + (place == 0), place - 1
    if not plain:
        room[size], room[size + 1] = _EXPONENT, _MINUS
        size, exponent = size + 1 + (exponent < 0), abs(exponent)
        room[size] = _ZERO + exponent // 10
        size += exponent >= 10
        room[size] = _ZERO + exponent % 10
        size += 1
    return handle(room, size)

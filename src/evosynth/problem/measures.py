"""How far an output is from the expected one. Both machines score through `measure_error`."""

import functools
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from evosynth.core.callbacks import call_at
from evosynth.core.intrinsics import Pointer, as_float
from evosynth.core.kernel import inlined, inner
from evosynth.core.types import Type
from evosynth.core.words import Store, items, length
from evosynth.problem.distance import MAX_COMPARED, levenshtein
from evosynth.problem.examples import Examples
from evosynth.problem.tolerance import RELATIVE_TOLERANCE, absolute_floor

_MOST_COMPARED = 128
WORST = 1e30
"""The error of a program that gives no answer. Sums of many stay finite."""


class Distance(IntEnum):
    MISMATCH = 0
    """0 if equal, else 1."""
    DIFFERENCE = 1
    """The absolute difference of numbers. For lists of numbers, its sum, plus `length_cost` for each missing item."""
    EDITS = 2
    """The Levenshtein distance of strings or lists."""

    # The rest need `text_measures.any_error`. These two are for floats, which are first rounded to `decimals`.
    ROUNDED = 3
    """The absolute difference, in single precision."""
    SPELLING = 4
    """The edit distance of the two numbers as Push prints them."""

    # These read the same thing from both texts, and give its absolute difference, or `penalty` where it is missing.
    LAST_CHARACTER = 5
    CHARACTER_AFTER = 6
    """The character after `pattern`. All others but the last must be as expected; a final newline is ignored."""
    NUMBER = 7
    """The whole text as a number. The error is at most `penalty`."""
    LAST_INTEGER = 8
    """The last word, as a 32-bit integer."""
    INTEGER_AFTER = 9
    """The first integer that follows `pattern`, if it fits 32 bits."""
    DECIMAL_AFTER = 10
    """The first number with a decimal point that follows `pattern`, in single precision."""
    NEWLINES = 11
    MATCHING_LINES = 12
    """How many lines are `pattern`."""

    # These compare line by line. Empty lines at the end do not count.
    INTEGER_LINE_COUNT = 13
    """The difference in the number of lines that are integers, plus one for every other line."""
    INTEGER_LINES = 14
    """The differences of those integers, in order, with `length_cost` for each that is missing or beyond 32 bits."""
    WORDS_PER_LINE = 15
    """How far each line's word count is from input `argument`, and the last line's from the expected last line's."""


@dataclass(frozen=True, slots=True)
class Measure:
    """One of a case's errors."""

    output: int
    distance: Distance
    penalty: float = WORST
    """The error when there is no output."""
    length_cost: float = 1000.0
    relative: float = 0.0
    absolute: float = 0.0
    """Floats match when they are within either tolerance."""
    decimals: int = -1
    """Unless negative, a difference of floats is rounded to this many decimals, with halves going up."""
    pattern: str = ""
    """Text to look for, in which `#` is a run of digits and `?` any one character but white space."""
    argument: int = -1
    """Unless negative, the integer input that the distance needs."""
    function: int = 0
    """Unless zero, the address of a function of the two words, for `call_at`, which takes the distance's place."""
    most_compared: int = MAX_COMPARED
    """An edit distance is exact where the stretches that differ are no longer than this."""


_ROW = np.dtype(
    [
        (name, np.int64)
        for name in ("output", "distance", "type", "decimals", "pattern", "argument", "function", "most_compared")
    ]
    + [(name, np.float64) for name in ("penalty", "length_cost", "relative", "absolute")]
)
_PATTERNS = Store()


def measure_table(measures: Sequence[Measure], outputs: Sequence[Type]) -> NDArray[np.void]:
    """Measures as the records that kernels read. Give a printed output the type of a string."""
    rows = [
        # A function is found on the way to a sequence's error, so that a number's error has no test for one.
        {
            **asdict(measure),
            "type": Type.STR if measure.function else outputs[measure.output],
            "pattern": _pattern_word(measure.pattern),
        }
        for measure in measures
    ]
    return np.array([tuple(row[name] for name in _ROW.names or ()) for row in rows], _ROW)


@functools.cache
def _pattern_word(pattern: str) -> int:
    return int(_PATTERNS.encode([pattern], Type.STR)[0])


def default_measures(examples: Examples, tolerance: float = RELATIVE_TOLERANCE) -> tuple[Measure, ...]:
    """One error for each output, zero exactly where `matches` holds. Each takes time linear in the output's length."""
    near = Measure(
        0, Distance.MISMATCH, relative=tolerance, absolute=absolute_floor(examples), most_compared=_MOST_COMPARED
    )
    columns = enumerate(examples.signature.outputs)
    return tuple(replace(near, output=index, distance=_DEFAULT_DISTANCES[column.type]) for index, column in columns)


_DEFAULT_DISTANCES = {
    **dict.fromkeys((Type.INT, Type.FLOAT, Type.FLOATS), Distance.DIFFERENCE),
    **dict.fromkeys((Type.BOOL, Type.CHAR), Distance.MISMATCH),
    **dict.fromkeys((Type.STR, Type.INTS, Type.BOOLS, Type.STRS), Distance.EDITS),
}


@inlined
def measure_error(measure: np.void, actual: int, expected: int, buckets: Pointer) -> float:
    """The error between two words. `buckets` is the scratch of `levenshtein`."""
    kind = measure["type"]
    if kind < Type.STR:
        error = _item_error(measure, kind, actual, expected)
    else:
        error = _sequence_error(measure, actual, expected, buckets)
    return 1.0 if error > 0 and measure["distance"] == Distance.MISMATCH else error


@inlined
def _item_error(measure: np.void, kind: int, actual: int, expected: int) -> float:
    if kind != Type.FLOAT:
        return 0.0 if actual == expected else max(1.0, abs(float(actual) - float(expected)))
    difference = abs(as_float(actual) - as_float(expected))
    if difference <= max(measure["absolute"], measure["relative"] * abs(as_float(expected))):
        return 0.0
    return rounded(difference, measure["decimals"]) if difference < WORST else WORST


@inlined
def rounded(number: float, decimals: int) -> float:
    """Halves go up. With negative `decimals`, the number is left as it is."""
    if decimals < 0:
        return number
    scale = 1.0
    for _ in range(decimals):
        scale *= 10.0
    return np.floor(number * scale + 0.5) / scale


@inner
def _sequence_error(measure: np.void, actual: int, expected: int, buckets: Pointer) -> float:
    if measure["function"]:
        return call_at(measure["function"], actual, expected)
    kind, ours, theirs = measure["type"], items(actual), items(expected)
    most = measure["most_compared"]
    if kind != Type.STRS and kind != Type.FLOATS and measure["distance"] != Distance.DIFFERENCE:
        return float(levenshtein(ours, length(actual), theirs, length(expected), buckets, most))
    shared = min(length(actual), length(expected))
    total = 0.0
    if kind == Type.STRS:
        for index in range(max(length(actual), length(expected))):
            a = ours[index] if index < length(actual) else 0
            b = theirs[index] if index < length(expected) else 0
            total += levenshtein(items(a), length(a), items(b), length(b), buckets, most) + (index >= shared)
        return total
    element = Type.FLOAT.value if kind == Type.FLOATS else Type.INT.value
    for index in range(shared):
        total += _item_error(measure, element, ours[index], theirs[index])
    return total + measure["length_cost"] * abs(length(actual) - length(expected))

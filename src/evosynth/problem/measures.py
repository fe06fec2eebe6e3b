"""How far an output is from the expected one. Both machines score through `measure_error`."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from evosynth.core.intrinsics import Pointer, as_float
from evosynth.core.kernel import inlined, inner
from evosynth.core.types import Signature, Type, Value
from evosynth.core.words import items, length
from evosynth.problem.distance import levenshtein

RELATIVE_TOLERANCE = 1e-6
ABSOLUTE_TOLERANCE = 1e-9
WORST = 1e30
"""The error of a program that gives no answer. Sums of many stay finite."""


class Distance(IntEnum):
    MISMATCH = 0
    """0 if equal, else 1."""
    DIFFERENCE = 1
    """The absolute difference of numbers. For lists of numbers, its sum, plus `length_cost` for each missing item."""
    EDITS = 2
    """The Levenshtein distance of strings or lists."""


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


_ROW = np.dtype(
    [(name, np.int64) for name in ("output", "distance", "type")]
    + [(name, np.float64) for name in ("penalty", "length_cost", "relative", "absolute")]
)


def measure_table(measures: Sequence[Measure], outputs: Sequence[Type]) -> NDArray[np.void]:
    """Measures as the records that kernels read."""
    rows = [
        tuple(outputs[measure.output] if name == "type" else getattr(measure, name) for name in _ROW.names or ())
        for measure in measures
    ]
    return np.array(rows, _ROW)


def default_measures(signature: Signature, tolerance: float = RELATIVE_TOLERANCE) -> tuple[Measure, ...]:
    """One error for each output, zero exactly where `matches` holds."""
    return tuple(
        Measure(index, _DEFAULT_DISTANCES[column.type], relative=tolerance, absolute=ABSOLUTE_TOLERANCE)
        for index, column in enumerate(signature.outputs)
    )


_DEFAULT_DISTANCES = {
    **dict.fromkeys((Type.INT, Type.FLOAT, Type.FLOATS), Distance.DIFFERENCE),
    **dict.fromkeys((Type.BOOL, Type.CHAR), Distance.MISMATCH),
    **dict.fromkeys((Type.STR, Type.INTS, Type.BOOLS, Type.STRS), Distance.EDITS),
}


def matches(actual: Value, expected: Value, tolerance: float = RELATIVE_TOLERANCE) -> bool:
    """Whether a Python value, or a tuple of them, is the expected one."""
    if isinstance(expected, list | tuple):
        return (
            type(actual) is type(expected)
            and len(actual) == len(expected)
            and all(matches(*pair, tolerance) for pair in zip(actual, expected, strict=True))
        )
    if isinstance(expected, float) and type(actual) in (int, float):
        return abs(actual - expected) <= max(ABSOLUTE_TOLERANCE, tolerance * abs(expected))
    return type(actual) is type(expected) and actual == expected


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
    return WORST if math.isnan(difference) else min(difference, WORST)


@inner
def _sequence_error(measure: np.void, actual: int, expected: int, buckets: Pointer) -> float:
    kind, ours, theirs = measure["type"], items(actual), items(expected)
    if kind != Type.STRS and kind != Type.FLOATS and measure["distance"] != Distance.DIFFERENCE:
        return float(levenshtein(ours, length(actual), theirs, length(expected), buckets))
    shared = min(length(actual), length(expected))
    total = 0.0
    if kind == Type.STRS:
        for index in range(max(length(actual), length(expected))):
            a = ours[index] if index < length(actual) else 0
            b = theirs[index] if index < length(expected) else 0
            total += levenshtein(items(a), length(a), items(b), length(b), buckets) + (index >= shared)
        return total
    element = Type.FLOAT.value if kind == Type.FLOATS else Type.INT.value
    for index in range(shared):
        total += _item_error(measure, element, ours[index], theirs[index])
    return total + measure["length_cost"] * abs(length(actual) - length(expected))

"""When a value counts as the expected one."""

import itertools

from evosynth.core.types import Type, Value
from evosynth.problem.examples import Examples

RELATIVE_TOLERANCE = 1e-6
ABSOLUTE_TOLERANCE = 1e-9


def absolute_floor(examples: Examples) -> float:
    """The float error that is always allowed. It shrinks with outputs that are all small, or any answer would pass."""
    scale = 1.0
    for index, column in enumerate(examples.signature.outputs):
        if column.type in (Type.FLOAT, Type.FLOATS):
            values = (row.outputs[index] for row in examples.rows)
            numbers = values if column.type is Type.FLOAT else itertools.chain.from_iterable(values)
            scale = min(scale, max(map(abs, numbers), default=0.0) or 1.0)
    return ABSOLUTE_TOLERANCE * scale


def matches(
    actual: Value, expected: Value, tolerance: float = RELATIVE_TOLERANCE, floor: float = ABSOLUTE_TOLERANCE
) -> bool:
    """Whether a Python value, or a tuple of them, is the expected one."""
    if isinstance(expected, list | tuple):
        return (
            type(actual) is type(expected)
            and len(actual) == len(expected)
            and all(matches(*pair, tolerance, floor) for pair in zip(actual, expected, strict=True))
        )
    if isinstance(expected, float) and type(actual) in (int, float):
        return abs(actual - expected) <= max(floor, tolerance * abs(expected))
    return type(actual) is type(expected) and actual == expected

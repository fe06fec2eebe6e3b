"""What a path's tests tell about the range of an integer, so that a branch which cannot be taken is not explored."""

import math
from collections.abc import Mapping
from typing import NamedTuple

from evosynth.core.types import Type
from evosynth.export import ir


class _Claim(NamedTuple):
    """That `low <= variable <= high`."""

    variable: ir.Expression
    low: float
    high: float


def implied(
    condition: ir.Variable, facts: Mapping[ir.Variable, bool], computed: Mapping[ir.Expression, ir.Variable]
) -> bool | None:
    """Whether the facts make the condition true or false, if they do either."""
    origins = {variable: value for value, variable in computed.items()}
    asked = _claim(condition, origins)
    if asked is None:
        return None
    low, high = -math.inf, math.inf
    for fact, holds in facts.items():
        if (known := _claim(fact, origins)) and known.variable == asked.variable:
            if holds:
                low, high = max(low, known.low), min(high, known.high)
            elif known.low <= low <= known.high:
                low = known.high + 1
            elif known.low <= high <= known.high:
                high = known.low - 1
    if asked.low <= low and high <= asked.high:
        return True
    return False if high < asked.low or asked.high < low else None


def _claim(condition: ir.Variable, origins: Mapping[ir.Variable, ir.Expression]) -> _Claim | None:
    test = origins.get(condition)
    if not isinstance(test, ir.Apply) or not ir.is_call(test, "less", "at_most", "equal"):
        return None
    left, right = test.arguments
    is_upper = isinstance(right, ir.Literal)
    subject, constant = (left, right) if is_upper else (right, left)
    if not isinstance(constant, ir.Literal) or constant.type is not Type.INT:
        return None
    bound, gap = constant.value, ir.is_call(test, "less")
    while isinstance(subject, ir.Variable) and ir.is_call(step := origins.get(subject, subject), "add", "subtract"):
        inner, offset = ir.children(step)
        if not isinstance(offset, ir.Literal):
            break
        subject, bound = inner, bound - offset.value if ir.is_call(step, "add") else bound + offset.value
    if ir.is_call(test, "equal"):
        return _Claim(subject, bound, bound)
    return _Claim(subject, -math.inf, bound - gap) if is_upper else _Claim(subject, bound + gap, math.inf)

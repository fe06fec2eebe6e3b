"""The simplest coefficients with which a weighted sum of terms meets a numeric goal."""

import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from evosynth.core.types import Type
from evosynth.derivation.terms import Literal, Term, bits, call, literal, on_numbers

Numbers: TypeAlias = NDArray[np.float64]

_MOST_DIGITS = 7
_LARGEST_DENOMINATOR = 12
_PI_COST = 5
_LARGEST = 1e15
_LOOSE = 1.8
"""Least squares can miss a row by more than the best line does."""
_BRANCHES = 3
_MOST_VISITS = sum(_BRANCHES**fixed for fixed in range(7))
"""Every choice is tried for up to seven coefficients. With more there could be no end to them."""
_LARGEST_ROUNDED = 1e300
"""Rounding a larger number may overflow."""


class Ratio(NamedTuple):
    above: float
    below: float = 1.0

    @property
    def value(self) -> float:
        return self.above / self.below

    @property
    def cost(self) -> float:
        return sum(1 + bits(part) for part in self if abs(part) != 1) if self.above else -1


def roundest(low: float, high: float) -> float:
    """The number with the fewest digits from `low` to `high`; of several, the nearest to the middle."""
    if low <= 0 <= high:
        return 0.0
    if max(-low, high) > _LARGEST_ROUNDED:
        return float(min(low, high, key=abs))
    middle = float(low / 2 + high / 2)
    first = math.floor(math.log10(max(abs(low), abs(high))))
    for places in range(-first - 1, 16 - first):
        for factor in (1, 2):  # a final 5 is rounder than other digits
            near = round(round(middle * factor, places) / factor, places + 1)
            if low <= near <= high:
                return float(near)
    return middle


def simple_ratios(estimate: float) -> list[Ratio]:
    """Ways to write a number near the estimate, the simplest first."""
    ratios = [Ratio(0.0)]
    if 1 / _LARGEST < abs(estimate) < _LARGEST:
        sign = math.copysign(1, estimate)
        for digits in range(_MOST_DIGITS):
            ratios += [Ratio(float(f"{estimate:.{digits}e}")), Ratio(sign, float(f"{1 / abs(estimate):.{digits}e}"))]
        fraction = Fraction(estimate).limit_denominator(_LARGEST_DENOMINATOR)
        ratios += [Ratio(float(fraction.numerator), float(fraction.denominator)), Ratio(sign * math.pi)]
    plain = {ratio.value for ratio in ratios if ratio.below == 1}
    ratios = [
        each
        for each in ratios
        if each.below == 1 or each.value not in plain or (abs(each.above) == 1 and each.below in (2, 100, 1000))
    ]
    return sorted(
        dict.fromkeys(ratios), key=lambda ratio: (0 if abs(ratio.above) == math.pi else ratio.cost, ratio.below == 1)
    )


def coefficients(columns: Numbers, wanted: Numbers, slack: Numbers) -> list[Ratio] | None:
    """One for each column, such that their sum is within the slack of what is wanted on every row."""
    return _rounded(columns / slack, wanted / slack, itertools.count())


def _rounded(columns: Numbers, wanted: Numbers, visits: Iterator[int]) -> list[Ratio] | None:
    """Fix the first coefficient at a simple value that leaves the others a chance, and go on to them."""
    if not len(columns):
        return []
    if next(visits) >= _MOST_VISITS:
        return None
    scales = np.abs(columns).max(axis=1, keepdims=True) + 1e-300
    basis = np.linalg.qr((columns[1:] / scales[1:]).T)[0]
    first, rest = (vector - basis @ (basis.T @ vector) for vector in (columns[0], wanted))
    is_spare = first @ first <= 1e-20 * (columns[0] @ columns[0])
    ratios = simple_ratios(0.0 if is_spare else float(first @ rest / (first @ first)))
    misses = np.abs(rest - np.outer([ratio.value for ratio in ratios], first)).max(axis=1)
    for index in np.flatnonzero(misses <= (_LOOSE if len(columns) > 1 else 1 + 1e-7))[:_BRANCHES]:
        others = _rounded(columns[1:], wanted - ratios[index].value * columns[0], visits)
        if others is not None:
            return [ratios[index], *others]
    return None


def weighted_sums(
    features: Sequence[Term], columns: Numbers, wanted: Numbers, slack: Numbers, kind: Type
) -> Iterator[Term]:
    """Terms of that type for the simplest fit, with and without a constant."""
    ones = np.ones((1, len(wanted)))
    if found := coefficients(columns, wanted, slack):
        yield from _summed([*zip(features, found, strict=True)], kind)
    if len(wanted) > len(features) + 1 and (found := coefficients(np.vstack([columns, ones]), wanted, slack)):
        yield from _summed([*zip((*features, None), found, strict=True)], kind)
    if len(features) == 1 and len(wanted) > 2:
        yield from _shifted_then_scaled(features[0], columns[0], wanted, slack, kind)


def _shifted_then_scaled(feature: Term, column: Numbers, wanted: Numbers, slack: Numbers, kind: Type) -> Iterator[Term]:
    """`(x - 32) * 5 / 9`, whose constant would not be simple if it came last."""
    spread = column - column.mean()
    slopes = simple_ratios(float(spread @ wanted / (spread @ spread or 1)))[1:]
    for slope in slopes:
        left = wanted - slope.value * column
        if slope.above and (left - slack).max() <= (left + slack).min():
            shift = coefficients(np.full((1, len(wanted)), slope.value), left, slack)
            for inner in _summed([(feature, Ratio(1)), (None, shift[0])], kind) if shift else ():
                yield from _summed([(inner, slope)], kind)
            return


def _summed(parts: list[tuple[Term | None, Ratio]], kind: Type) -> Iterator[Term]:
    """Nothing if the type cannot hold the parts. A feature of None is the number one."""
    parts = sorted((part for part in parts if part[1].above), key=lambda part: part[1].above < 0)
    is_whole = all(ratio.value.is_integer() and (not term or term.type is Type.INT) for term, ratio in parts)
    if not parts or (kind is Type.INT and not is_whole):
        return
    total = None
    for term, ratio in parts:
        is_taken_off = total is not None and ratio.above < 0
        scaled = _scaled(term, Ratio(abs(ratio.above), ratio.below) if is_taken_off else ratio, kind)
        total = on_numbers("subtract" if is_taken_off else "add", total, scaled) if total else scaled
    assert total is not None
    yield total


def _scaled(term: Term | None, ratio: Ratio, kind: Type) -> Term:
    if kind is Type.INT:
        return _times(term, literal(round(ratio.value), kind))
    above = literal(float(ratio.above), kind)
    if abs(ratio.above) == math.pi:
        above = replace(above, cost=_PI_COST)
    scaled = _times(as_float(term) if term else None, above)
    return scaled if ratio.below == 1 else call("float_divide", scaled, literal(ratio.below, kind))


def _times(term: Term | None, factor: Literal) -> Term:
    if term is None:
        return factor
    return term if factor.constant.value == 1 else on_numbers("multiply", term, factor)


def as_float(term: Term) -> Term:
    return term if term.type is Type.FLOAT else call("to_float", term)


def plus(term: Term, number: int) -> Term:
    return call("add" if number > 0 else "subtract", term, literal(abs(number), Type.INT)) if number else term

"""The shapes of numbers and of lengths."""

import math
from collections.abc import Sequence
from decimal import Decimal
from random import Random

from evosynth.core.types import Value

_MOST_DECIMALS = 6
_LIMIT = 2**63 - 1
_LARGEST_FLOAT = 1e300
_OFF_THE_GRID = 0.1
_LEAST_MARGIN = 6


def _reach(count: int) -> float:
    """How far past its range to look, as a share of the range. A few values miss much of theirs."""
    return min(1.0, 4 / count)


class Numbers:
    """A range somewhat wider than the values', with their signs, decimals and common factor."""

    def __init__(self, values: Sequence[Value]) -> None:
        self._seen, self.is_whole = values, isinstance(values[0], int)
        least, most = self._least, self._most = min(values), max(values)
        places = max(-min(0, int(Decimal(repr(value)).normalize().as_tuple().exponent)) for value in values)
        self.decimals = places if places <= _MOST_DECIMALS and max(most, -least) < 10 ** (15 - places) else None
        self.unit = 1 if self.is_whole else 10.0 ** -(self.decimals if self.decimals is not None else _MOST_DECIMALS)
        is_on_grid = self.decimals is not None and len(set(values)) > 2
        self._factor = math.gcd(*(round(value / self.unit) for value in values)) if is_on_grid else 1
        limit = _LIMIT if self.is_whole else _LARGEST_FLOAT
        span = min(most - least, limit) or max(abs(most) / 2, self.unit)
        margin = max(span * _reach(len(values)), _LEAST_MARGIN * self.unit * (self.decimals is not None))
        margin = math.ceil(margin) if self.is_whole else margin
        self.low: Value = min(least, max(least - margin, 0 if least >= 0 else -limit))
        self.high: Value = max(most, min(most + margin, 0 if most < 0 else limit))
        if not self.is_whole and 0 <= least < most <= 1:
            self.high = 1.0

    def __call__(self, random: Random) -> Value:
        kind, low, high = random.random(), self.low, self.high
        step = random.choice((-1, 0, 0, 1)) * self.unit
        if kind < 0.6:
            low, high = (self._least, self._most) if kind < 0.3 else (low, high)
            value = random.randint(low, high) if self.is_whole else random.uniform(low, high)
        elif kind < 0.72:
            value = self._of_any_magnitude(random)
        elif kind < 0.88:
            return self.fitted(float(f"{random.uniform(low, high):.{random.choice((1, 2))}g}") + step)
        elif kind < 0.92 and self.is_whole:
            return self.fitted(2 ** random.randint(0, high.bit_length()) + step)
        else:
            return self.fitted(random.choice(self._seen) + step)
        if self._factor > 1 and random.random() > _OFF_THE_GRID:
            value = round(value / self.unit / self._factor) * self._factor * self.unit
        return self.fitted(value)

    def _of_any_magnitude(self, random: Random) -> float:
        end = random.choice([end for end in (self.low, self.high) if end] or [1]) if self.low < 0 else self.high
        smallest = max(self.low, abs(end) / 10**4, self.unit if self.decimals is not None else 1e-300)
        return math.copysign(math.exp(random.uniform(math.log(smallest), math.log(abs(end) or 1))), end)

    def fitted(self, value: float) -> Value:
        """The nearest number of this shape."""
        if self.is_whole:
            return min(max(round(value), self.low), self.high)
        value = float(min(max(value, self.low), self.high))
        return (value if self.decimals is None else round(value, self.decimals)) + 0.0  # never -0.0


class Lengths:
    """Even where all are alike they vary now and then, since that is often chance."""

    def __init__(self, lengths: Sequence[int], least: int) -> None:
        """`least` applies unless a length is less."""
        self._low, self._high = min(lengths), max(lengths)
        margin = max(2, math.ceil((self._high - self._low) * _reach(len(lengths))))
        self._least, self._most = min(least, self._low), self._high + margin
        self._floor = max(min(1, self._low), self._low - margin)

    def __call__(self, random: Random) -> int:
        kind = random.random()
        if kind < 0.02 and self._floor <= 2:
            return self._least
        return random.randint(self._low, self._high) if kind < 0.6 else random.randint(self._floor, self._most)

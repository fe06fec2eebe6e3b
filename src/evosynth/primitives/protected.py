"""Division that never raises: a divisor of zero counts as one."""

from evosynth.primitives.heap import finite, limit
from evosynth.primitives.integers import LOWEST
from evosynth.primitives.operation import AnyFloat, Float, Int, operation


@operation("a // (b or 1)", weight=4)
def protected_divide(a: Int, b: Int) -> Int:
    limit(a != LOWEST)
    return a // b if b else a


@operation("a % (b or 1)", weight=4)
def protected_modulo(a: Int, b: Int) -> Int:
    limit(a != LOWEST)
    return a % b if b else 0


@operation("a / (b or 1.0)", weight=5)
def protected_float_divide(a: AnyFloat, b: Float) -> Float:
    return finite(a / b) if b else a

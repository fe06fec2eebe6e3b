"""The eight operations of Nordin and Banzhaf (1995), on signed 32-bit words that wrap around. None can fail.

The default search leaves them out. A shift uses the low five bits of its count.
"""

from evosynth.core.intrinsics import wrapping_multiply
from evosynth.core.kernel import inlined
from evosynth.primitives.operation import AnyInt, Int, Small, operation

_LOW_BITS, _SIGN_BIT = 2**32 - 1, 2**31


def _spelling(unbounded: str) -> str:
    return f"(({unbounded}) + 2**31) % 2**32 - 2**31"


@inlined
def wrapped(a: int) -> int:
    """The low 32 bits, as a signed number."""
    return ((a & _LOW_BITS) ^ _SIGN_BIT) - _SIGN_BIT


@operation(_spelling("a + b"), weight=4)
def word_add(a: Int, b: Int) -> Int:
    return wrapped(wrapped(a) + wrapped(b))


@operation(_spelling("a - b"), weight=4)
def word_subtract(a: AnyInt, b: Int) -> Int:
    return wrapped(wrapped(a) - wrapped(b))


@operation(_spelling("a * b"), weight=4)
def word_multiply(a: Int, b: Int) -> Int:
    return wrapped(wrapping_multiply(a, b))


@operation(_spelling("a << b % 32"), weight=4)
def word_shift_left(a: AnyInt, b: Small) -> Int:
    return wrapped((a & _LOW_BITS) << (b & 31))


@operation(_spelling("a % 2**32 >> b % 32"), weight=4)
def word_shift_right(a: Int, b: Small) -> Int:
    return wrapped((a & _LOW_BITS) >> (b & 31))


@operation(_spelling("a ^ b"), weight=4)
def word_xor(a: Int, b: Int) -> Int:
    return wrapped(a ^ b)


@operation(_spelling("a & b"), weight=4)
def word_and(a: Int, b: Int) -> Int:
    return wrapped(a & b)


@operation(_spelling("a | b"), weight=4)
def word_or(a: Int, b: Int) -> Int:
    return wrapped(a | b)

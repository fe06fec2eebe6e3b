"""Symbolic regression, as in the speed test of Nordin and Banzhaf (1995)."""

from evosynth.benchmarks.problem import Listed, Problem
from evosynth.core.types import Column, Signature, Type


def quartic(x: int) -> int:
    """The paper does not name its polynomial. This one is Koza's (1992)."""
    return x**4 + x**3 + x**2 + x


POLYNOMIAL = Problem(
    "polynomial",
    quartic,
    Signature((Column("x", Type.INT),), (Column("output1", Type.INT),)),
    edges=(),
    groups=(Listed(10, 11, range(-10, 11)), Listed(0, 380, [*range(-200, -10), *range(11, 201)])),
    settings={"preset": "cgps", "operations": ["add", "subtract", "multiply"]},
)

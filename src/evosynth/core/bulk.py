"""A measure of how much data there is."""

from collections.abc import Sequence

from evosynth.core.types import Value


def bulk(values: Sequence[Value]) -> int:
    """How many characters and items they hold."""
    return sum(1 + (len(v) if isinstance(v, str) else bulk(v) if isinstance(v, list) else 0) for v in values)

"""New inputs like those of the examples, on which two forms of a program can be compared."""

from collections.abc import Sequence
from random import Random

from evosynth.core.types import Value
from evosynth.problem.examples import Examples


def similar_inputs(examples: Examples, count: int, random: Random) -> list[tuple[Value, ...]]:
    """Each is an example with some arguments redrawn, within the range, lengths and elements of their columns."""
    rows = [example.inputs for example in examples.rows]
    columns = [_Column(values) for values in zip(*rows, strict=True)]
    return [
        tuple(column.near(value, random) for column, value in zip(columns, random.choice(rows), strict=True))
        for _ in range(count)
    ]


class _Column:
    def __init__(self, values: Sequence[Value]) -> None:
        self._values = values
        is_sequence = isinstance(values[0], str | list)
        measures = [len(value) for value in values] if is_sequence else values
        self._low, self._high = min(measures), max(measures)

    def near(self, value: Value, random: Random) -> Value:
        draw, other = random.random(), random.choice(self._values)
        if draw < 0.3 or isinstance(value, bool):
            return value if draw < 0.2 else other
        if isinstance(value, float):
            return random.uniform(value, other)
        if isinstance(value, int):
            step = value + random.choice((-1, 1))
            is_small = draw < 0.5 and self._low <= step <= self._high
            return step if is_small else random.randint(*sorted((value, other)))
        pieces = value[: random.randint(0, len(value))] + other[random.randint(0, len(other)) :]
        if draw < 0.6:
            shuffled = random.sample(pieces, len(pieces))
            pieces = "".join(shuffled) if isinstance(value, str) else shuffled
        return pieces[: self._high] if len(pieces) >= self._low else other

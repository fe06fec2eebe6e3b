"""Whole rows of fresh inputs, and the places along their numbers where a function jumps or bends."""

import itertools
import statistics
from collections.abc import Callable, Iterator, Sequence
from random import Random

from evosynth.core.bulk import bulk
from evosynth.core.types import Value
from evosynth.problem.examples import Examples
from evosynth.problem.given import Inputs
from evosynth.problem.shapes.columns import column_shape
from evosynth.problem.shapes.numbers import Numbers
from evosynth.problem.shapes.relations import relations

_MOST_ROWS, _MOST_ITEMS = 200, 20_000
"""Shapes are read off no more examples than these, nor more characters and items."""
_PIECES, _NARROWINGS = 4, 14


class Rows:
    def __init__(self, examples: Examples) -> None:
        spread = [row.inputs for row in examples.rows[:: -(-len(examples) // _MOST_ROWS)]]
        self._seen = spread[:: -(-sum(map(bulk, spread)) // _MOST_ITEMS)]
        columns, kinds = list(zip(*self._seen, strict=True)), [column.type for column in examples.signature.inputs]
        self._shapes = list(map(column_shape, columns, kinds))
        self._relations = list(relations(columns, kinds))

    def __call__(self, random: Random) -> Inputs:
        row = [shape(random) for shape in self._shapes]
        if len(row) > 1 and random.random() < 0.1:  # an example with one change
            changed, model = random.randrange(len(row)), random.choice(self._seen)
            row = [*model[:changed], row[changed], *model[changed + 1 :]]
        for share, first, second, impose in self._relations:
            if random.random() < share:
                row[first], row[second] = impose(row[first], row[second], random)
        return tuple(row)

    def edges(self, outputs: Callable[[list[Inputs]], Sequence[Value]], count: int, random: Random) -> list[Inputs]:
        """Rows on both sides of thresholds. Each search moves one number, and narrows to the least regular stretch."""
        numeric = [(place, shape) for place, shape in enumerate(self._shapes) if isinstance(shape, Numbers)]
        lines = [_Line(self(random), *random.choice(numeric), random) for _ in range(count if numeric else 0)]
        for _ in range(_NARROWINGS):
            if moving := [line for line in lines if len(line.points) > 2]:
                found = iter(outputs([row for line in moving for row in line.rows()]))
                for line in moving:
                    line.narrow(list(itertools.islice(found, len(line.points))))
        return [row for line in lines for row in line.rows(beyond=True)]


class _Line:
    def __init__(self, row: Inputs, place: int, shape: Numbers, random: Random) -> None:
        self._row, self._place, self._shape, self._random = row, place, shape, random
        self._divide(*sorted((row[place], shape(random))))

    def _divide(self, low: Value, high: Value) -> None:
        inner = (self._shape.fitted(low + (high - low) * part / _PIECES) for part in range(1, _PIECES))
        self.points = sorted({low, *inner, high})

    def rows(self, beyond: bool = False) -> Iterator[Inputs]:
        ends = (self.points[0] - self._shape.unit, self.points[-1] + self._shape.unit) if beyond else ()
        for point in (*self.points, *map(self._shape.fitted, ends)):
            yield (*self._row[: self._place], point, *self._row[self._place + 1 :])

    def narrow(self, outputs: Sequence[Value]) -> None:
        stretches, steps = list(itertools.pairwise(self.points)), list(itertools.pairwise(outputs))
        oddities = [float(a != b) for a, b in steps]
        if all(type(output) in (int, float) and abs(output) < 1e100 for output in outputs):
            slopes = [(b - a) / (high - low) for (a, b), (low, high) in zip(steps, stretches, strict=True)]
            oddities = [abs(slope - statistics.median(slopes)) for slope in slopes]
        oddest = [stretch for stretch, oddity in zip(stretches, oddities, strict=True) if oddity == max(oddities)]
        self._divide(*self._random.choice(oddest or stretches))

"""What a term must give on each row of a scope."""

import math
from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from evosynth.core.population import Indices
from evosynth.core.types import Type, Value
from evosynth.core.words import Store
from evosynth.derivation.kernels import agreement
from evosynth.derivation.scope import Flags, Scope
from evosynth.derivation.terms import Term, bits
from evosynth.problem.examples import Examples

MOST_ROWS = 63
"""A set of this many rows is one word."""
_MOST_SUPPORT, _MOST_CLASSES = 4, 6
_AMPLE_ROWS = 300
_MOST_BITS = 12
"""A long value is no more surprising than this, since its parts come from the inputs."""


def hashable(value: Value) -> Hashable:
    return tuple(value) if isinstance(value, list) else value


def _bits_if_seen_once(value: Value) -> float:
    if isinstance(value, str | tuple):
        return min(_MOST_BITS, 4 * len(value) + 2 * isinstance(value, tuple))
    return min(_MOST_BITS, bits(value))


@dataclass(frozen=True)
class Goal:
    type: Type
    values: Sequence[Value]
    """None where any value will do."""
    slack: NDArray[np.float64]
    """For each row, how far off a float may be."""
    _store: Store = field(default_factory=Store, init=False)

    @staticmethod
    def of(kind: Type, values: Sequence[Value], absolute: float = 0.0, relative: float = 0.0) -> "Goal":
        sizes = np.zeros(len(values))
        if kind in (Type.FLOAT, Type.FLOATS):
            sizes[:] = [np.abs(value).max(initial=0) if value else 0 for value in values]
        return Goal(kind, values, np.maximum(absolute, relative * sizes))

    @cached_property
    def key(self) -> Hashable:
        return self.type, self.slack.tobytes(), tuple(map(hashable, self.values))

    @cached_property
    def matters(self) -> Flags:
        return np.array([value is not None for value in self.values], np.bool_)

    @cached_property
    def known(self) -> list[Value]:
        return [value for value in self.values if value is not None]

    @cached_property
    def filled(self) -> list[Value]:
        return [self.type.zero if value is None else value for value in self.values]

    @cached_property
    def words(self) -> Indices:
        """They are valid while the goal lives."""
        return self._store.encode(self.filled, self.type)

    @cached_property
    def variety(self) -> int:
        """The number of different values."""
        return len(set(map(hashable, self.known)))

    @property
    def is_categorical(self) -> bool:
        return 4 * self.variety <= len(self.known) and self.variety <= _MOST_CLASSES

    def changed(self, change: Callable[[Value], Value], kind: Type | None = None) -> "Goal":
        values = [None if value is None else change(value) for value in self.values]
        return Goal(self.type if kind is None else kind, values, self.slack)

    def only(self, rows: Flags) -> "Goal":
        values = [value if kept else None for value, kept in zip(self.values, rows.tolist(), strict=True)]
        return Goal(self.type, values, self.slack)

    def on(self, rows: Indices) -> "Goal":
        return Goal(self.type, [self.values[row] for row in rows.tolist()], self.slack[rows])

    def missed(self, term: Term, scope: Scope) -> Flags:
        words, valid = scope.words(term)
        wanted, agrees = self.words, np.empty(len(scope), np.bool_)
        mask, entry = np.empty(1, np.int64), np.zeros(1, np.int64)
        for start in range(0, len(scope), MOST_ROWS):
            part = slice(start, start + MOST_ROWS)
            agreement(
                self.type.value, np.ascontiguousarray(words[None, part]), entry, wanted[part], self.slack[part], mask
            )
            agrees[part] = mask[0] >> np.arange(len(wanted[part])) & 1
        return self.matters & ~(agrees & valid)

    def evidence(self, support: Indices) -> float:
        """The cost of writing the values down. A term that costs more explains nothing."""
        counts: Counter[Hashable] = Counter()
        for value, weight in zip(self.known, np.minimum(support[self.matters], _MOST_SUPPORT).tolist(), strict=True):
            counts[hashable(value)] += weight
        total = counts.total()
        return sum(
            bits(value) + count * math.log2(total / count) if count > 1 else _bits_if_seen_once(value)
            for value, count in counts.items()
        )


def evidence_of(examples: Examples) -> float:
    """How many bits it takes to write the outputs down, counted up to where that is ample."""
    rows = examples.rows[:_AMPLE_ROWS]
    columns = enumerate(examples.signature.outputs)
    goals = (Goal.of(column.type, [row.outputs[index] for row in rows]) for index, column in columns)
    return sum(goal.evidence(np.ones(len(rows), np.int64)) for goal in goals) + 1

"""The strategy for a number whose bits are those of given numbers, moved about."""

import functools
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from evosynth.core.types import Type
from evosynth.derivation.solver import Task
from evosynth.derivation.terms import Term, call, literal

_LEAST_ROWS, _MOST_FIELDS = 10, 4
_FIELD_COST = 5


def moved_bits(task: Task) -> Iterator[Term]:
    goal = task.goal
    if goal.variety < _LEAST_ROWS or min(goal.known) < 0:
        return
    columns = {term: words[goal.matters] for term, words in task.scope.givens.items() if term.type is Type.INT}
    columns = {term: words for term, words in columns.items() if words.min() >= 0}
    sources: dict[bytes, list[tuple[Term, int]]] = {}
    for term, words in columns.items():
        for place in range(int(words.max()).bit_length()):
            sources.setdefault((words >> place & 1).tobytes(), []).append((term, place))
    wanted = np.array(goal.known, np.int64)
    bits = {place: wanted >> place & 1 for place in range(max(goal.known).bit_length())}
    moves = {
        place: [(term, place - origin) for term, origin in sources.get(column.tobytes(), [])]
        for place, column in bits.items()
        if column.any()
    }
    if not all(moves.values()):
        return
    votes = Counter(move for each in moves.values() for move in each)
    masks: Counter[tuple[Term, int]] = Counter()
    for place, each in reversed(moves.items()):
        masks[max(each, key=votes.__getitem__)] |= 1 << place
    if 1 < len(masks) <= _MOST_FIELDS:
        fields = [_field(term, shift, mask, int(columns[term].max())) for (term, shift), mask in masks.items()]
        whole = functools.reduce(lambda high, low: call("bit_or", high, low), fields)
        yield replace(whole, cost=_FIELD_COST * len(fields) + 1)


def _field(term: Term, shift: int, mask: int, largest: int) -> Term:
    """The bits of the term that land in the mask: taken down, cut to size unless they are the top ones, and put up."""
    lowest = (mask & -mask).bit_length() - 1
    start, width = lowest - shift, mask >> lowest
    if start:
        term = call("shift_right", term, literal(start, Type.INT))
    if (largest >> start).bit_length() > width.bit_length() or width & (width + 1):
        term = call("bit_and", term, literal(width, Type.INT))
    return call("shift_left", term, literal(lowest, Type.INT)) if lowest else term

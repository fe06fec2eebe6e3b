"""The shape of a column of any type."""

import itertools
import operator
from collections.abc import Callable, Sequence
from random import Random
from typing import TypeAlias

from evosynth.core.types import Type, Value
from evosynth.problem.shapes.numbers import Lengths, Numbers
from evosynth.problem.shapes.text import text_shape

Shape: TypeAlias = Callable[[Random], Value]

_MOST_ITEMS = 2000
_ORDERED_PAIRS = 5
"""Fewer neighbours than this may be in order by chance."""
_CONVINCING_LISTS = 12
"""People tend to type a list in order, so fewer than this do not show that the order is needed."""
_STAND_INS: dict[Type, list[Value]] = {Type.INT: [0, 5, 9], Type.FLOAT: [0.0, 2.5], Type.STR: ["a", "word"]}


def column_shape(values: Sequence[Value], kind: Type) -> Shape:
    if kind is Type.BOOL:
        return lambda random: random.random() < 0.5
    if kind in (Type.INT, Type.FLOAT):
        return Numbers(values)
    shape: Shape = text_shape(values) if kind is Type.STR else Lists(values, kind)
    mirrored = sum(len(value) > 2 and value == value[::-1] and value[0] != value[1] for value in values) / len(values)

    def draw(random: Random) -> Value:
        value = shape(random)
        if mirrored and random.random() < mirrored:
            return value[: (len(value) + 1) // 2] + value[: len(value) // 2][::-1]
        return value

    return draw


class Lists:
    def __init__(self, lists: Sequence[list[Value]], kind: Type) -> None:
        assert kind.element is not None
        items = list(itertools.islice(itertools.chain.from_iterable(lists), _MOST_ITEMS))
        self._item = column_shape(items or _STAND_INS.get(kind.element, []), kind.element)
        self._length = Lengths(list(map(len, lists)), 0)
        self._rising, self._falling = (_share_in_order(lists, order) for order in (operator.le, operator.ge))

    def __call__(self, random: Random) -> list[Value]:
        kind, length = random.random(), self._length(random)
        items = [self._item(random) for _ in range(length)]
        if items and kind < 0.15:  # ties
            items = random.choices(items[: max(1, length // 2)], k=length)
        elif items and kind < 0.25:  # all small, or all large
            pool = sorted(self._item(random) for _ in range(3 * length))
            items = random.sample(pool[:length] if kind < 0.2 else pool[-length:], length)
        order = random.random()
        return sorted(items, reverse=order >= self._rising) if order < self._rising + self._falling else items


def _share_in_order(lists: Sequence[list[Value]], order: Callable[[Value, Value], bool]) -> float:
    telling = [each for each in lists if len(each) > 1 and each.count(each[0]) < len(each)]
    ordered = [each for each in telling if all(map(order, each, each[1:]))]
    if len(ordered) == len(telling) and sum(len(each) - 1 for each in ordered) >= _ORDERED_PAIRS:
        return 1.0 if len(ordered) >= _CONVINCING_LISTS else 0.8
    return min(0.4, 0.03 + sum(len(each) > 2 for each in ordered) / len(lists))

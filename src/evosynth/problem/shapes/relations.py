"""What holds between two columns in the examples, and how to make it hold in a fresh row."""

import itertools
from collections.abc import Callable, Iterator, Sequence
from random import Random
from typing import NamedTuple

from evosynth.core.types import Type, Value

_NEARLY_ALWAYS = 0.95
"""A few examples may agree by chance, so some rows break the rule."""
_ENOUGH = 3
_FARTHEST = 4
"""Among many columns, related ones stand close together, and others would agree by chance."""


class Relation(NamedTuple):
    share: float
    """Of the fresh rows, in which it is made to hold."""
    first: int
    second: int
    impose: Callable[[Value, Value, Random], tuple[Value, Value]]


def relations(columns: Sequence[Sequence[Value]], kinds: Sequence[Type]) -> Iterator[Relation]:
    for first, second in itertools.permutations(range(len(kinds)), 2):
        if abs(first - second) > _FARTHEST:
            continue
        pairs = list(zip(columns[first], columns[second], strict=True))
        for share, impose in _between(pairs, kinds[first], kinds[second], first < second):
            if share:
                yield Relation(share, first, second, impose)


def _between(
    pairs: Sequence[tuple[Value, Value]], kind: Type, other: Type, is_forward: bool
) -> Iterator[tuple[float, Callable[[Value, Value, Random], tuple[Value, Value]]]]:
    def share(holds: Callable[[Value, Value], object]) -> float:
        return sum(bool(holds(a, b)) for a, b in pairs) / len(pairs)

    def always(holds: Callable[[Value, Value], object]) -> bool:
        return len(pairs) >= _ENOUGH and share(holds) == 1

    if kind is other and kind is not Type.BOOL:
        firsts, seconds = zip(*pairs, strict=True)
        if max(firsts) >= min(seconds) and max(seconds) >= min(firsts):  # they may be things of one sort
            yield is_forward * (0.03 + share(lambda a, b: a == b) / 2), lambda a, b, _: (a, a)
            yield _NEARLY_ALWAYS * always(lambda a, b: a <= b), lambda a, b, _: (min(a, b), max(a, b))
    if kind < Type.STR:
        return
    if kind is other and is_forward:
        yield share(lambda a, b: a != b and sorted(a) == sorted(b)), _shuffled
    if other >= Type.STR and is_forward and always(lambda a, b: len(a) == len(b)):
        yield 1.0 if len({len(a) for a, _ in pairs}) > 1 else _NEARLY_ALWAYS, lambda a, b, _: (a[: len(b)], b[: len(a)])
    if other is Type.INT and always(lambda a, b: 0 <= b <= len(a)):
        least, spare = min(1, *(b for _, b in pairs)), min(1, *(len(a) - b for a, b in pairs))
        yield _NEARLY_ALWAYS, lambda a, b, random: (a, random.randint(least, max(least, len(a) - spare)))
    elif other is kind.element and kind > Type.STR:
        yield share(lambda a, b: b in a), lambda a, b, random: (a, random.choice(a or [b]))
    elif kind is other is Type.STR:
        yield share(lambda a, b: b and b != a and b in a), _contained


def _shuffled(first: Value, second: Value, random: Random) -> tuple[Value, Value]:
    items = random.sample(first, len(first))
    return first, "".join(items) if isinstance(first, str) else items


def _contained(whole: str, part: str, random: Random) -> tuple[str, str]:
    if " " in whole and len(part) > 1 and " " not in part:
        return whole, random.choice(whole.split() or [part])
    last = max(0, len(whole) - len(part))
    start = random.choice((0, last, random.randint(0, last)))
    return whole, whole[start : start + len(part)] or part

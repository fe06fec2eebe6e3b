"""Strategies for a sequence that is a stretch of a given one, or one item over and over."""

from collections.abc import Callable, Iterator

from evosynth.core.types import Type, Value
from evosynth.derivation.goal import Goal
from evosynth.derivation.solver import Task
from evosynth.derivation.terms import Argument, Element, Literal, Term, call, item_of, literal

_LEAST_COST = 6


def repeated(task: Task) -> Iterator[Term]:
    goal, item = task.goal, item_of(task.goal.type)
    if all(value[1:] == value[:-1] for value in goal.known) and max(map(len, goal.known)) > 1:
        first = Goal(goal.type, [value[:1] if value else None for value in goal.values], goal.slack)
        count = task.part(goal.changed(len, Type.INT), _LEAST_COST, deeper=False)
        if count and (one := task.part(first, count.cost + 2, deeper=False)):
            yield call("repeat", one, count, item=item)


def sliced(task: Task) -> Iterator[Term]:
    """Where it starts and stops are goals of their own."""
    goal, item = task.goal, item_of(task.goal.type)
    sources = [each for each in task.scope.givens if each.type is goal.type and isinstance(each, Argument | Element)]
    for source in sources:
        pairs = [
            None if part is None else (part, whole)
            for part, whole in zip(goal.values, task.scope.values(source), strict=True)
        ]
        known = [pair for pair in pairs if pair]
        if all(part == whole[: len(part)] for part, whole in known):
            if stop := task.part(goal.changed(len, Type.INT), _LEAST_COST):
                yield call("take", source, stop, item=item)
        elif all(part == whole[len(whole) - len(part) :] for part, whole in known):
            if start := task.part(_places(pairs, lambda part, whole: len(whole) - len(part)), _LEAST_COST):
                yield call("drop", source, start, item=item)
        elif all(_starts(*pair) for pair in known):
            start = task.part(_places(pairs, _only_start), _LEAST_COST)
            if start and (count := task.part(goal.changed(len, Type.INT), _LEAST_COST + start.cost)):
                yield call("between", source, start, _added(start, count), item=item)


def _places(pairs: list[tuple[Value, Value] | None], place: Callable[[Value, Value], int | None]) -> Goal:
    return Goal.of(Type.INT, [place(*pair) if pair else None for pair in pairs])


def _starts(part: Value, whole: Value) -> list[int]:
    return [start for start in range(len(whole) - len(part) + 1) if whole[start : start + len(part)] == part]


def _only_start(part: Value, whole: Value) -> int | None:
    starts = _starts(part, whole)
    return starts[0] if len(starts) == 1 else None


def _added(a: Term, b: Term) -> Term:
    if isinstance(a, Literal) and isinstance(b, Literal):
        return literal(a.constant.value + b.constant.value, Type.INT)
    return call("add", a, b)

"""Strategies that build a string or a list from pieces laid end to end."""

import functools
import heapq
import itertools
import os
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from evosynth.core.types import Type, Value
from evosynth.derivation import kernels
from evosynth.derivation.bank import heed_stop
from evosynth.derivation.goal import Goal
from evosynth.derivation.solver import Task
from evosynth.derivation.terms import Call, Term, call, children, item_of, joined, lengthens, literal
from evosynth.register.variants import Form

_STATES, _EDGES = 120, 40
_JOINT_COST, _ROUNDABOUT_COST, _SLICE_COST = 2, 6, 10
_ITEM_BITS = 2
"""What the search expects an item that is still to be covered to cost."""
_COVERED_BITS = 4
_LONGEST_LITERAL, _LEAST_FOR_A_CUT = 80, 10
_LAST_DIGITS = re.compile(r"\.*\d[\d.]*$")
_FIRST_NUMBER = re.compile(r"(\D*?)((?<!\w)-\d+|\d+)((?:,\d\d\d)*(?:\.\d+)?)")


class _Path(NamedTuple):
    cost: float
    parts: tuple[Term, ...]


class _Paths(NamedTuple):
    whole: _Path | None
    """The cheapest that spells all of the goal."""
    best: _Path
    """The one that spells most for its cost."""
    covered: int
    """How many items the best spells, on all rows together."""


def pieces(task: Task) -> Iterator[Term]:
    """The cheapest run of bank entries and literals that spells the goal on every row, as in Gulwani (2011)."""
    if (path := _paths(task).whole) and path.parts:
        yield replace(joined(list(path.parts)), cost=path.cost - _JOINT_COST)


def _paths(task: Task) -> _Paths:
    def work_out() -> _Paths:
        paths = _explored(task)
        best = max(paths, key=lambda places: _COVERED_BITS * sum(places) - paths[places].cost)
        return _Paths(paths.get(tuple(map(len, task.sampled.known))), paths[best], sum(best))

    return task.solver.kept(("paths", task.goal.key), work_out)


def _explored(task: Task) -> dict[tuple[int, ...], _Path]:
    """For the places in the goal's values that were reached, how."""
    bank, goal = task.bank, task.sampled
    rows, values = np.flatnonzero(goal.matters), goal.known

    def lying_at(entries: np.ndarray, places: Sequence[int]) -> np.ndarray:
        found = np.empty(len(entries), np.bool_)
        kernels.pieces(goal.type.value, bank.words, entries, goal.words, rows, np.array(places, np.int64), found)
        return entries[found]

    @functools.cache
    def piece_at(entry: int) -> tuple[float, Term]:
        term = bank.term(entry)
        is_cut_down = any(map(lengthens, children(term)))
        return term.cost + _ROUNDABOUT_COST * is_cut_down, term

    entries = lying_at(bank.of(goal.type, task.rows), [-1] * len(rows))
    # A piece that is mostly empty is a branch in disguise.
    entries = entries[2 * np.count_nonzero(bank.lengths(entries)[:, rows], axis=1) > sum(map(bool, values))]
    given = [term for term in bank.scope.givens if term.type is goal.type is Type.STR and not _is_field(term)]
    texts = {term: bank.scope.on(rows).values(term) for term in given}
    start, whole = (0,) * len(rows), tuple(map(len, values))
    paths, waiting = {start: _Path(0, ())}, [(0.0, start)]
    done: set[tuple[int, ...]] = set()
    while waiting and len(done) < _STATES and (places := heapq.heappop(waiting)[1]) != whole:
        if places in done:
            continue
        heed_stop(task.solver.effort.workers)
        done.add(places)
        path, following = paths[places], lying_at(entries, places)[:_EDGES]
        onward = (bank.lengths(following)[:, rows] + places).tolist()
        edges = [(end, *piece_at(entry)) for end, entry in zip(onward, following.tolist(), strict=True)]
        shared = _shared_start(
            [value[place : place + _LONGEST_LITERAL] for value, place in zip(values, places, strict=True)]
        )
        for count in range(1, len(shared) + 1):
            text = literal(shared[:count], goal.type)
            ends = [place + count for place in places]
            splits_number = goal.type is Type.STR and all(
                value[end - 1 : end + 1].isdigit() and end < len(value) for value, end in zip(values, ends, strict=True)
            )
            edges.append((ends, text.cost + _ROUNDABOUT_COST * splits_number, text))
        rests = [value[place:] for value, place in zip(values, places, strict=True)]
        for count, stretch in (found for text in texts.items() for found in _fixed_slices(*text, rests)):
            edges.append(([place + count for place in places], stretch.cost, stretch))
        for end, cost, piece in edges:
            reached, total = tuple(end), path.cost + cost + _JOINT_COST
            if reached not in paths or total < paths[reached].cost:
                paths[reached] = _Path(total, (*path.parts, piece))
                heapq.heappush(waiting, (total - _ITEM_BITS * sum(reached) / len(rows), reached))
    return paths


def _is_field(term: Term) -> bool:
    return isinstance(term, Call) and term.variant.form is Form.PLAIN


def _fixed_slices(text: Term, values: list[str], rests: list[str]) -> Iterator[tuple[int, Term]]:
    """The longest stretches at fixed places in the text with which the rests start, each with its length."""
    for start in range(min(_LONGEST_LITERAL, *map(len, values))):
        count = 0
        while all(
            value[start + count : start + count + 1] == rest[count : count + 1] != ""
            for value, rest in zip(values, rests, strict=True)
        ):
            count += 1
        if count > 1:
            ends = literal(start, Type.INT), literal(start + count, Type.INT)
            yield count, replace(call("between", text, *ends, item=Type.CHAR), cost=text.cost + _SLICE_COST)


def _shared_start(values: Sequence[Value]) -> Value:
    return os.path.commonprefix(values)  # noqa: RUF071 - these are not paths


def cuts(task: Task) -> Iterator[Term]:
    """Cut every value in two at the same kind of place, and solve the two sides."""
    tried = set()
    for front, back in itertools.islice(_cuts(task), 2 + task.depth if task.bound > _LEAST_FOR_A_CUT else 0):
        if front.key in tried or not any(front.known) or not any(back.known):
            continue
        tried.add(front.key)
        # The shorter side fails sooner, and the longer may be cut again.
        sides = sorted((front, back), key=lambda side: (len(set(map(repr, side.known))) > 1, sum(map(len, side.known))))
        first = task.part(sides[0], _JOINT_COST + 1, deeper=False)
        if first and (second := task.part(sides[1], _JOINT_COST + first.cost, deeper=False)):
            yield joined([first, second] if sides[0] is front else [second, first])
            return


def _cuts(task: Task) -> Iterator[tuple[Goal, Goal]]:
    goal, values = task.goal, task.goal.known

    def at(place: Callable[[Value], int]) -> tuple[Goal, Goal]:
        return goal.changed(lambda value: value[: place(value)]), goal.changed(lambda value: value[place(value) :])

    if goal.type is not Type.STR:
        if all(values) and len(set(map(len, values))) == 1:
            yield at(lambda _: 1)
        return
    if goal.is_categorical:
        return
    if all(value[:1] == values[0][:1] and not value[:1].isalnum() for value in values):
        yield at(lambda value: len(value) - len(value.lstrip(value[:1])))
    # A digit that all numbers happen to share belongs to the number.
    if start := _LAST_DIGITS.sub("", _shared_start(values)):
        yield at(lambda _: len(start))
    if end := _LAST_DIGITS.sub("", _shared_start([value[::-1] for value in values])):
        yield at(lambda value: len(value) - len(end))
    ends = {value: len(match[1]) or match.end() for value in values if (match := _FIRST_NUMBER.match(value))}
    if len(ends) == goal.variety:
        yield at(ends.__getitem__)
    marks = Counter(mark for value in values for mark in dict.fromkeys(value) if not mark.isalnum())
    for mark in [mark for mark, count in marks.items() if count == len(values)][:3]:
        yield at(lambda value: value.index(mark))  # noqa: B023 - used at once
    yield from _after_pieces(task)


def _after_pieces(task: Task) -> Iterator[tuple[Goal, Goal]]:
    """Cut where the best run of pieces ends."""
    _, best, covered = _paths(task)
    if best.parts and task.goal.matters.all() and 2 * covered > sum(map(len, task.sampled.known)):
        fronts = task.scope.values(joined(list(best.parts)))
        front = task.goal.only(np.array([each is not None for each in fronts]))
        backs = [None if value is None else value[len(own) :] for value, own in zip(front.values, fronts, strict=True)]
        fronts = [None if value is None else own for value, own in zip(front.values, fronts, strict=True)]
        yield Goal.of(Type.STR, fronts), Goal.of(Type.STR, backs)


def single_item(task: Task) -> Iterator[Term]:
    item = item_of(task.goal.type)
    is_single = all(len(value) == 1 for value in task.goal.known)
    if is_single and (term := task.part(task.goal.changed(lambda value: value[0], item), 2, deeper=False)):
        yield call("singleton", term, item=item)

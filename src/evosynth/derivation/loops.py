"""Strategies that turn a goal into one for each item of a sequence, and solve that for the body of a loop."""

import itertools
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from evosynth.core.population import Indices
from evosynth.core.types import Type, Value
from evosynth.derivation.bank import heed_stop
from evosynth.derivation.goal import Goal
from evosynth.derivation.scope import Scope
from evosynth.derivation.solver import Task
from evosynth.derivation.terms import (
    LOOP_COST,
    SEQUENCES,
    Call,
    Element,
    Term,
    call,
    is_call,
    item_of,
    lengthens,
    lifted,
    literal,
    loop,
)
from evosynth.register.variants import Form

_PLAIN_SOURCES = {"take", "drop", "between", "stride", "compress", "split", "words", "batches", "distinct"}
_PLAIN_SOURCES |= {"integer_text", "without_repeats", "range_to", "range_between", "range_by"}
_SOURCES, _SIDE_BY_SIDE = 2000, 4
_MOST_TURNS, _DEEPEST = 600, 2
_LEAST_COST = LOOP_COST + 6
_SPARE_ROWS, _LARGEST_TOTAL = 3, 10**9


def mapped(task: Task) -> Iterator[Term]:
    """One item of the goal for each of a sequence as long."""
    item = item_of(task.goal.type)
    lengths = list(map(len, task.sampled.known))
    sources = _as_long_as(task, lengths) if may_loop(task) else []
    # Any sequence can be made as long as a goal whose length never changes.
    if not sources or (len(set(lengths)) == 1 and sources[0] not in task.scope.givens):
        return
    backwards = call("reverse", sources[0], item=item_of(sources[0].type))
    for elements, alone in ((elements_for(task, [backwards])[:1], True), (elements_for(task, sources), False)):
        if body := _body(task, elements, task.goal.values, item, alone):
            yield loop(elements, body)


def counted(task: Task) -> Iterator[Term]:
    """A list whose length is a term, and whose items follow from their places."""
    goal, item = task.goal, item_of(task.goal.type)
    if not may_loop(task) or len(set(map(len, goal.known))) < 3:
        return
    count = task.part(goal.changed(len, Type.INT), _LEAST_COST)
    if count and not is_call(count, "size"):
        elements = (Element(call("range_to", count), task.scope.level + 1, Type.INT),)
        if body := _body(task, elements, goal.values, item):
            yield loop(elements, body)


def filtered(task: Task) -> Iterator[Term]:
    """Those items of a sequence that pass a test."""
    for source in _holding(task) if may_loop(task) else ():
        wholes = task.scope.values(source)
        kept = [_kept(part, whole) for part, whole in zip(task.goal.values, wholes, strict=True)]
        lengths = [len(wholes[row]) for row in task.solver.sample.tolist() if task.goal.values[row] is not None]
        beside = [each for each in _as_long_as(task, lengths) if each != source and each.cost < source.cost + 2]
        elements = elements_for(task, [source, *beside])[: -1 if is_call(source, "positions") else None]
        if condition := _body(task, elements, kept, Type.BOOL):
            yield loop(elements, elements[0], condition)
            return


def summed(task: Task) -> Iterator[Term]:
    """A total, in which each different item always counts the same."""
    for elements, worth in _worths(task, task.goal) if may_loop(task) else ():
        is_count = {each for row in worth for each in row or ()} <= {0, 1, None}
        if is_count:
            worth = [row and [None if each is None else bool(each) for each in row] for row in worth]
        if body := _body(task, elements, worth, Type.BOOL if is_count else Type.INT, alone=True):
            yield call("count_true" if is_count else "total", loop(elements, body))
            return


def expanded(task: Task) -> Iterator[Term]:
    """Text in which each item of a sequence becomes a string, whose length that item decides."""
    goal = task.goal
    for elements, lengths in _worths(task, goal.changed(len, Type.INT)) if may_loop(task) else ():
        if {each for row in lengths for each in row or ()} != {1}:
            parts = [_cut(text, row) for text, row in zip(goal.values, lengths, strict=True)]
            if body := _body(task, elements, parts, Type.STR):
                yield call("join", loop(elements, body), literal("", Type.STR))
                return


def may_loop(task: Task) -> bool:
    is_label = task.goal.type is Type.STR and task.goal.is_categorical
    return task.scope.level < _DEEPEST and task.bound > _LEAST_COST and not is_label


def _as_long_as(task: Task, lengths: Sequence[int]) -> list[Term]:
    """The cheapest such sequences. One that only maps another adds nothing to a loop."""
    if max(lengths) < 2:
        return []
    entries = task.bank.cheapest(SEQUENCES, task.rows, _SOURCES)
    entries = entries[(task.bank.lengths(entries)[:, task.sampled.matters] == lengths).all(axis=1)]
    terms = [task.bank.term(entry) for entry in entries[:40].tolist()]
    plain = [term for term in terms if term in task.scope.givens or _is_plain(term)]
    return [term for term in plain if term.cost <= plain[0].cost + 5][:_SIDE_BY_SIDE]


def _is_plain(term: Term) -> bool:
    if not isinstance(term, Call):
        return True
    return term.variant.form in (Form.KEEP, Form.DROP) or (
        not term.variant.lifted and term.variant.operation.name in _PLAIN_SOURCES
    )


def elements_for(task: Task, sources: Sequence[Term]) -> tuple[Element, ...]:
    """An element for each source, and then one for the place."""
    level, first = task.scope.level + 1, sources[0]
    elements = [Element(each, level, item_of(each.type), 1 + (each.cost > first.cost)) for each in sources]
    if (item := item_of(first.type)) is not Type.BOOL:
        elements.append(Element(replace(call("positions", first, item=item), cost=0), level, Type.INT, 2))
    return tuple(dict.fromkeys(elements))


def _body(
    task: Task, elements: tuple[Element, ...], wanted: Sequence[Value], kind: Type, alone: bool = False
) -> Term | None:
    """`wanted` has a list for each row, with a value for each turn. Either may be None."""
    inner, owners, _ = task.scope.within(elements)
    turns = np.bincount(owners, minlength=len(wanted)).tolist()
    values = [
        value
        for row, count in zip(wanted, turns, strict=True)
        for value in (row if row and len(row) == count else [None] * count)
    ]
    goal, spent = Goal(kind, values, task.goal.slack[owners]), LOOP_COST + elements[0].source.cost
    if len(set(goal.known)) < 2:
        return None
    own = elements if alone else elements[:1]
    if merged := _merged(inner, own, goal, owners):
        scope, merged_goal = merged
        if (body := task.inside(scope, merged_goal, spent)) or alone or 2 * len(scope) < len(goal.known):
            return body
    if alone:
        return None
    rows = task.solver.effort.key.generator().permutation(np.flatnonzero(goal.matters))[:_MOST_TURNS]
    return task.inside(inner.on(rows), goal.on(rows), spent)


def _merged(inner: Scope, elements: tuple[Element, ...], goal: Goal, owners: Indices) -> tuple[Scope, Goal] | None:
    """A scope of only these elements, with equal turns merged, if repeats show that they decide the goal."""
    first: dict[Value, int] = {}
    examples: dict[Value, set[int]] = {}
    for row, key in enumerate(zip(*map(inner.values, elements), strict=True)):
        if goal.values[row] is not None:
            if goal.values[first.setdefault(key, row)] != goal.values[row]:
                return None
            examples.setdefault(key, set()).add(int(owners[row]))
    if len(first) + _SPARE_ROWS > len(goal.known):
        return None
    rows = np.array(list(first.values()))[:_MOST_TURNS]
    support = np.array(list(map(len, examples.values())))[:_MOST_TURNS]
    scope = Scope(inner.runtime, {each: inner.givens[each][rows] for each in elements}, support, inner.level)
    return scope, goal.on(rows)


def _holding(task: Task) -> Iterator[Term]:
    """The cheapest sequences of which the goal is a part, in order."""
    bank, goal = task.bank, task.sampled
    entries, lengths = bank.of(goal.type, task.rows)[: _SOURCES // 2], np.array(list(map(len, goal.known)))
    spare = bank.lengths(entries)[:, goal.matters] - lengths
    longest_first = sorted(np.flatnonzero(goal.matters).tolist(), key=lambda row: -len(goal.values[row]))
    found = 0
    for entry in entries[(spare >= 0).all(axis=1) & (spare > 0).any(axis=1)].tolist():
        if bank.costs[entry] + _LEAST_COST >= task.bound or found == task.depth:
            return
        if all(_places(goal.values[row], bank.value(entry, row)) is not None for row in longest_first):
            source = bank.term(entry)
            if not lengthens(source):
                found += 1
                yield source


def _places(part: Value, whole: Value) -> list[int] | None:
    """The earliest places at which the part's items lie in the whole, in order."""
    places, start = [], 0
    for item in part:
        if item not in whole[start:]:
            return None
        start = whole.index(item, start) + 1
        places.append(start - 1)
    return places


def _kept(part: Value, whole: Value) -> list[bool | None] | None:
    """Which items of the whole are in the part. None where the part could have come from other places."""
    if part is None or whole is None or (early := _places(part, whole)) is None:
        return None
    late = [len(whole) - 1 - place for place in reversed(_places(part[::-1], whole[::-1]) or [])]
    kept: list[bool | None] = [False] * len(whole)
    for item, first, last in zip(part, early, late, strict=True):
        for place in range(first, last + 1):
            if whole[place] == item:
                kept[place] = True if first == last else None
    return kept


def _worths(task: Task, goal: Goal) -> Iterator[tuple[tuple[Element, ...], list[Value]]]:
    """What each turn adds to the goal, if the item decides that: by its kind, by itself, or with its place's parity."""
    for entry in task.bank.cheapest(SEQUENCES, task.rows, task.depth + 1).tolist():
        item, *place = elements_for(task, [task.bank.term(entry)])
        sequences = task.scope.values(item.source)
        ways: list[tuple[tuple[Element, ...], Callable[[int, Value], Value]]] = [((item,), lambda _, each: (each,))]
        if item.type is Type.CHAR:
            ways.insert(0, ((item,), lambda _, each: (unicodedata.category(each) if each.isalnum() else each,)))
        for parity in (lifted("modulo", Form.LIFT, each.source, literal(2, Type.INT)) for each in place):
            ways.append(((item, replace(place[0], source=parity)), lambda index, each: (each, index % 2)))
        for elements, key in ways:
            heed_stop(task.solver.effort.workers)
            keys = [
                None if own is None or value is None else list(itertools.starmap(key, enumerate(own)))
                for own, value in zip(sequences, goal.values, strict=True)
            ]
            if worth := _least_squares(keys, goal):
                yield elements, [None if own is None else list(map(worth.get, own)) for own in keys]
                break


def _least_squares(keys: list[Value], goal: Goal) -> dict[Value, int] | None:
    """A whole number for each key that the rows decide, such that a row's keys add up to its goal."""
    rows = [(own, value) for own, value in zip(keys, goal.values, strict=True) if own is not None]
    if len({len(own) for own, _ in rows}) == 1:  # then only differences show, so let a zero be worth nothing
        rows += [([key], 0) for key in dict.fromkeys(key for own, _ in rows for key in own) if key[0] in (0, "0")]
    places = {key: place for place, key in enumerate(dict.fromkeys(key for own, _ in rows for key in own))}
    if not 1 < len(places) <= len(rows) - _SPARE_ROWS or max(map(abs, goal.known)) > _LARGEST_TOTAL:
        return None
    counts = np.array(
        [np.bincount([places[key] for key in own] or np.empty(0, np.int64), minlength=len(places)) for own, _ in rows],
        np.float64,
    )
    wanted, inverse = np.array([value for _, value in rows], np.float64), np.linalg.pinv(counts, 1e-9)
    worth, is_decided = inverse @ wanted, np.einsum("ij,ji->i", inverse, counts) > 1 - 1e-6
    if np.abs(counts @ worth - wanted).max() > 1e-5 or np.abs(worth - worth.round())[is_decided].max(initial=0) > 1e-5:
        return None
    return {key: round(worth[place]) for key, place in places.items() if is_decided[place]}


def _cut(text: str | None, lengths: list[int | None] | None) -> list[str] | None:
    if text is None or lengths is None or any(length is None or length < 0 for length in lengths):
        return None
    ends = np.cumsum([0, *lengths]).tolist()
    return [text[start:stop] for start, stop in itertools.pairwise(ends)]

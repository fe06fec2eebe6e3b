"""The strategy for one value that sums up a loop, where the goal does not tell what each turn gives."""

from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from evosynth.core.population import Indices
from evosynth.core.types import Type
from evosynth.derivation.bank import Bank
from evosynth.derivation.goal import MOST_ROWS
from evosynth.derivation.landmarks import with_landmarks
from evosynth.derivation.loops import elements_for, may_loop
from evosynth.derivation.scope import Scope
from evosynth.derivation.solver import Task
from evosynth.derivation.terms import Argument, Element, Term, call, loop

_SOURCES, _CANDIDATES = 2, 12
_LONGEST, _LEAST_ROWS = 12, 5
_SUMMARIES: dict[Type, list[tuple[str, Type, Callable[[Indices, Indices, int], Indices]]]] = {
    Type.BOOL: [("all_true", Type.BOOL, np.minimum.reduceat), ("any_true", Type.BOOL, np.maximum.reduceat)],
    Type.INT: [
        ("count_true", Type.BOOL, np.add.reduceat),
        ("total", Type.INT, np.add.reduceat),
        ("highest", Type.INT, np.maximum.reduceat),
        ("lowest", Type.INT, np.minimum.reduceat),
    ],
}
"""For each type of goal: an operation, the type of its items, and the same on runs of an array."""


def summarised(task: Task) -> Iterator[Term]:
    """Enumerate bodies on all the turns of a few short rows, and keep those that sum up to the goal there."""
    sources = [each for each in task.scope.givens if isinstance(each, Argument) and each.type.element is not None]
    is_first_pass = not (task.scope.level or task.solver.effort.may_branch)
    for source in sources[:_SOURCES] if is_first_pass and may_loop(task) else ():
        rows, elements = _short_rows(task, source), elements_for(task, [source])
        if len(rows) < _LEAST_ROWS:
            continue
        inner, owners, _ = task.scope.on(rows).within(elements)
        inner = with_landmarks(_with_frequencies(inner, elements[0], sources))
        bank = task.solver.effort.bank(inner, task.scope.runtime.language.candidates, task.goal.type)
        if bank:
            starts, wanted = np.flatnonzero(np.diff(owners, prepend=-1)), np.array(task.goal.on(rows).values)
            for name, body in _bodies(bank, task.goal.type, starts, wanted):
                yield call(name, loop(elements, body))


def _short_rows(task: Task, source: Term) -> Indices:
    """Of the sample, where counterexamples come first, as many as a bank has room for."""
    sample = task.solver.sample[task.sampled.matters]
    lengths = np.array(list(map(len, task.scope.on(sample).values(source))))
    is_short = (lengths > 0) & (lengths <= _LONGEST)
    return sample[is_short][lengths[is_short].cumsum() <= MOST_ROWS]


def _with_frequencies(inner: Scope, item: Element, sources: list[Argument]) -> Scope:
    """How often the item occurs in each given sequence is a landmark here."""
    counts = [
        replace(call("count", each, item, item=item.type), cost=2) for each in sources if each.type is item.source.type
    ]
    return replace(inner, givens={**inner.givens, **{count: inner.words(count)[0] for count in counts}})


def _bodies(bank: Bank, kind: Type, starts: Indices, wanted: Indices) -> Iterator[tuple[str, Term]]:
    for name, item, summarise in _SUMMARIES[kind]:
        entries = bank.of(item, (1 << len(bank.scope)) - 1)
        fits = (summarise(bank.words[entries], starts, 1) == wanted).all(axis=1)
        yield from ((name, bank.term(entry)) for entry in entries[fits][:_CANDIDATES].tolist())

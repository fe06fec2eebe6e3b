"""Strategies that give different terms to different rows, with a condition to tell the rows apart."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from evosynth.core.population import Indices
from evosynth.core.types import Type
from evosynth.derivation.arithmetic import features_of, is_numeric, targets
from evosynth.derivation.bank import row_flags, row_set
from evosynth.derivation.goal import hashable
from evosynth.derivation.lines import roundest, weighted_sums
from evosynth.derivation.solver import Task
from evosynth.derivation.terms import (
    CHOICE_COST,
    NUMBERS,
    Argument,
    Choice,
    Literal,
    Term,
    call,
    choice,
    literal,
    may_fault,
    on_numbers,
)

LEAST_SUPPORT = 2
"""A branch or a table's entry for one example would only memorise it."""
_SPECIALISTS, _LINE_FEATURES, _LINES = 8, 40, 5
_CONDITIONS, _THRESHOLD_FEATURES = 4000, 200
_BOOLEAN_SPECIALISTS, _LINE_CANDIDATES, _FEW_ROWS = 200, 400, 4
_THRESHOLD_COST, _DOUBT = 1.5, 1.7
_ALLOWANCE = 12
"""How much more a branch may cost than the evidence for it."""


class _Specialist(NamedTuple):
    term: Term
    rows: int
    """The set on which it is right."""


class _Branch(NamedTuple):
    gain: float
    condition: Term
    holds: bool
    """Whether the specialist is for the rows where the condition holds, or for the others."""
    specialist: Term


def usual_answers(task: Task) -> Iterator[Term]:
    """`branches`, ahead of the strategies that would take apart an answer that many rows share."""
    if _has_usual_answer(task):
        yield from _branches(task)


def branches(task: Task) -> Iterator[Term]:
    if not _has_usual_answer(task):
        yield from _branches(task)


def _has_usual_answer(task: Task) -> bool:
    return 5 * Counter(map(hashable, task.goal.known)).most_common(1)[0][1] > max(10, len(task.goal.known))


def _branches(task: Task) -> Iterator[Term]:
    """Give some rows to a term that is right on them, and solve the others afresh."""
    known = len(task.sampled.known)
    if not task.solver.effort.may_branch or task.bound < CHOICE_COST + 8 or known < 2:
        return
    # With enough to choose from, something is right on any few rows. Labels cannot be hit by accident in that way.
    row_bits = task.evidence / known / (1 if task.sampled.is_categorical or task.scope.level else _DOUBT)
    yield from _for_nothing(task)
    found = [branch for each in _specialists(task, row_bits) for branch in _guarded(task, each, row_bits)]
    found = [branch for branch in found if branch.gain > -_ALLOWANCE]
    is_first = task.goal.matters.all()
    for branch in sorted(found, key=lambda each: -each.gain)[: 1 + is_first * task.depth]:
        words, valid = task.scope.words(branch.condition)
        others = task.goal.only(valid & ((words != 0) != branch.holds))
        spent = CHOICE_COST + branch.condition.cost + branch.specialist.cost
        deeper = task.depth > 0 and len(others.known) < _FEW_ROWS
        if _is_supported(task, others.matters) and (rest := task.part(others, spent, deeper)):
            yield from _extremes(branch.specialist, rest)
            chosen, other = (branch.specialist, rest) if branch.holds else (rest, branch.specialist)
            yield _chosen(branch.condition, chosen, other)


def _for_nothing(task: Task) -> Iterator[Term]:
    """The answer for an empty input, which one example is enough to tell."""
    for given in task.scope.givens:
        if isinstance(given, Argument) and (item := given.type.element) is not None:
            condition = call("has_items", given, item=item)
            holds = task.scope.words(condition)[0] != 0
            if (empty := task.goal.only(~holds)).variety == 1 and len(empty.known) < LEAST_SUPPORT:
                answer = literal(empty.known[0], empty.type)
                if rest := task.part(task.goal.only(holds), CHOICE_COST + condition.cost + answer.cost, deeper=False):
                    yield choice(condition, rest, answer)
                return


def halves(task: Task) -> Iterator[Term]:
    """Split the rows by one of the plainest conditions, and solve each half afresh."""
    if not task.solver.effort.may_branch:
        return
    entries, masks = _conditions(task)
    counts, known = np.bitwise_count(masks), len(task.sampled.known)
    for entry in entries[(counts >= 3) & (counts <= known - 3)][: 2 * task.depth].tolist():
        condition = task.bank.term(entry)
        holds, spent = task.scope.words(condition)[0] != 0, CHOICE_COST + condition.cost
        chosen = task.part(task.goal.only(holds), spent + 1)
        if chosen and (other := task.part(task.goal.only(~holds), spent + chosen.cost)):
            yield _chosen(condition, chosen, other)


def _is_supported(task: Task, rows: np.ndarray) -> bool:
    return bool(task.scope.support[rows].sum() >= LEAST_SUPPORT)


def _extremes(a: Term, b: Term) -> Iterator[Term]:
    """Where two lines cross is a better place to change from one to the other than any guessed threshold."""
    if a.type in NUMBERS:
        yield from (on_numbers(name, a, b) for name in ("minimum", "maximum"))


def _chosen(condition: Term, chosen: Term, other: Term) -> Term:
    """With two tests merged where they lead to the same term."""
    if isinstance(other, Choice) and not may_fault(other.condition) and other.chosen == chosen:
        return choice(call("either", condition, other.condition), chosen, other.other)
    if isinstance(chosen, Choice) and not may_fault(chosen.condition) and chosen.other == other:
        return choice(call("both", condition, chosen.condition), chosen.chosen, other)
    return choice(condition, chosen, other)


def _specialists(task: Task, row_bits: float) -> list[_Specialist]:
    bank, goal = task.bank, task.sampled
    entries = bank.of(goal.type)[: _BOOLEAN_SPECIALISTS if goal.type is Type.BOOL else None]
    masks, first = np.unique(bank.agreement(entries, goal), return_index=True)
    gains = np.bitwise_count(masks) * row_bits - bank.costs[entries[first]]
    best = np.argsort(-gains, kind="stable")[:_SPECIALISTS].tolist()
    found = [_Specialist(bank.term(int(entries[first[index]])), int(masks[index])) for index in best]
    for value, _ in Counter(map(hashable, goal.known)).most_common(_SPECIALISTS):
        rows = row_set(np.array([hashable(each) == value for each in goal.values]))
        found.append(_Specialist(literal(list(value) if isinstance(value, tuple) else value, goal.type), rows))
    if goal.type in NUMBERS and is_numeric(goal):
        found += [
            _Specialist(term, task.rows & ~row_set(goal.missed(term, bank.scope))) for term in _lines(task, row_bits)
        ]
    support = bank.scope.support
    found = [
        each
        for each in found
        if each.rows != task.rows and support[row_flags(each.rows, len(support))].sum() >= LEAST_SUPPORT
    ]
    found.sort(key=lambda each: each.term.cost - each.rows.bit_count() * row_bits)
    plain = [each for each in found[_SPECIALISTS:] if isinstance(each.term, Literal)]
    return found[:_SPECIALISTS] + plain[: _SPECIALISTS // 2]


def _lines(task: Task, row_bits: float) -> Iterator[Term]:
    """Lines in one feature that pass through several rows: each tried through a row and the origin, or a neighbour."""
    features, (wanted, slack) = features_of(task), targets(task.sampled)
    x = features.columns[:_LINE_FEATURES]
    if not len(x):
        return
    order = np.argsort(x, axis=1, kind="stable")
    ends = np.take_along_axis(x, order, axis=1), wanted[order], slack[order]
    starts = [np.hstack([np.zeros_like(each), np.roll(each, 1, axis=1), np.roll(each, 2, axis=1)]) for each in ends]
    (x0, y0, slack0), (x1, y1, slack1) = (
        [each[..., None] for each in side] for side in (starts, [np.tile(each, 3) for each in ends])
    )
    share = (x[:, None] - x0) / (x1 - x0)
    noise = slack + np.minimum(np.abs(share) * slack1 + np.abs(1 - share) * slack0, 8 * slack)
    on_line = (np.abs(y0 + share * (y1 - y0) - wanted) <= noise) & (y0 != y1)
    spare = on_line.sum(axis=2) - np.repeat([1, 2, 2], len(wanted))
    gains = np.where(spare > 0, spare * row_bits - task.bank.costs[features.entries[: len(x)], None], -np.inf)
    taken: list[int] = []
    for place in np.argsort(-gains, axis=None, kind="stable")[:_LINE_CANDIDATES].tolist():
        feature, line = divmod(place, gains.shape[1])
        rows = on_line[feature, line]
        if gains[feature, line] == -np.inf or len(taken) == _LINES:
            return
        if all(row_set(rows) & ~earlier for earlier in taken):
            taken.append(row_set(rows))
            term = task.bank.term(int(features.entries[feature]))
            fits = weighted_sums([term], x[feature, rows][None], wanted[rows], slack[rows], task.goal.type)
            yield from sorted(fits, key=lambda each: each.cost)[:1]


def _conditions(task: Task) -> tuple[Indices, Indices]:
    """The cheapest entry for each way to divide the rows, and the set on which it holds."""

    def work_out() -> tuple[Indices, Indices]:
        entries = task.bank.of(Type.BOOL, task.rows)[:_CONDITIONS]
        masks = task.bank.words[entries] @ (1 << np.arange(len(task.bank.scope))) & task.rows
        first = np.sort(np.unique(np.minimum(masks, task.rows & ~masks), return_index=True)[1])
        return entries[first], masks[first]

    return task.solver.kept(("conditions", task.rows), work_out)


def _guarded(task: Task, specialist: _Specialist, row_bits: float) -> Iterator[_Branch]:
    """The best condition, and the best threshold, that leave the specialist only rows on which it is right."""
    bank, (entries, masks) = task.bank, _conditions(task)
    support = np.minimum(bank.scope.support, LEAST_SUPPORT)
    if len(entries):
        sides = np.stack([task.rows & ~masks, masks])
        counts = np.bitwise_count(sides).astype(np.int64)
        is_sound = (sides & ~specialist.rows == 0) & (
            (counts >= LEAST_SUPPORT) | (sides & row_set(support == LEAST_SUPPORT) != 0)
        )
        gains = np.where(is_sound, counts * row_bits - bank.costs[entries], -np.inf)
        holds, index = divmod(int(gains.argmax()), len(entries))
        if is_sound[holds, index]:
            yield _Branch(
                gains[holds, index] - specialist.term.cost, bank.term(int(entries[index])), bool(holds), specialist.term
            )
    features, matters = features_of(task), task.sampled.matters
    wrong = ~row_flags(specialist.rows, len(matters))[matters]
    for sign in (1, -1) if len(features.entries) else ():
        columns = sign * features.columns[:_THRESHOLD_FEATURES]
        limits = columns[:, wrong].max(axis=1)
        beyond = columns > limits[:, None]
        is_sound = beyond @ support[matters] >= LEAST_SUPPORT
        gains = np.where(
            is_sound, beyond.sum(axis=1) * row_bits - bank.costs[features.entries[: len(columns)]], -np.inf
        )
        index = int(gains.argmax())
        if is_sound[index]:
            condition = _beyond(
                bank.term(int(features.entries[index])), sign, limits[index], columns[index, beyond[index]].min()
            )
            gain = beyond[index].sum() * row_bits - condition.cost - specialist.term.cost
            yield _Branch(gain, condition, True, specialist.term)


def _beyond(feature: Term, sign: int, outside: float, inside: float) -> Term:
    """A test that holds from `inside` on and fails up to `outside`. Both are multiplied by the sign."""
    edge = roundest(outside, inside)
    is_float = feature.type is Type.FLOAT
    edge = edge if is_float or edge.is_integer() else inside
    bound = literal(sign * edge + 0.0 if is_float else int(sign * edge), feature.type)
    # Where the examples leave it open, the edge itself belongs to the higher side.
    is_strict = edge == outside or (sign < 0 and edge != inside)
    lower, higher = (bound, feature) if sign > 0 else (feature, bound)
    test = on_numbers("less" if is_strict else "at_most", lower, higher)
    return replace(test, cost=test.cost + _THRESHOLD_COST)

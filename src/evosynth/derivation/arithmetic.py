"""Strategies for numbers: sums of a few terms with fitted coefficients, quotients and remainders."""

import itertools
from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from evosynth.core.population import Indices
from evosynth.core.types import Type
from evosynth.derivation.bank import heed_stop
from evosynth.derivation.goal import Goal
from evosynth.derivation.lines import Numbers, as_float, plus, roundest, simple_ratios, weighted_sums
from evosynth.derivation.solver import Task
from evosynth.derivation.terms import NUMBERS, Term, call, is_call, literal

_FEATURES, _PARTNERS, _BASES = 6000, 100, 8
_TRIED = 5
_LARGEST_EXPONENT = 500
_TERM_COST = 4
_LEAST_FOR_A_FACTOR, _LEAST_FOR_A_POWER = 15, 20
_SPARE_ROWS = 2
_LARGEST = 2.0**50
_ROUNDINGS = {"nearest": 0.0, "floor": 0.5, "ceiling": -0.5}


class Features(NamedTuple):
    """Numeric entries of the bank, none a linear function of a cheaper one."""

    entries: Indices
    columns: Numbers
    directions: Numbers
    """The columns, centred and of length one."""


def features_of(task: Task) -> Features:
    return task.solver.kept(("features", task.rows), lambda: _features(task))


def _features(task: Task) -> Features:
    entries = task.bank.cheapest(NUMBERS, task.rows, _FEATURES)
    columns = task.bank.numbers(entries)[:, task.sampled.matters]
    sizes = np.abs(columns).max(axis=1, initial=0)
    usable = (sizes < _LARGEST) & (np.ptp(np.clip(columns, -_LARGEST, _LARGEST), axis=1) > 1e-9 * sizes + 1e-30)
    entries, columns = entries[usable], columns[usable]
    directions = _unit(columns - columns.mean(axis=1, keepdims=True))
    # Columns that are linear in each other have one direction, and so the same length along any fixed vector.
    marks = np.round(np.abs(directions @ np.sqrt(np.arange(2.0, 2 + columns.shape[1]))), 10)
    first = np.sort(np.unique(marks, return_index=True)[1])
    return Features(entries[first], columns[first], directions[first])


def targets(goal: Goal) -> tuple[Numbers, Numbers]:
    """The wanted numbers, and how far off each may be."""
    wanted = np.array(goal.known, np.float64)
    return wanted, np.maximum(goal.slack[goal.matters], 1e-12 * np.abs(wanted).max() + 1e-30)


def is_numeric(goal: Goal) -> bool:
    """Whether it has enough different numbers to fit, none too large for exact floats."""
    return goal.variety > 2 and 1 / _LARGEST < max(map(abs, goal.known)) < _LARGEST


def sums(task: Task) -> Iterator[Term]:
    if not is_numeric(task.sampled):
        return
    features, (wanted, slack) = features_of(task), targets(task.sampled)
    if (low := (wanted - slack).max()) <= (high := (wanted + slack).min()):
        yield literal(roundest(low, high), Type.FLOAT)
    costs = task.bank.costs[features.entries] + _TERM_COST
    givens = [i for i, entry in enumerate(features.entries[:30].tolist()) if task.bank.term(entry) in task.scope.givens]
    plainest = [index for index in givens if costs[index] <= _TERM_COST + 2]
    bases = [
        (),
        *dict.fromkeys(tuple(each) for each in (plainest, givens) if len(each) > 1),
        *((index,) for index in range(min(_BASES, len(costs)))),
    ]
    # A few labels that happen to be numbers are told apart by conditions, not by sums that hit each one.
    may_combine = not task.sampled.is_categorical
    for base in bases[: None if task.depth else 3] if may_combine else [()]:
        for chosen in _completions(features.directions, costs, base, wanted, slack, may_combine):
            heed_stop(task.solver.effort.workers)
            if costs[list(chosen[len(base) :])].sum() < task.bound + _TERM_COST and task.solver.effort.steps > 0:
                terms = [task.bank.term(entry) for entry in features.entries[list(chosen)].tolist()]
                # Terms that are picked from thousands fit by accident more often than their costs say.
                doubt = _TERM_COST * (len(terms) > 1 and any(term not in task.scope.givens for term in terms))
                task.solver.effort.step(len(terms) - 1)
                for total in weighted_sums(terms, features.columns[list(chosen)], wanted, slack, task.goal.type):
                    yield replace(total, cost=total.cost + doubt)
        if task.bound < 4 * _TERM_COST + 8 or not task.solver.effort.step():
            return


def _completions(
    directions: Numbers, costs: Indices, base: tuple[int, ...], wanted: Numbers, slack: Numbers, pairs: bool
) -> Iterator[tuple[int, ...]]:
    """The cheapest ways to add up to two features to the base, so that least squares leaves only noise."""
    spare = len(wanted) - len(base) - _SPARE_ROWS
    left = wanted - wanted.mean()
    allowed = slack @ slack + 1e-13 * (left @ left)
    if base and spare >= 0:
        basis = np.linalg.qr(directions[list(base)].T)[0]
        directions = directions[: _FEATURES // 4]
        left, directions = left - basis @ (basis.T @ left), _unit(directions - directions @ basis @ basis.T)
        if left @ left <= allowed:
            yield base
            return
    if spare < 0:
        return
    along = directions @ left
    unexplained = left @ left - along**2
    singles = np.flatnonzero(unexplained <= allowed)[:_TRIED].tolist()
    yield from ((*base, index) for index in singles)
    if pairs and spare > 2:
        partners = _PARTNERS // 3 if base else _PARTNERS
        overlaps = directions[:partners] @ directions.T
        apart = 1 - overlaps**2
        gains = (along - along[:partners, None] * overlaps) ** 2
        fits = ((unexplained[:partners, None] - allowed) * apart <= gains) & (apart > 1e-9) & (unexplained > allowed)
        first, second = np.nonzero(fits & (unexplained[:partners, None] > allowed))
        first, second = first[first < second], second[first < second]
        for index in np.argsort(costs[first] + costs[second], kind="stable")[:_TRIED]:
            yield *base, int(first[index]), int(second[index])


def _unit(vectors: Numbers) -> Numbers:
    """Too short a vector is only rounding, and becomes zero."""
    lengths = np.sqrt(np.einsum("ij,ij->i", vectors, vectors))[:, None]
    return vectors / np.where(lengths > 1e-9, lengths, np.inf)


def roundings(task: Task) -> Iterator[Term]:
    """A whole number as a line that is rounded."""
    if not is_numeric(task.sampled):
        return
    features, wanted = features_of(task), targets(task.sampled)[0]
    costs, half = task.bank.costs[features.entries], np.full(len(wanted), 0.5)
    for (index,) in _completions(features.directions, costs, (), wanted, 0.8 * half, pairs=False):
        term, column = task.bank.term(int(features.entries[index])), features.columns[index]
        if term.cost + _TERM_COST >= task.bound:
            return
        if term.type is Type.INT:
            yield from _quotients(term, column, wanted)
        for name, shift in _ROUNDINGS.items():
            yield from (
                call(name, line) for line in weighted_sums([term], column[None], wanted + shift, half, Type.FLOAT)
            )


def _quotients(term: Term, column: Numbers, wanted: Numbers) -> Iterator[Term]:
    spread = column - column.mean()
    slopes = (
        Fraction(ratio.value).limit_denominator(10**6) for ratio in simple_ratios(spread @ wanted / (spread @ spread))
    )
    for above, below in dict.fromkeys(slope.as_integer_ratio() for slope in slopes if slope.denominator > 1):
        gaps = below * wanted - above * column
        low, high = int(gaps.max()), int(gaps.min()) + below - 1
        if low <= high:
            scaled = term if above == 1 else call("multiply", term, literal(above, Type.INT))
            usual = (0, below - 1, below // 2, high // below * below, (high + 1) // below * below - 1, low)
            added = next(each for each in usual if low <= each <= high)
            before, after = (added, 0) if added % below else (0, added // below)
            yield plus(call("floor_divide", plus(scaled, before), literal(below, Type.INT)), after)


def remainders(task: Task) -> Iterator[Term]:
    """A term, or its negative, wrapped into the range of the wanted numbers."""
    if not is_numeric(task.sampled) or len(task.sampled.known) < 5:
        return
    entries = task.bank.of(Type.INT, task.rows)[: _FEATURES // 3]
    columns, wanted = task.bank.words[entries][:, task.sampled.matters], np.array(task.sampled.known)
    lowest, highest = min(task.goal.known), max(task.goal.known)
    for sign in (1, -1):
        gaps = wanted - sign * columns
        first = np.gcd.reduce(gaps[:, 1:5] - gaps[:, :1], axis=1)
        likely = np.flatnonzero((first == 0) | (first > highest - lowest))
        moduli = np.gcd.reduce(gaps[likely] - gaps[likely, :1], axis=1)
        fitting = ((int(i), int(m)) for i, m in zip(likely, moduli, strict=True) if highest - lowest < m < _LARGEST)
        for index, modulus in itertools.islice(fitting, _TRIED):
            term, start = task.bank.term(int(entries[index])), int(roundest(highest - modulus + 1, lowest))
            shift = (int(gaps[index, 0]) - start) % modulus
            if sign < 0:
                inner: Term = call("subtract", literal(shift, Type.INT), term) if shift else call("negate", term)
            else:
                inner = plus(term, shift if 2 * shift <= modulus else shift - modulus)
            yield plus(call("modulo", inner, literal(modulus, Type.INT)), start)


def factors(task: Task) -> Iterator[Term]:
    """An easier goal, times or over a given number. With branches in it, that would be a roundabout way."""
    if task.solver.effort.may_branch:
        return
    goal = task.goal
    if not is_numeric(goal) or task.bound <= _LEAST_FOR_A_FACTOR:
        return
    givens, wanted = [term for term in task.scope.givens if term.type in NUMBERS], np.array(goal.filled)
    lessened = [plus(term, -less) for term in givens if is_call(term, "size") for less in (1, 2)]
    for given in map(as_float, givens[: 3 * task.depth + 1] + lessened):
        column = np.array([value or np.nan for value in task.scope.values(given)])
        for name, scale in (("float_multiply", 1 / column), ("float_divide", column)):
            if rest := task.part(_numbers(goal, wanted * scale, goal.slack * np.abs(scale)), 4):
                # Floats round by their order, and a flat product is the order that people write.
                product = call(name, given, rest) if name == "float_multiply" else call(name, rest, given)
                yield replace(product, cost=product.cost + 2 * _TERM_COST)


def powers(task: Task) -> Iterator[Term]:
    """The square root of an easier goal, or such a goal to the power of a given number."""
    goal, wanted = task.goal, np.array(task.goal.filled)
    if task.solver.effort.may_branch or not is_numeric(goal) or min(goal.known) < 0 or task.bound < _LEAST_FOR_A_POWER:
        return
    if task.depth > 1 and (square := task.part(_numbers(goal, wanted**2, goal.slack * (2 * wanted + goal.slack)), 4)):
        yield call("square_root", square)
    for given in [term for term in task.scope.givens if term.type is Type.INT][:3]:
        exponents = np.array([value if 0 < value < _LARGEST_EXPONENT else np.nan for value in task.scope.values(given)])
        if np.isnan(exponents).mean() < 0.3:
            bases = wanted ** (1 / exponents)
            slack = bases - np.maximum(wanted - goal.slack, 0) ** (1 / exponents)
            if base := task.part(_numbers(goal, bases, slack), 4):
                yield call("float_power", base, given)


def _numbers(goal: Goal, numbers: Numbers, slack: Numbers) -> Goal:
    """A goal on those of another's rows where the number exists."""
    matters = goal.matters & (np.abs(numbers) + slack < _LARGEST)
    return Goal(Type.FLOAT, numbers.tolist(), np.where(matters, slack, 0)).only(matters)

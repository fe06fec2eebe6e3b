"""Finding the cheapest term for a goal: strategies fit it from the bank, or split it into easier goals."""

import contextlib
import math
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeAlias, TypeVar

import numpy as np

from evosynth.core.keys import Key
from evosynth.core.population import Indices
from evosynth.core.types import Column, Signature, Type
from evosynth.core.workers import Workers
from evosynth.derivation.bank import Bank, heed_stop, row_set
from evosynth.derivation.goal import MOST_ROWS, Goal, hashable
from evosynth.derivation.landmarks import with_landmarks
from evosynth.derivation.scope import Scope
from evosynth.derivation.terms import Element, Term, literal
from evosynth.problem.examples import Example, Examples
from evosynth.register.constants import infer_constants
from evosynth.register.language import Candidate
from evosynth.register.program import Program

_FIRST_ROWS, _ADDED_ROWS, _ROUNDS = 30, 8, 5
_MOST_MISSED = 0.25
"""A term that misses more of the rows has only been fitted to the sample."""
_INNER_SHARE = 3
_ALLOWANCE = 12
"""Any goal may have a term of this cost, however little evidence there is."""
_WORK_FOR_A_STEP = 400_000
_STEPS_FOR_A_BANK, _STEPS_FOR_A_GOAL, _STEPS_FOR_A_RETRY = 6, 4, 400
_ROWS_FOR_CONSTANTS = 100

_Kept = TypeVar("_Kept")

Breed: TypeAlias = Callable[[Examples, Key, Workers], tuple[Program | None, int, int]]
"""Gives a solution without loops, if it finds one, and the generations and executions that it took."""
Strategy: TypeAlias = Callable[["Task"], Iterator[Term]]
"""Its terms are meant to meet the goal, and are checked."""


@dataclass(slots=True)
class Effort:
    """What one derivation may spend. A step is about a millisecond."""

    strategies: Mapping[Type, Sequence[tuple[int, Strategy]]]
    """For each type of goal, each with the depth that it needs."""
    work: int
    """For one bank."""
    steps: int
    depth: int
    leniency: float
    """How many times the evidence a term may cost."""
    key: Key
    workers: Workers
    breed: Breed | None
    most_executions: float
    executions: int = 0
    may_branch: bool = False
    whole: Goal | None = None
    """The goal that the main search is evolving already."""
    outputs: list[Term] = field(default_factory=list)
    """The terms of earlier outputs."""
    bred: int = 0

    @contextlib.contextmanager
    def halved(self) -> Iterator[None]:
        """Keep half of the steps for later."""
        reserve = max(0, self.steps // 2)
        self.steps -= reserve
        yield
        self.steps = max(0, self.steps) + reserve

    @contextlib.contextmanager
    def without_breeding(self) -> Iterator[None]:
        breed, self.breed = self.breed, None
        yield
        self.breed = breed

    def bank(self, scope: Scope, constants: Sequence[Candidate], wanted: Type) -> Bank | None:
        """Nothing if the steps have run out."""
        work = self.work // (_INNER_SHARE if scope.level else 1)
        if not self.step(_STEPS_FOR_A_BANK + work // _WORK_FOR_A_STEP):
            return None
        bank = Bank(scope, constants, wanted, work, self.workers)
        self.executions += bank.executions
        return bank

    def step(self, count: int = 1) -> bool:
        """Spend steps, and say whether there were enough."""
        heed_stop(self.workers)
        self.steps = self.steps - count if self.executions < self.most_executions else -1
        return self.steps >= 0


@dataclass(slots=True)
class Solver:
    """Finds terms that are right on a sample of a scope's rows."""

    scope: Scope
    sample: Indices
    bank: Bank
    effort: Effort
    _kept: dict[Hashable, Any] = field(default_factory=dict)
    _found: dict[Hashable, Term] = field(default_factory=dict)
    _failed: dict[Hashable, tuple[float, int]] = field(default_factory=dict)

    def kept(self, key: Hashable, work_out: Callable[[], _Kept]) -> _Kept:
        """What a strategy works out once for many goals."""
        if key not in self._kept:
            self._kept[key] = work_out()
        return self._kept[key]

    def plainest(self, goal: Goal, bound: float, depth: int) -> Term | None:
        """Branches can patch up anything, at length, so half the effort goes first to terms without them."""
        effort = self.effort
        if self.scope.level:
            return self.solve(goal, bound, depth)
        with effort.halved():
            effort.may_branch = False
            plain = self.solve(goal, bound, depth)
        effort.may_branch = True
        self._found.pop(goal.key, None)
        return self.solve(goal, plain.cost if plain else bound, depth) or plain

    def solve(self, goal: Goal, bound: float, depth: int) -> Term | None:
        if known := self._found.get(goal.key):
            return known if known.cost < bound else None
        task = Task(self, goal, goal.on(self.sample), bound, depth)
        if task.sampled.variety <= 1:
            return literal(task.sampled.known[0], goal.type) if task.rows else None
        task.bound = bound = min(bound, _ALLOWANCE + task.evidence)
        failed_bound, failed_depth = self._failed.get((goal.key, self.effort.may_branch), (0, 0))
        if bound <= failed_bound and depth <= failed_depth:
            return None
        best, bred = None, self.effort.bred
        self.effort.step(_STEPS_FOR_A_GOAL)
        for needed, strategy in self.effort.strategies[goal.type]:
            if needed <= depth and self.effort.steps > 0:
                heed_stop(self.effort.workers)
                task.is_served = best is not None or self.effort.bred > bred
                for term in strategy(task):
                    if term.cost < task.bound and task.is_met_by(term):
                        best, task.bound = term, term.cost
        if best:
            self._found[goal.key] = best
        else:
            self._failed[goal.key, self.effort.may_branch] = bound, depth
        return best


@dataclass(slots=True)
class Task:
    solver: Solver
    goal: Goal
    sampled: Goal
    """The goal on the bank's rows."""
    bound: float
    """Only a cheaper term is of use."""
    depth: int
    """How many more times the goal may be split."""
    is_served: bool = False
    """Whether there is a term for it already, or a part of it was evolved."""

    @property
    def evidence(self) -> float:
        """The most that a term may cost. More is allowed where rows beyond the sample will test it."""
        tests = min(2.0, math.sqrt(len(self.goal.known) / len(self.sampled.known)))
        return self.sampled.evidence(self.bank.scope.support) * self.solver.effort.leniency * tests

    @property
    def bank(self) -> Bank:
        return self.solver.bank

    @property
    def scope(self) -> Scope:
        return self.solver.scope

    @property
    def rows(self) -> int:
        """The set of the bank's rows that matter."""
        return row_set(self.sampled.matters)

    def is_met_by(self, term: Term) -> bool:
        return not self.sampled.missed(term, self.bank.scope).any()

    def part(self, goal: Goal, spent: float = 0, deeper: bool = True) -> Term | None:
        """A term for an easier goal, where the rest of the whole will cost `spent`."""
        return self.solver.solve(goal, self.bound - spent, self.depth - deeper) if self.bound > spent + 1 else None

    def inside(self, scope: Scope, goal: Goal, spent: float) -> Term | None:
        """A term for the body of a loop."""
        effort = self.solver.effort
        if self.bound <= spent + 1 or effort.steps <= 0:
            return None
        constants = _constants_for(scope, goal)
        with effort.halved():
            term, is_right = derive(with_landmarks(scope), goal, constants, effort, self.bound - spent, self.depth - 1)
        return term if is_right else None


def derive(
    scope: Scope, goal: Goal, constants: Sequence[Candidate], effort: Effort, bound: float, depth: int
) -> tuple[Term | None, bool]:
    """The term that is right on most rows, and whether that is all of them. Rows that it misses join the sample."""
    sample, best, fewest = _varied_rows(goal, scope.support, effort.key), None, math.inf
    steps = effort.steps
    for _ in range(_ROUNDS):
        if not len(sample) or not (bank := effort.bank(scope.on(sample), constants, goal.type)):
            break
        term = Solver(scope, sample, bank, effort).plainest(goal, bound, depth)
        if term is None:
            break
        missed = np.flatnonzero(goal.missed(term, scope))
        if len(missed) > _MOST_MISSED * len(goal.known) + 2:
            break
        if len(missed) < fewest:
            best, fewest = term, len(missed)
        if not len(missed):
            break
        effort.steps = effort.steps if scope.level else max(effort.steps, min(steps // 2, _STEPS_FOR_A_RETRY))
        added = missed[:: math.ceil(len(missed) / _ADDED_ROWS)]
        sample = np.concatenate([added, sample])[:MOST_ROWS]
    return best, fewest == 0


def _varied_rows(goal: Goal, support: Indices, key: Key) -> Indices:
    """The best supported rows, and else at random; but a rare value of the goal gets its turn with the common ones."""
    turns: dict[Hashable, int] = defaultdict(int)
    rows, ranks = key.generator().permutation(np.flatnonzero(goal.matters)), []
    rows = rows[np.argsort(-support[rows], kind="stable")]
    for row in rows.tolist():
        turns[hashable(goal.values[row])] += 1
        ranks.append(turns[hashable(goal.values[row])])
    by_turn = rows[np.argsort(ranks, kind="stable")[: _FIRST_ROWS // 2]]
    return np.array(list(dict.fromkeys([*by_turn.tolist(), *rows[:_FIRST_ROWS].tolist()]))[:_FIRST_ROWS], np.int64)


def _constants_for(scope: Scope, goal: Goal) -> list[Candidate]:
    rows = np.flatnonzero(goal.matters)[:_ROWS_FOR_CONSTANTS]
    few, items = scope.on(rows), [term for term in scope.givens if isinstance(term, Element)][:2]
    kinds = [Type.STR if kind is Type.CHAR else kind for kind in (*(each.type for each in items), goal.type)]
    *inputs, output = (Column("", kind) for kind in kinds)
    pairs = zip(zip(*map(few.values, items), strict=True), goal.on(rows).values, strict=True)
    return infer_constants(
        Examples(Signature(tuple(inputs), (output,)), [Example(each, (value,)) for each, value in pairs])
    )

"""The cheapest term for each behaviour on a few rows, enumerated from the bottom up."""

import functools
import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from evosynth.core.callbacks import raise_pending
from evosynth.core.population import Indices
from evosynth.core.types import Column, Signature, Type, Value
from evosynth.core.words import MAX_LENGTH, decode
from evosynth.core.workers import StoppedError, Workers
from evosynth.derivation import kernels
from evosynth.derivation.goal import Goal
from evosynth.derivation.kernels import CALL_WORK, COMPUTED, ENTRY, GROWTH, MOST_COST, NO_OPERAND, RULE
from evosynth.derivation.scope import Scope
from evosynth.derivation.terms import COMMONEST_WEIGHT, Call, Literal, Term, walk
from evosynth.primitives.operation import Operation, Role
from evosynth.register.features import Features
from evosynth.register.language import Candidate, roles_of
from evosynth.register.variants import VARIANTS, Form, variants_with
from evosynth.register.weights import oddness, variant_weights

_DEAREST_CONSTANT, _DEAREST_GIVEN = 9, 4
_MOST_ENTRIES, _MOST_HEAP = 150_000, 6_000_000
_LEFT_TO_STRATEGIES = ("copy", "choose")


class Bank:
    """Entries are numbered, and those of one type come in order of cost. A set of rows is one word."""

    def __init__(
        self, scope: Scope, candidates: Sequence[Candidate], wanted: Type, work: int, workers: Workers
    ) -> None:
        self.scope, self._leaves = scope, {0: next(iter(scope.givens))}
        constants = _priced(candidates)
        room = 1 + len(constants) + len(scope.givens) + min(_MOST_ENTRIES, work // (2 * CALL_WORK * len(scope)))
        self._entries, self.words = np.zeros(room, ENTRY), np.empty((room, len(scope)), np.int64)
        self._arena = scope.runtime.new_arena(min(_MOST_HEAP, work // 3) + scope.runtime.fuel)
        self._growths, self._seen = np.zeros(1, GROWTH), np.zeros(4 << room.bit_length() - 1, np.int64)
        self._growth = growth = self._growths[0]
        growth["work"], growth["fuel"], growth["longest"] = work, scope.runtime.fuel, scope.runtime.longest
        growth["heap_end"] = self._arena[-1:].ctypes.data
        self._add_constants(constants)
        self._first_computed = int(growth["count"])
        language, present = scope.runtime.language, frozenset((wanted, *(term.type for term in scope.givens)))
        self._enumerate(_rules(present, language.added, language.features), work, workers)
        self._entries = self._entries[: growth["count"]]
        self.executions, self.costs, self.valid = int(growth["tried"]), self._entries["cost"], self._entries["valid"]
        kinds = self._entries["type"][self._first_computed :]
        self._of_type = {kind: np.flatnonzero(kinds == kind) + self._first_computed for kind in Type}

    def of(self, kind: Type, rows: int = 0) -> Indices:
        """The entries of a type that have a value on all those rows."""
        entries = self._of_type[kind]
        return entries[self.valid[entries] & rows == rows]

    def cheapest(self, kinds: Sequence[Type], rows: int, count: int) -> Indices:
        entries = np.concatenate([self.of(kind, rows)[:count] for kind in kinds])
        return entries[np.argsort(self.costs[entries], kind="stable")[:count]]

    def term(self, entry: int) -> Term:
        if entry in self._leaves:
            return self._leaves[entry]
        record = self._entries[entry]
        variant = self.scope.runtime.language.variants[record["opcode"]]
        operands = tuple(map(self.term, record["operands"].tolist()[: len(variant.operands)]))
        return Call(variant, operands, Type(record["type"]), int(record["cost"]))

    def value(self, entry: int, row: int) -> Value:
        return decode(int(self.words[entry, row]), Type(self._entries["type"][entry]))

    def numbers(self, entries: Indices) -> NDArray[np.float64]:
        words = self.words[entries]
        return np.where((self._entries["type"][entries] == Type.FLOAT)[:, None], words.view(np.float64), words)

    def lengths(self, entries: Indices) -> Indices:
        return self.words[entries] & MAX_LENGTH

    def agreement(self, entries: Indices, goal: Goal) -> Indices:
        """For each entry, the set of rows on which it gives what the goal asks for there."""
        masks = np.empty(len(entries), np.int64)
        kernels.agreement(goal.type.value, self.words, entries, goal.words, goal.slack, masks)
        return masks & self.valid[entries] & row_set(goal.matters)

    def _add_constants(self, constants: list[tuple[Role, Type, int, Candidate]]) -> None:
        runs, every_row = self._growth["runs"], (1 << len(self.scope)) - 1
        self.words[0], runs[COMPUTED, NO_OPERAND, 0] = 0, (0, 1)
        self._entries["valid"][: len(constants) + 1], self._growth["count"] = every_row, len(constants) + 1
        for entry, (role, kind, cost, candidate) in enumerate(constants, 1):
            self._leaves[entry] = Literal(candidate.constant, kind, cost)
            run = runs[role, kind, cost]
            run[:] = run[0] or entry, run[1] + 1
        for kind in Type:
            own = {entry: each[3].constant.value for entry, each in enumerate(constants, 1) if each[1] is kind}
            if own:
                self.words[list(own)] = self.scope.runtime.store.encode(list(own.values()), kind)[:, None]

    def _enumerate(self, rules: dict[Type, NDArray[np.void]], work: int, workers: Workers) -> None:
        growth, tried = self._growth, 1
        for cost in range(1, MOST_COST + 1):
            waiting = sum(self._grow(each, cost, stride=0) for each in rules.values())
            # The last cost that the work reaches is thinned evenly, so that no type is left out.
            expected = waiting * max(CALL_WORK * len(self.scope), (work - int(growth["work"])) / tried)
            stride = max(1, round(expected / growth["work"]))
            for kind in Type:
                heed_stop(workers)
                first = int(growth["count"])
                self._add_givens(kind, cost)
                linked = rules[kind]["opcode"].searchsorted(len(VARIANTS))
                self._grow(rules[kind][:linked], cost, stride)
                if linked < len(rules[kind]):
                    self._grow_one_by_one(rules[kind][linked:], cost, stride, workers)
                growth["runs"][COMPUTED, kind, cost] = first, growth["count"] - first
            tried += waiting
            if stride > 1 or self._is_spent():
                return

    def _is_spent(self) -> bool:
        return bool(self._growth["work"] <= 0 or self._growth["count"] == len(self._entries))

    def _grow(self, rules: NDArray[np.void], cost: int, stride: int) -> int:
        """Try one candidate in `stride`, or none at zero. Gives the number that there are."""
        self._growth["stride"] = stride
        tables = self.scope.runtime.dispatch, self._entries, self.words, self._seen, self._arena
        return kernels.grow(self._growths, rules, cost, *tables)

    def _grow_one_by_one(self, rules: NDArray[np.void], cost: int, stride: int, workers: Workers) -> None:
        """The same as `_grow`, for linked functions: their fuel says nothing of how long they take."""
        place, waiting = int(self._growth["skip"]), self._grow(rules, cost, stride=0)
        while place < waiting and not self._is_spent():
            heed_stop(workers)
            self._growth["skip"] = place
            self._grow(rules, cost, stride=waiting)
            place += stride
        self._growth["skip"] = max(0, place - waiting)

    def _add_givens(self, kind: Type, cost: int) -> None:
        for term, words in self.scope.givens.items():
            entry = int(self._growth["count"])
            if term.type is kind and self._price(term) == cost and entry < len(self._entries):
                self._entries[entry] = kind, cost, 0, 0, self._entries[0]["valid"]
                self._leaves[entry], self.words[entry] = replace(term, cost=cost), words
                kernels.note_given(self._growths, kind.value, self._entries[0]["valid"], self.words[entry], self._seen)
                self._growth["count"] += 1

    def _price(self, given: Term) -> int:
        """What a loop does not go over is used less often in it."""
        is_outer = self.scope.level > max(getattr(part, "level", 0) for part in walk(given))
        return min(round(given.cost), _DEAREST_GIVEN) + is_outer


def heed_stop(workers: Workers) -> None:
    raise_pending()  # such as Ctrl-C inside a linked function
    if workers.stop.is_set():
        raise StoppedError


def row_set(flags: NDArray[np.bool_]) -> int:
    return int(flags @ (1 << np.arange(len(flags))))


def row_flags(rows: int, count: int) -> NDArray[np.bool_]:
    return rows >> np.arange(count) & 1 == 1


def _priced(candidates: Sequence[Candidate]) -> list[tuple[Role, Type, int, Candidate]]:
    """Each constant in each role in which it is likely enough, with its cost there."""
    priced = []
    for role in (Role.VALUE, Role.SMALL, Role.PATTERN):
        weights = [each.weights.get(role, each.weights.get(Role.VALUE, 0.0)) for each in candidates]
        totals = np.bincount([each.constant.type for each in candidates], weights).tolist()
        for candidate, weight in zip(candidates, weights, strict=True):
            kind = candidate.constant.type
            is_used = role is Role.VALUE or kind is (Type.INT if role is Role.SMALL else Type.STR)
            if is_used and weight * 2**_DEAREST_CONSTANT > totals[kind]:
                priced.append((role, kind, max(1, round(math.log2(totals[kind] / weight))), candidate))
    return sorted(priced, key=lambda each: each[:3])


@functools.lru_cache(64)
def _rules(present: frozenset[Type], added: tuple[Operation, ...], features: Features) -> dict[Type, NDArray[np.void]]:
    """By the type that they give, in order of opcode."""
    variants = variants_with(added)
    columns = tuple(Column("", Type.STR if kind is Type.CHAR else kind) for kind in present)
    rules: dict[Type, list[tuple[object, ...]]] = {kind: [] for kind in Type}
    for opcode, (variant, weight) in enumerate(
        zip(variants, variant_weights(Signature(columns, ()), variants).tolist(), strict=True)
    ):
        operation = variant.operation
        if variant.form < Form.IF and operation.name not in _LEFT_TO_STRATEGIES and features.emphasis(variant, 0):
            assert variant.target is not None
            # A rare type is paid for in full by mutation at every step, and here by half.
            cost = round(
                math.log2(COMMONEST_WEIGHT / math.sqrt(weight * operation.weight))
                + bool(variant.lifted)
                + oddness(variant) / 2
            )
            types, roles = (*variant.operands, NO_OPERAND, NO_OPERAND)[:3], (*roles_of(variant), COMPUTED, COMPUTED)[:3]
            rules[variant.target].append((opcode, max(1, cost), variant.target, types, roles))
    return {kind: np.array(each, RULE) for kind, each in rules.items()}

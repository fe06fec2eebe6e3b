"""What a term may read, with its value on each row; and evaluating terms there."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from evosynth.core.population import Indices
from evosynth.core.types import Type, Value, is_value
from evosynth.core.words import MAX_LENGTH, Store, decode
from evosynth.derivation.kernels import HEADER, apply_to_rows
from evosynth.derivation.terms import Call, Choice, Element, Literal, Loop, Term
from evosynth.primitives.heap import CHARACTERS, TOP
from evosynth.primitives.operation import MAX_ARGUMENTS
from evosynth.register.language import Language

Flags = NDArray[np.bool_]
_ARENA_WORDS = 2**20
"""The most that one kernel call may take. An arena is twice as large, and is used until it is half full."""


@dataclass(slots=True)
class Runtime:
    """What one derivation needs to call operations, and the memory that their results live in."""

    language: Language
    dispatch: NDArray[np.void]
    characters: int
    longest: int
    """No longer sequence is worth keeping."""
    store: Store = field(default_factory=Store)
    _arenas: list[Indices] = field(default_factory=list)

    @property
    def fuel(self) -> int:
        return 200 + 12 * self.longest

    def new_arena(self, words: int) -> Indices:
        arena = np.empty(HEADER + words + 1, np.int64)
        arena[:HEADER] = 0
        arena[HEADER + CHARACTERS], arena[HEADER + TOP] = self.characters, arena[HEADER:].ctypes.data
        return arena

    def apply(self, call: Call, operands: Sequence[Indices], valid: Flags) -> Indices:
        """A row that faults is cleared in `valid`."""
        results, opcode = np.empty(len(valid), np.int64), self.language.opcode(call.variant)
        # Each row needs room to use all its fuel, and nested loops have millions of rows.
        step = _ARENA_WORDS // self.fuel
        for start in range(0, len(valid), step):
            part = slice(start, start + step)
            columns = np.zeros((MAX_ARGUMENTS, len(valid[part])), np.int64)
            columns[: len(operands)] = [operand[part] for operand in operands]
            apply_to_rows(self.dispatch, opcode, columns, valid[part], self.fuel, self._arena_with_room())
            results[part] = columns[0]
        return results

    def _arena_with_room(self) -> Indices:
        if not self._arenas or self._arenas[-1][HEADER + TOP] > self._arenas[-1][HEADER + _ARENA_WORDS :].ctypes.data:
            self._arenas.append(self.new_arena(2 * _ARENA_WORDS))
        return self._arenas[-1]


@dataclass(frozen=True, slots=True)
class Scope:
    runtime: Runtime
    givens: Mapping[Term, Indices]
    support: Indices
    """How many examples each row stands for."""
    level: int = 0
    """How many loops it lies in."""

    def __len__(self) -> int:
        return len(self.support)

    def on(self, rows: Indices) -> "Scope":
        return Scope(
            self.runtime, {term: words[rows] for term, words in self.givens.items()}, self.support[rows], self.level
        )

    def values(self, term: Term) -> list[Value]:
        """None stands for a fault."""
        words, valid = self.words(term)
        return [
            decode(word, term.type) if has else None for word, has in zip(words.tolist(), valid.tolist(), strict=True)
        ]

    def words(self, term: Term) -> tuple[Indices, Flags]:
        """The term's word on each row, and whether it has one."""
        valid = np.ones(len(self), np.bool_)
        if (given := self.givens.get(term)) is not None:
            return given, valid
        match term:
            case Literal(constant) if not is_value(constant.value, term.type):
                return np.zeros(len(self), np.int64), ~valid
            case Literal(constant):
                return self.runtime.store.encode([constant.value], term.type).repeat(len(self)), valid
            case Call(_, operands):
                columns, flags = zip(*map(self.words, operands), strict=True)
                valid = np.logical_and.reduce(flags)
                return self.runtime.apply(term, columns, valid), valid
            case Choice():
                (test, valid), chosen, other = map(self.words, (term.condition, term.chosen, term.other))
                return np.where(test, chosen[0], other[0]), valid & np.where(test, chosen[1], other[1])
        assert isinstance(term, Loop)
        return self._looped(term)

    def within(self, elements: Sequence[Element]) -> tuple["Scope", Indices, Flags]:
        """A row for each turn of a loop; the row here that it belongs to; and where all sources have a value."""
        columns, flags = zip(*(self.words(element.source) for element in elements), strict=True)
        valid = np.logical_and.reduce(flags)
        lengths = (np.array(columns) & MAX_LENGTH).min(axis=0) * valid
        owners = np.arange(len(self)).repeat(lengths)
        givens: dict[Term, Indices] = {}
        for element, column in zip(elements, columns, strict=True):
            runs = (
                decode(word, Type.INTS)[:count] for word, count in zip(column.tolist(), lengths.tolist(), strict=True)
            )
            givens[element] = np.array([word for run in runs for word in run], np.int64)
        outer = self.on(owners)
        return Scope(self.runtime, {**givens, **outer.givens}, outer.support, self.level + 1), owners, valid

    def _looped(self, loop: Loop) -> tuple[Indices, Flags]:
        inner, owners, valid = self.within(loop.elements)
        words, has = inner.words(loop.body)
        if loop.condition:
            test, has_test = inner.words(loop.condition)
            valid[owners[~has_test]] = False
            words, has, owners = words[test != 0], has[test != 0], owners[test != 0]
        valid[owners[~has]] = False
        runs = np.split(words, np.bincount(owners, minlength=len(self)).cumsum()[:-1])
        return self.runtime.store.encode([run.tolist() for run in runs], Type.INTS), valid

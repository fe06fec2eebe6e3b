"""Variation of a program's structure: within and between its functions, and of its jumps."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from evosynth.core.keys import Key
from evosynth.core.population import Genomes, Indices, Variation
from evosynth.core.workers import Workers
from evosynth.register import layout
from evosynth.register.language import Language
from evosynth.register.mutation import Edit, Mutation
from evosynth.register.segments import reached, segment, store_segment
from evosynth.register.variants import Form, Jump

_UNCALLED_ODDS = 0.15
"""How often a function that nothing calls is varied, beside one that is in use."""
_OTHER_FUNCTION_ODDS = 0.5
"""The chance that a second parent gives from any subfunction of the same signature, not from the one in that place."""
_BRANCH_JUMPS = np.array([Jump.NONE, Jump.BREAK, Jump.BREAK, Jump.CONTINUE, Jump.RETURN, Jump.RETURN])
_LOOP_JUMPS = np.array([Jump.NONE, Jump.REPEAT])


def suited(vary: Variation, language: Language) -> Variation:
    """A variation of plain genomes, as one that keeps to a language's features and reaches all its functions."""
    each = [within(vary, function) for function in language.functions]
    return InOneFunction(language, each) if language.subfunctions else each[0]


def with_features(variation: Sequence[tuple[float, Variation]], language: Language) -> list[tuple[float, Variation]]:
    """Each variation `suited`, and those that only a feature needs. The first one given must be a mutation."""
    mutation = variation[0][1]
    assert isinstance(mutation, Mutation)
    jumps = [(0.04, Jumps()), (0.08, Jumps(replace(mutation, edits={Edit.BRANCH: 1}, again=0.0)))]
    return [(weight, suited(vary, language)) for weight, vary in (*variation, *jumps * language.features.jumps)]


def within(vary: Variation, function: Language) -> Variation:
    """The same variation for one function's segment."""
    if isinstance(vary, Jumps):
        return Jumps(vary.branch and replace(vary.branch, language=function))
    if not isinstance(vary, Mutation):
        return vary
    return replace(
        vary, language=function, edits=vary.edits if function.features.loops else {**vary.edits, Edit.LOOP: 0}
    )


@dataclass(frozen=True, slots=True)
class InOneFunction:
    """A child is its first parent with one function varied."""

    language: Language
    variations: Sequence[Variation]
    """One for each function."""

    @property
    def parents(self) -> int:
        return self.variations[0].parents

    def __call__(self, genomes: Genomes, parents: Indices, children: Genomes, key: Key, workers: Workers) -> None:
        children.genes[:], children.lengths[:] = genomes.genes[parents[:, 0]], genomes.lengths[parents[:, 0]]
        chance = key.generator()
        chosen = _drawn(np.where(reached(children, self.language), 1.0, _UNCALLED_ODDS), chance)
        for function, vary in enumerate(self.variations):
            rows = np.flatnonzero(chosen == function)
            if not len(rows):
                continue
            alike = self._alike(function) if vary.parents > 1 else [function]
            sources = [segment(genomes, index) for index in alike]
            pool = Genomes(*(np.concatenate([getattr(s, part) for s in sources]) for part in ("genes", "lengths")))
            couples, varied = parents[rows], pool.blank(len(rows))
            moved = chance.random(len(rows)) < _OTHER_FUNCTION_ODDS
            couples[:, -1] += len(genomes) * moved * chance.integers(len(alike), size=len(rows))
            vary(pool, couples, varied, key.child(function), workers)
            store_segment(children, rows, function, varied)

    def _alike(self, function: int) -> list[int]:
        """It, and then the subfunctions whose words mean the same as its own."""
        signatures = [each.signature for each in self.language.functions]
        others = (k for k in range(1, len(signatures)) if k != function and signatures[k] == signatures[function])
        return [function, *(others if function else ())]


@dataclass(frozen=True, slots=True)
class Jumps:
    """Give an `if` a break, continue or return, or turn a `while` into a repeat loop; or undo that."""

    branch: Mutation | None = None
    """Makes a new `if` first."""
    parents = 1

    def __call__(self, genomes: Genomes, parents: Indices, children: Genomes, key: Key, workers: Workers) -> None:
        if self.branch:
            self.branch(genomes, parents, children, key.child("branch"), workers)
        else:
            children.genes[:], children.lengths[:] = genomes.genes[parents[:, 0]], genomes.lengths[parents[:, 0]]
        words, lengths = children.genes, children.lengths
        forms, chance = layout.plain(layout.form)(words), key.generator()
        fits = ((forms == Form.IF) | (forms == Form.WHILE)) & (np.arange(words.shape[1]) < lengths[:, None])
        rows = np.flatnonzero(fits.any(axis=1))
        places = rows, _drawn(fits[rows], chance)
        jumps = np.where(
            forms[places] == Form.IF, chance.choice(_BRANCH_JUMPS, len(rows)), chance.choice(_LOOP_JUMPS, len(rows))
        )
        words[places] = layout.with_jumps(words[places], jumps)


def _drawn(weights: NDArray[np.float64] | NDArray[np.bool_], chance: np.random.Generator) -> Indices:
    """A column for each row, by weight."""
    totals = weights.cumsum(axis=1)
    return (totals <= chance.random((len(totals), 1)) * totals[:, -1:]).sum(axis=1)

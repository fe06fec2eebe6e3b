"""Inputs that are not among the examples: the user's own where there are any, and otherwise of the examples' shape."""

import functools
import inspect
import itertools
from collections.abc import Iterator
from random import Random

from evosynth.api.guidance import Guidance
from evosynth.core.errors import InputError
from evosynth.problem.examples import Examples
from evosynth.problem.given import Inputs, typed_rows
from evosynth.problem.shapes.rows import Rows

_BATCH = 50
_PATIENCE = 300
"""After this many repeats in a row, there seem to be no more."""


class Fresh:
    def __init__(self, given: Examples, guidance: Guidance) -> None:
        """Shapes come from the given examples alone, or each added one would widen them further."""
        self._given, self._guidance = given, guidance
        self.is_shaped = not (guidance.inputs or guidance.generator)

    @functools.cached_property
    def shape(self) -> Rows:
        return Rows(self._given)

    def inputs(self, known: set[str], random: Random) -> Iterator[Inputs]:
        """Each differs from those whose `repr` is known, and is added to them."""
        repeats = 0
        for row in self._drawn(random):
            repeats += 1
            if (text := repr(row)) not in known:
                known.add(text)
                repeats = 0
                yield row
            elif repeats > _PATIENCE and not self._guidance.inputs:
                return

    def try_generator(self) -> None:
        """One that fails should do so before the search, whose result it would otherwise take with it."""
        if self._guidance.generator:
            self._typed(list(itertools.islice(self._generated(Random(0)), 1)))

    def _typed(self, generated: list[object]) -> list[Inputs]:
        return typed_rows(generated, self._given.signature.inputs, "the generator's inputs")

    def _drawn(self, random: Random) -> Iterator[Inputs]:
        rows, generator = self._guidance.inputs, self._guidance.generator
        if rows:
            yield from random.sample(rows, len(rows))
        elif generator is None:
            yield from map(self.shape, itertools.repeat(random))
        else:
            values = self._generated(random)
            while batch := list(itertools.islice(values, _BATCH)):
                yield from self._typed(batch)

    def _generated(self, random: Random) -> Iterator[object]:
        assert self._guidance.generator
        try:
            while not inspect.isgenerator(value := self._guidance.generator(random)):
                yield value
            yield from value
        except Exception as error:
            raise InputError(f"the generator raised {type(error).__name__}: {error}") from error

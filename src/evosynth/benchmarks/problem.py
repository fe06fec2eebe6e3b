"""A benchmark problem, and the groups that its cases are drawn from."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from random import Random
from typing import NamedTuple, TypeAlias

from evosynth.core.keys import Key
from evosynth.core.types import Signature, Value
from evosynth.problem.examples import Example, Examples
from evosynth.problem.hints import Hints, RandomValue
from evosynth.problem.tolerance import matches

Arguments: TypeAlias = Value
"""A tuple of several values, or else the only one."""
Generator: TypeAlias = RandomValue | tuple[RandomValue, ...] | Callable[[Random], Arguments]


@dataclass(frozen=True, slots=True)
class Drawn:
    """So many training and test cases, drawn independently."""

    train: int
    test: int
    generator: Generator

    def deal(self, random: Random) -> list[Arguments]:
        return [self._draw(random) for _ in range(self.train + self.test)]

    def _draw(self, random: Random) -> Arguments:
        if isinstance(self.generator, tuple):
            return tuple(argument.draw(random) for argument in self.generator)
        return self.generator(random) if callable(self.generator) else self.generator.draw(random)


@dataclass(frozen=True, slots=True)
class Listed:
    """So many training and test cases, dealt from a list without replacement."""

    train: int
    test: int
    cases: Sequence[Arguments]

    def deal(self, random: Random) -> list[Arguments]:
        return random.sample(self.cases, self.train + self.test)


class Cases(NamedTuple):
    train: Examples
    test: Examples


@dataclass(frozen=True, slots=True)
class Problem:
    name: str
    reference: Callable[..., Value]
    """A solution. It returns a tuple where there are several outputs."""
    signature: Signature
    edges: Sequence[Arguments]
    """Part of every training set."""
    groups: Sequence[Drawn | Listed]
    precision: float = 0.0
    """A float that is nearer than this to the expected one is right."""
    hints: Hints | None = None
    settings: Mapping[str, Value] = field(default_factory=dict, hash=False)
    """Those of the experiment that it comes from."""

    @property
    def suite(self) -> str:
        return self.name.partition("/")[0]

    def cases(self, seed: int) -> Cases:
        """Training and test cases in the published numbers. As published, the two can share an input by chance."""
        random = self.random(seed)
        train, test = list(self.edges), []
        for group in self.groups:
            dealt = group.deal(random)
            train += dealt[: group.train]
            test += dealt[group.train :]
        return Cases(self.examples(train), self.examples(test))

    def random(self, seed: int) -> Random:
        """The stream that chooses cases. No search uses it."""
        return Random(Key.from_seed(seed).child("benchmark", self.name).word)

    def examples(self, cases: Iterable[Arguments]) -> Examples:
        rows = [Example(inputs, several(self.reference(*inputs))) for inputs in map(several, cases)]
        return Examples(self.signature, rows)

    def accepts(self, result: Value, expected: Value) -> bool:
        """Whether what a function returned is right, to the published precision."""
        if self.precision and isinstance(expected, float) and type(result) in (int, float):
            return expected - self.precision < result < expected + self.precision
        return matches(result, expected)


def several(value: Value) -> tuple[Value, ...]:
    return value if isinstance(value, tuple) else (value,)

"""What a published problem tells the Push engine beyond its examples. All of it is plain data."""

from dataclasses import dataclass
from enum import Enum
from random import Random
from typing import NamedTuple, TypeAlias

from evosynth.core.types import Type, Value
from evosynth.problem.measures import Measure


class Constant(NamedTuple):
    """An empty list has no type in Push: it lands on every vector stack."""

    type: Type
    value: Value


@dataclass(frozen=True, slots=True)
class RandomInteger:
    low: int
    high: int
    """Included."""
    type = Type.INT

    def draw(self, random: Random) -> int:
        return random.randint(self.low, self.high)


@dataclass(frozen=True, slots=True)
class RandomFloat:
    low: float
    high: float
    type = Type.FLOAT

    def draw(self, random: Random) -> float:
        return random.uniform(self.low, self.high)


@dataclass(frozen=True, slots=True)
class RandomBoolean:
    type = Type.BOOL

    def draw(self, random: Random) -> bool:
        return random.random() < 0.5


@dataclass(frozen=True, slots=True)
class RandomCharacter:
    alphabet: str
    type = Type.CHAR

    def draw(self, random: Random) -> str:
        return random.choice(self.alphabet)


@dataclass(frozen=True, slots=True)
class RandomText:
    shortest: int
    longest: int
    alphabet: str
    """A character that is listed several times is that much more likely."""
    tidy: bool = False
    """Whether runs of spaces then collapse, and those at the ends go."""
    type = Type.STR

    def draw(self, random: Random) -> str:
        text = "".join(random.choices(self.alphabet, k=random.randint(self.shortest, self.longest)))
        return " ".join(text.split()) if self.tidy else text


@dataclass(frozen=True, slots=True)
class RandomWords:
    """Words and separators in turn, cut to a random length, with no separator at the end."""

    shortest: int
    longest: int
    words: tuple[RandomText, ...]
    """Each word comes from one of these."""
    separators: str
    type = Type.STR

    def draw(self, random: Random) -> str:
        size, text = random.randint(self.shortest, self.longest), ""
        while len(text) < size:
            text += random.choice(self.words).draw(random) + random.choice(self.separators)
        return text[:size].rstrip(self.separators)


@dataclass(frozen=True, slots=True)
class RandomList:
    shortest: int
    longest: int
    element: RandomInteger | RandomFloat | RandomText

    @property
    def type(self) -> Type:
        return {Type.INT: Type.INTS, Type.FLOAT: Type.FLOATS, Type.STR: Type.STRS}[self.element.type]

    def draw(self, random: Random) -> list[Value]:
        return [self.element.draw(random) for _ in range(random.randint(self.shortest, self.longest))]


RandomValue: TypeAlias = (
    RandomInteger | RandomFloat | RandomBoolean | RandomCharacter | RandomText | RandomWords | RandomList
)
"""A distribution. Each has the `type` of its values, and can `draw` one."""


class Binding(Enum):
    """How a program reaches the arguments."""

    IN_ORDER = "in order"
    REVERSED = "reversed"
    """`in1` is the last argument."""
    FILE = "file"
    """There is no `in1`. The only argument is read by the `file_*` instructions."""


class Source(Enum):
    """Where an output is read from."""

    STACK = "stack"
    """The top of the stack of its type."""
    SLOT = "slot"
    """The slot that `output_<stack><n>` fills, where n counts outputs from 1."""
    PRINTED = "printed"
    """The printed text. It is measured as a string, against the expected value as Push would print it."""


@dataclass(frozen=True, slots=True)
class Breeding:
    """The share of children that each operator makes. Rates not given here are Clojush's defaults."""

    alternation: float = 0.0
    uniform_mutation: float = 0.0
    close_mutation: float = 0.0
    alternation_then_mutation: float = 0.0
    umad: float = 0.0
    alignment_deviation: float = 10.0
    umad_rate: float = 0.09


@dataclass(frozen=True, slots=True, kw_only=True)
class Hints:
    """A new gene is drawn, by weight, from the instructions, inputs, constants and random constants.

    Each instruction has weight 1, as has each of the two tag generators (`tag_<stack>_N` and `tagged_N`).
    """

    stacks: tuple[str, ...]
    """Clojush's names, and "print". An instruction is offered when every stack that it uses is listed."""
    tag_stacks: tuple[str, ...]
    extra_instructions: tuple[str, ...]
    """Offered as well. One that is listed twice has weight 2."""
    constants: tuple[Constant, ...]
    random_constants: tuple[RandomValue, ...]
    input_weight: int
    """Of each `inN`."""
    constant_weight: int
    """Of each constant and each random constant."""

    binding: Binding
    sources: tuple[Source, ...]
    """One for each output."""
    measures: tuple[Measure, ...]
    """A case's errors, in order. Score them with `text_measures.any_error`."""
    tolerance: float
    """The largest error that counts as a pass."""

    step_limit: int
    max_points: int
    max_genome_size: int
    max_initial_genome_size: int
    population: int
    generations: int
    breeding: Breeding

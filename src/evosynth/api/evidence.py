"""What speaks for a function being the one that was meant, and what against."""

from dataclasses import dataclass

from evosynth.api.program import Program, Score
from evosynth.core.types import Value
from evosynth.problem.given import Inputs


@dataclass(frozen=True, slots=True)
class Question:
    """An input on which the examples leave the output open."""

    inputs: Inputs
    answers: tuple[Value, ...]
    """The function's, and then each rival's. Where a program gives none, it is a `Fault`."""


@dataclass(frozen=True, slots=True)
class Rival:
    """Another short program that fits the examples."""

    program: Program
    differences: int
    """On how many of the compared inputs it gives another answer."""


@dataclass(frozen=True, slots=True)
class Refusal:
    """An input that the oracle gave no usable output for."""

    inputs: Inputs
    reason: str


@dataclass(frozen=True, slots=True)
class Evidence:
    compared: int = 0
    """On how many fresh inputs rivals were looked for. At 0, nothing is known of them."""
    rivals: tuple[Rival, ...] = ()
    """Those that a short search found, the smallest first. There may be others."""
    disagreements: tuple[Question, ...] = ()
    faults: tuple[Inputs, ...] = ()
    """The fresh inputs on which the function gives no answer, the shortest first."""
    verified: int | None = None
    """With an oracle, check or loss: on how many fresh inputs the function was then right."""
    refusals: tuple[Refusal, ...] = ()


@dataclass(frozen=True, slots=True)
class Alternative:
    program: Program
    size: int
    train: Score

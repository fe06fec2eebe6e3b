"""The words in which a PSB problem is declared. `psb` makes a `Problem` of its reference solution."""

import itertools
import math
import string
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import Any, get_args, get_origin, get_type_hints

from evosynth.benchmarks.problem import Arguments, Drawn, Listed, Problem
from evosynth.core.types import Column, Signature, Type, Value
from evosynth.problem.hints import Binding, Breeding, Constant, Hints, RandomValue, Source
from evosynth.problem.measures import Distance, Measure

LOWER = string.ascii_lowercase
VISIBLE = "".join(map(chr, range(33, 127)))
PRINTABLE = " " + VISIBLE
TEXT = PRINTABLE + "\n\t"

BASIC = "boolean exec integer"
CHARACTERS = f"{BASIC} char string"
FLOATS = f"{BASIC} float"
INTEGER_VECTORS = f"{BASIC} vector_integer"

ALTERNATION = Breeding(alternation=0.2, uniform_mutation=0.2, close_mutation=0.1, alternation_then_mutation=0.5)
CLOSE_ALTERNATION = replace(ALTERNATION, alignment_deviation=5)
UMAD = Breeding(umad=1.0)

EDITS = Measure(0, Distance.EDITS)
MISMATCH = Measure(0, Distance.MISMATCH, 1)

_STACKS = {Type.INT: "integer", Type.INTS: "vector_integer"}
_TYPES: dict[object, Type] = {
    int: Type.INT,
    float: Type.FLOAT,
    bool: Type.BOOL,
    str: Type.STR,
    list[int]: Type.INTS,
    list[float]: Type.FLOATS,
    list[str]: Type.STRS,
}


def psb(
    *,
    edges: Iterable[Arguments] = (),
    groups: Sequence[Drawn | Listed],
    errors: Sequence[Measure],
    tolerance: float = 0.0,
    printed: bool = False,
    stacks: str,
    tag_stacks: str = "",
    instructions: str = "",
    constants: Sequence[Value] = (),
    characters: str = "",
    random_constants: Sequence[RandomValue] = (),
    weights: tuple[int, int] = (1, 1),
    binding: Binding = Binding.IN_ORDER,
    steps: int = 2000,
    genome: int = 500,
    generations: int = 300,
    breeding: Breeding = ALTERNATION,
) -> Callable[[Callable[..., Value]], Problem]:
    """The name and types come from the function, and the suite from its package.

    `printed` is about the first output. `characters` are constants too. `weights` are those of an input and of a
    constant. The limits default to PSB2's.
    """

    def declare(reference: Callable[..., Value]) -> Problem:
        signature = _signature(reference)
        returned = [column.type for column in signature.outputs[printed:]]
        slots = [f"output_{_STACKS[kind]}{n}" for n, kind in enumerate(returned, 1)] if len(returned) > 1 else []
        hints = Hints(
            stacks=tuple(sorted(stacks.split() + ["print"] * printed)),
            tag_stacks=tuple(sorted((tag_stacks or stacks).split())),
            extra_instructions=(*instructions.split(), *slots),
            constants=(*map(_constant, constants), *(Constant(Type.CHAR, character) for character in characters)),
            random_constants=tuple(random_constants),
            input_weight=weights[0],
            constant_weight=weights[1],
            binding=binding,
            sources=(Source.PRINTED,) * printed + (Source.SLOT if slots else Source.STACK,) * len(returned),
            measures=tuple(errors),
            tolerance=tolerance,
            step_limit=steps,
            max_points=4 * genome,
            max_genome_size=genome,
            max_initial_genome_size=genome // 2,
            population=1000,
            generations=generations,
            breeding=breeding,
        )
        name = f"{reference.__module__.split('.')[-2]}/{reference.__name__.replace('_', '-')}"
        precision = 0.5 * 10.0 ** -errors[0].decimals if errors[0].decimals >= 0 else 0.0
        return Problem(name, reference, signature, tuple(edges), tuple(groups), precision, hints)

    return declare


def _signature(reference: Callable[..., Value]) -> Signature:
    arguments = get_type_hints(reference)
    result = arguments.pop("return")
    results = get_args(result) if get_origin(result) is tuple else (result,)
    return Signature(
        tuple(Column(name, _TYPES[hint]) for name, hint in arguments.items()),
        tuple(Column(f"output{number}", _TYPES[hint]) for number, hint in enumerate(results, 1)),
    )


def _constant(value: Value) -> Constant:
    return Constant(Type.INTS if isinstance(value, list) else _TYPES[type(value)], value)


def edits(penalty: float) -> list[Measure]:
    return [replace(EDITS, penalty=penalty)]


def differences(penalty: float, outputs: int = 1, **options: Any) -> list[Measure]:
    return [Measure(output, Distance.DIFFERENCE, penalty, **options) for output in range(outputs)]


def mixture(*parts: tuple[int, str]) -> str:
    """An alphabet in which each part has the given weight, however many characters it has."""
    size = math.lcm(*(len(alphabet) for _, alphabet in parts))
    return "".join(alphabet * (weight * size // len(alphabet)) for weight, alphabet in parts)


def cycled(pattern: str, size: int) -> str:
    return (pattern * size)[:size]


def spellings(alphabet: str, *sizes: int) -> list[str]:
    """Every string of these sizes."""
    return ["".join(letters) for size in sizes for letters in itertools.product(alphabet, repeat=size)]


def orderings(*values: Value) -> list[tuple[Value, ...]]:
    return sorted(set(itertools.permutations(values)))


def half_up(number: float, decimals: int) -> float:
    return math.floor(number * 10**decimals + 0.5) / 10**decimals


def lines(values: Iterable[object]) -> str:
    return "\n".join(map(str, values))

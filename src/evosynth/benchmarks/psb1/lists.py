"""The PSB1 problems whose arguments are lists."""

from collections.abc import Sequence
from functools import partial
from random import Random

from evosynth.benchmarks.declare import (
    BASIC,
    EDITS,
    INTEGER_VECTORS,
    MISMATCH,
    TEXT,
    differences,
    edits,
    lines,
    orderings,
    psb,
)
from evosynth.benchmarks.problem import Drawn, Listed
from evosynth.problem.hints import RandomBoolean, RandomFloat, RandomInteger, RandomList, RandomText

_ELEMENT = RandomInteger(-1000, 1000)
_VECTOR = RandomList(1, 50, _ELEMENT)


def _blend(first: Sequence[int], second: Sequence[int], random: Random) -> list[int]:
    share = random.random()
    return [random.choice(first if random.random() < share else second) for _ in range(random.randint(1, 50))]


def _blends(first: Sequence[int], second: Sequence[int], mixed: int) -> list[Drawn]:
    """Lists from the first values, from the second, and from both in a random proportion."""
    sizes = [(9, 100, first, first), (9, 100, second, second), (mixed, 1800, first, second)]
    return [Drawn(train, test, partial(_blend, a, b)) for train, test, a, b in sizes]


@psb(
    edges=[
        [],
        *([n] for n in (*range(-8, 9), -1000, -999, 999, 1000)),
        *([a, b] for a in (-3, 0, 11) for b in (-6, 0, 5)),
        [1] * 50,
    ],
    groups=_blends(range(-999, 1000, 2), range(-1000, 1001, 2), 150),
    errors=differences(1000),
    stacks=INTEGER_VECTORS,
    constants=[0, 1, 2],
    random_constants=[_ELEMENT],
    steps=1500,
)
def count_odds(numbers: list[int]) -> int:
    return sum(number % 2 for number in numbers)


def _with_zeros(random: Random) -> list[int]:
    numbers = [0] * random.randint(1, 6) + RandomList(0, 44, RandomInteger(-50, 50)).draw(random)
    return random.sample(numbers, len(numbers))


_ONE_ZERO, _TWO_ZEROS = orderings(0, 3, -7, 12), orderings(0, 0, -7, 12)


@psb(
    edges=[
        *(list(pair) for other in (-50, -1, 1, 50) for pair in orderings(0, other)),
        *([0] * size for size in range(1, 51) if size % 5 in (0, 1, 2)),
        *map(list, _ONE_ZERO[4:] + _TWO_ZEROS[2:] + orderings(0, 0, 0, 12)),
    ],
    groups=[
        Drawn(78, 974, _with_zeros),
        Listed(
            0, 26, [[0] * size for size in range(1, 51) if size % 5 > 2] + [*map(list, _ONE_ZERO[:4] + _TWO_ZEROS[:2])]
        ),
    ],
    errors=differences(1e6),
    stacks=INTEGER_VECTORS,
    random_constants=[RandomInteger(-50, 50)],
    steps=600,
    genome=300,
)
def last_index_of_zero(numbers: list[int]) -> int:
    return len(numbers) - 1 - numbers[::-1].index(0)


def _mirrored(changes: range, random: Random) -> tuple[list[int], list[int]]:
    numbers = _VECTOR.draw(random)
    image = numbers[::-1]
    for _ in range(random.choice(changes)):
        image[random.randrange(len(image))] = _ELEMENT.draw(random)
    return numbers, image


def _twice(random: Random) -> tuple[list[int], list[int]]:
    numbers = _VECTOR.draw(random)
    return numbers, list(numbers)


def _equally_long(shortest: int, random: Random) -> tuple[list[int], list[int]]:
    size = random.randint(shortest, 50)
    vector = RandomList(size, size, _ELEMENT)
    return vector.draw(random), vector.draw(random)


@psb(
    edges=[
        ([], []),
        ([0], [0]),
        ([7], [7]),
        ([7], [-7]),
        ([1000], [999]),
        *((list(a), list(b)) for a in orderings(2, 9) for b in orderings(2, 9)),
        *(([4, -1, 6], list(b)) for b in orderings(4, -1, 6)),
        *(([5, 8, 8, 5], list(b)) for b in orderings(5, 8, 8, 5)),
        ([3] * 50, [3] * 50),
        ([3] * 50, [3] * 25 + [4] + [3] * 24),
    ],
    groups=[
        Drawn(37, 500, partial(_mirrored, range(1))),
        Drawn(10, 100, _twice),
        Drawn(20, 200, partial(_mirrored, range(1, 6))),
        Drawn(10, 200, partial(_equally_long, 1)),
    ],
    errors=[MISMATCH],
    stacks=INTEGER_VECTORS,
    random_constants=[RandomBoolean()],
    steps=600,
    genome=300,
)
def mirror_image(a: list[int], b: list[int]) -> bool:
    return a[::-1] == b


@psb(
    edges=[[], *([n] for n in (-1000, -23, -1, 0, 1, 64, 1000)), *([a, b] for a in (-9, 0, 31) for b in (-1, 0, 2))],
    groups=_blends(range(-1000, 0), range(1001), 165),
    errors=edits(5000),
    stacks=INTEGER_VECTORS,
    constants=[0, []],
    steps=1500,
)
def negative_to_zero(numbers: list[int]) -> list[int]:
    return [max(0, number) for number in numbers]


@psb(
    edges=[
        [],
        [""],
        ["q"],
        [""] * 2,
        [""] * 50,
        ["x" * 50],
        ["one", ""],
        ["", "four"],
        [" ", "\n\t", "a b"],
        ["ab" * 5, "c"],
    ],
    groups=[Drawn(90, 1000, RandomList(1, 50, RandomText(0, 50, TEXT)))],
    errors=[EDITS],
    printed=True,
    stacks=f"{BASIC} string vector_string",
    random_constants=[RandomInteger(-100, 100)],
    steps=600,
    genome=300,
)
def string_lengths_backwards(strings: list[str]) -> str:
    return lines(map(len, reversed(strings)))


@psb(
    edges=[
        [0.0],
        [1000.0],
        [-1000.0],
        [0.001],
        [1.0, 2.0],
        [-37.5, 37.5],
        [0.0, 0.0, 1.0],
        [-4.25, -80.5, -611.125],
        [999.5] * 50,
        [float(n) for n in range(-20, 30)],
    ],
    groups=[
        Drawn(train, test, RandomList(shortest, longest, RandomFloat(-1000, 1000)))
        for train, test, shortest, longest in [
            (45, 500, 1, 1),
            (45, 500, 2, 2),
            (50, 500, 3, 5),
            (5, 50, 50, 50),
            (95, 1000, 1, 50),
        ]
    ],
    errors=differences(1e6, decimals=4),
    tolerance=0.001,
    stacks="exec float integer vector_float",
    steps=800,
    genome=400,
)
def vector_average(numbers: list[float]) -> float:
    total = 0.0
    for number in numbers:  # `sum` rounds differently from Python 3.12 on
        total += number
    return total / len(numbers)


@psb(
    edges=[
        ([], []),
        *(([a], [b]) for a in (-1000, 0, 58) for b in (-58, 0, 1000)),
        ([0, 0], [0, 0]),
        ([1, 2], [30, 40]),
        ([6, -6], [-6, 6]),
        ([1000, -1000], [1000, -1000]),
        ([0, 5, 0], [7, 0, -9]),
    ],
    groups=[Drawn(10, 100, partial(_equally_long, 50)), Drawn(125, 1400, partial(_equally_long, 1))],
    errors=differences(1e9, length_cost=10000),
    stacks="exec integer vector_integer",
    constants=[[]],
    random_constants=[_ELEMENT],
    steps=1500,
)
def vectors_summed(a: list[int], b: list[int]) -> list[int]:
    return [x + y for x, y in zip(a, b, strict=True)]

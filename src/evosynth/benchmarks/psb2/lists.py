"""The PSB2 problems whose arguments are lists."""

import itertools
import math
from collections.abc import Iterator, Sequence
from functools import partial
from random import Random

import numpy as np

from evosynth.benchmarks.declare import FLOATS, INTEGER_VECTORS, UMAD, differences, half_up, orderings, psb
from evosynth.benchmarks.problem import Drawn
from evosynth.problem.hints import RandomFloat, RandomInteger, RandomList

_THOUSAND = RandomInteger(-1000, 1000)


def _first_debt(numbers: list[int]) -> int:
    return next((index for index, total in enumerate(itertools.accumulate(numbers)) if total < 0), -1)


def _descent(random: Random) -> list[int]:
    """Drawn again until the answer is the one chosen first, so that every answer is as likely."""
    size = random.randint(1, 20)
    answer = random.randrange(size)
    while True:
        magnitudes = enumerate(random.choices(range(101), k=size), 1)
        numbers = [-step if random.random() * (size + 1) < place else step for place, step in magnitudes]
        if _first_debt(numbers) == answer:
            return numbers


@psb(
    edges=[
        [-1],
        [-100],
        [0, -1],
        [-3, 50],
        [9, -10],
        [-2, -2],
        [100, -100, -1],
        [40, -41, 90, -95],
        [5] * 19 + [-100],
        [0] * 19 + [-1],
        [-1] + [100] * 19,
        *map(list, orderings(0, 6, -6, -1)),
    ],
    groups=[Drawn(165, 2000, _descent)],
    errors=differences(1e6),
    stacks=INTEGER_VECTORS,
    constants=[[], -1, 0, 1],
    random_constants=[_THOUSAND],
    weights=(21, 2),
    breeding=UMAD,
)
def basement(numbers: list[int]) -> int:
    return _first_debt(numbers)


@psb(
    edges=[
        [0],
        [10000],
        [1, 1],
        [1, 10000],
        [10000, 1],
        [3, 4, 7],
        [7, 4, 3],
        [500] * 20,
        [10000] + [1] * 19,
        [1] * 19 + [10000],
    ],
    groups=[
        Drawn(train, test, RandomList(shortest, longest, RandomInteger(0, 10000)))
        for train, test, shortest, longest in [
            (20, 250, 1, 1),
            (20, 250, 2, 2),
            (50, 500, 3, 5),
            (5, 50, 20, 20),
            (95, 950, 1, 20),
        ]
    ],
    errors=differences(1e6, outputs=2, length_cost=10000),
    stacks=INTEGER_VECTORS,
    constants=[0, []],
    weights=(21, 4),
)
def cut_vector(numbers: list[int]) -> tuple[list[int], list[int]]:
    def rank(cut: int) -> tuple[int, int]:
        gap = abs(sum(numbers[:cut]) - sum(numbers[cut:]))
        return gap, -cut if gap else cut  # the first perfect cut, or else the last of the best

    best = min(range(1, len(numbers)), key=rank, default=1)
    return numbers[:best], numbers[best:]


def _pairs(numbers: list[int], target: int) -> Iterator[tuple[int, int]]:
    return ((a, b) for a, b in itertools.combinations(numbers, 2) if a + b == target)


def _with_one_pair(sizes: Sequence[int], random: Random) -> tuple[list[int], int]:
    size = random.choice(sizes)
    while True:
        numbers = list(dict.fromkeys(random.choices(range(-10000, 10001), k=size)))
        if len(numbers) > 1:
            target = sum(random.sample(numbers, 2))
            if len(list(_pairs(numbers, target))) == 1 and target / 2 not in numbers:
                return numbers, target


@psb(
    edges=[
        *(
            (list(pair), sum(pair))
            for values in [(0, 1), (-10000, 10000), (9999, 10000)]
            for pair in orderings(*values)
        ),
        *((list(numbers), target) for numbers in orderings(-4, 3, 20) for target in (-1, 23)),
        *(([n**3 for n in range(1, 21)], target) for target in (9, 8001, 14859, 2331)),
        ([-10000, 5, -9999], -19999),
        ([8, 0, 15, -2], 15),
        ([70, -70, 1, 30], 0),
    ],
    # Clojush tests on the last group alone. The published data mix all three, as here.
    groups=[
        Drawn(25, 250, partial(_with_one_pair, [4])),
        Drawn(25, 250, partial(_with_one_pair, [5])),
        Drawn(125, 1500, partial(_with_one_pair, range(2, 21))),
    ],
    errors=differences(1e6, outputs=2),
    stacks=INTEGER_VECTORS,
    constants=[0, 1, 2, -1],
    random_constants=[_THOUSAND],
    weights=(11, 2),
    breeding=UMAD,
)
def find_pair(numbers: list[int], target: int) -> tuple[int, int]:
    return next(_pairs(numbers, target))


_MASS = RandomInteger(6, 10000)


@psb(
    edges=[
        *([mass] for mass in (*range(6, 19), 100, 2024, 9998, 9999, 10000)),
        *([a, b] for a in (6, 8, 10) for b in (7, 9, 11, 3001)),
        *([mass] * 20 for mass in (6, 8, 9, 10000)),
        [8, 8, 8],
        [14, 500, 7777],
        list(range(6, 26)),
    ],
    groups=[Drawn(75, 1000, RandomList(1, 5, _MASS)), Drawn(88, 1000, RandomList(6, 20, _MASS))],
    errors=differences(1e12),
    stacks=INTEGER_VECTORS,
    constants=[0, 1, 2, 3],
    random_constants=[_THOUSAND],
    weights=(21, 2),
    breeding=UMAD,
)
def fuel_cost(masses: list[int]) -> int:
    return sum(mass // 3 - 2 for mass in masses)


@psb(
    edges=[
        [],
        [0],
        [1000],
        [4, 4],
        [1, 2],
        [2, 1],
        [9, 3, 9, 0, 5],
        [77] * 20,
        list(range(20)),
        list(range(1000, 0, -50)),
    ],
    groups=[Drawn(190, 2000, RandomList(1, 20, RandomInteger(0, 1000)))],
    errors=differences(1e6, length_cost=1000),
    stacks=INTEGER_VECTORS,
    constants=[[]],
    random_constants=[RandomList(0, 20, RandomInteger(0, 1000))],
    weights=(21, 4),
)
def leaders(numbers: list[int]) -> list[int]:
    return [number for index, number in enumerate(numbers) if number == max(numbers[index:])]


@psb(
    edges=[
        *([digit] * 16 for digit in range(10)),
        *([digit * (index == place) for index in range(16)] for place in (0, 1, 14, 15) for digit in (4, 5)),
        [9, 0] * 8,
        [0, 9] * 8,
    ],
    groups=[Drawn(180, 2000, RandomList(16, 16, RandomInteger(0, 9)))],
    errors=differences(1e6),
    stacks=INTEGER_VECTORS,
    constants=[0, 2, 9, 10],
    random_constants=[RandomInteger(-10, 10)],
    weights=(21, 2),
)
def luhn(digits: list[int]) -> int:
    return sum(2 * digit - 9 * (digit > 4) for digit in digits[::2]) + sum(digits[1::2])


def _basket(random: Random) -> tuple[list[float], ...]:
    size = random.randint(1, 20)
    return tuple([half_up(random.uniform(0, most), 2) for _ in range(size)] for most in (50, 100))


@psb(
    edges=[
        *(([price], [discount]) for price in (0.04, 50.0) for discount in (0.0, 25.0, 100.0)),
        ([10.0, 30.0], [100.0, 0.0]),
        ([19.99, 0.0, 4.5], [10.0, 60.0, 33.33]),
        ([50.0] * 20, [0.0] * 20),
        ([2.5] * 20, [99.0] * 20),
    ],
    groups=[Drawn(190, 2000, _basket)],
    errors=differences(1e6, decimals=2),
    stacks=f"{FLOATS} vector_float",
    constants=[0.0, 100.0],
    random_constants=[RandomFloat(0, 100)],
    weights=(15, 4),
)
def shopping_list(prices: list[float], discounts: list[float]) -> float:
    shares = [float(np.float32((100 - discount) / 100)) for discount in discounts]  # single precision, as published
    return half_up(math.fsum(price * share for price, share in zip(prices, shares, strict=True)), 2)


def _two_points(fewest: int, most: int, random: Random) -> tuple[list[float], list[float]]:
    size = random.randint(fewest, most)
    point = RandomList(size, size, RandomFloat(-100, 100))
    return point.draw(random), point.draw(random)


@psb(
    edges=[
        ([0.0], [0.0]),
        ([100.0], [-100.0]),
        ([1.0, -2.0], [4.0, 2.0]),
        ([7.25] * 20, [7.25] * 20),
        ([-100.0] * 20, [100.0] * 20),
    ],
    groups=[
        Drawn(train, test, partial(_two_points, fewest, most))
        for train, test, fewest, most in [
            (5, 50, 1, 1),
            (30, 300, 2, 2),
            (30, 300, 3, 3),
            (20, 200, 4, 4),
            (10, 100, 5, 5),
            (100, 1050, 6, 20),
        ]
    ],
    errors=differences(1e6, decimals=3),
    stacks=f"{FLOATS} vector_float",
    constants=[[], 0],
    weights=(15, 5),
)
def vector_distance(a: list[float], b: list[float]) -> float:
    return math.dist(a, b)

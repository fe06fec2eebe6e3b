"""The PSB2 problems whose arguments are numbers."""

import math
from random import Random

import numpy as np

from evosynth.benchmarks.declare import BASIC, CHARACTERS, FLOATS, UMAD, differences, edits, psb
from evosynth.benchmarks.problem import Drawn
from evosynth.problem.hints import Binding, RandomFloat, RandomInteger

_NATURAL = RandomInteger(1, 1_000_000)


def _drop(random: Random) -> tuple[float, float, int]:
    height = random.uniform(1, 100)
    return height, random.uniform(1, height), random.randint(1, 20)


@psb(
    edges=[
        (*heights, n)
        for heights in [(1.01, 1.0), (8.0, 4.0), (100.0, 1.0), (100.0, 99.9), (37.5, 12.25)]
        for n in (1, 20)
    ],
    groups=[Drawn(190, 2000, _drop)],
    errors=differences(1e6, decimals=3),
    stacks=FLOATS,
    constants=[0.0, 1.0, 2.0],
    weights=(8, 3),
)
def bouncing_balls(start_height: float, first_bounce_height: float, bounces: int) -> float:
    ratio = float(np.float32(first_bounce_height / start_height))  # the published answers use single precision here
    distance, fall, rise = 0.0, start_height, first_bounce_height
    for _ in range(bounces):
        distance, fall, rise = distance + fall + rise, rise, rise * ratio
    return distance


@psb(
    edges=[*range(1, 27), 30, 35, 40, 49, 50, 99, 9999, 10000],
    groups=[Drawn(166, 2000, RandomInteger(1, 10000))],
    errors=differences(1e5, outputs=4),
    stacks=BASIC,
    constants=[0, 1, 5, 10, 25],
    weights=(15, 1),
)
def coin_sums(cents: int) -> tuple[int, int, int, int]:
    return cents % 5, cents % 25 % 10 // 5, cents % 25 // 10, cents // 25


_SIDES = RandomInteger(1, 100)  # as in the published data; Clojush draws up to 1000


@psb(
    edges=[*((n, m) for n in (1, 2, 100) for m in (1, 2, 100)), (6, 6), (6, 20), (20, 6), (3, 4), (98, 99), (99, 98)],
    groups=[Drawn(10, 100, lambda random: (_SIDES.draw(random),) * 2), Drawn(175, 1900, (_SIDES, _SIDES))],
    errors=differences(1e6, decimals=3),
    stacks=FLOATS,
    constants=[0.0, 1.0],
    weights=(12, 4),
)
def dice_game(n: int, m: int) -> float:
    return sum(min(lower, m) for lower in range(n)) / (n * m)


@psb(
    edges=[*range(1, 17), 30, 35, 51, 53, 999_990, 999_998, 999_999, 1_000_000],
    groups=[Drawn(176, 2000, _NATURAL)],
    errors=edits(10000),
    stacks=f"{BASIC} string",
    constants=["Fizz", "Buzz", "FizzBuzz", 0, 3, 5],
    weights=(21, 2),
)
def fizz_buzz(n: int) -> str:
    return "Fizz" * (n % 3 == 0) + "Buzz" * (n % 5 == 0) or str(n)


@psb(
    edges=[(1, 1), (360, 360), (17, 999_991), (1_000_000, 62_500), (514_229, 832_040), (30_030, 46_410)],
    groups=[Drawn(194, 2000, (_NATURAL, _NATURAL))],
    errors=differences(1e6),
    stacks=BASIC,
    random_constants=[RandomInteger(-10, 10)],
    weights=(7, 4),
    binding=Binding.REVERSED,
)
def gcd(a: int, b: int) -> int:
    return math.gcd(a, b)


@psb(
    edges=[
        (hours, *weather)
        for weather in [(0.0, 0.0, 0.0), (20.0, 10.0, 0.0), (12.5, 0.0, 0.25), (3.0, 7.5, 1.0)]
        for hours in (0, 1, 20)
    ],
    groups=[Drawn(188, 2000, (RandomInteger(0, 20), RandomFloat(0, 20), RandomFloat(0, 10), RandomFloat(0, 1)))],
    errors=differences(1e6, decimals=3),
    stacks=FLOATS,
    constants=[0, 1, -1, 0.0, 1.0, -1.0],
    weights=(6, 2),
)
def snow_day(hours: int, depth: float, fall: float, melt: float) -> float:
    for _ in range(hours):
        depth = depth * (1 - melt) + fall
    return depth


_DIGIT_PATTERNS = [
    *range(12),
    23,
    34,
    43,
    70,
    99,
    100,
    205,
    789,
    1000,
    3210,
    9009,
    45_678,
    60_606,
    111_111,
    500_000,
    987_654,
    999_999,
    1_000_000,
]


def _other_number(random: Random) -> int:
    while (n := random.randrange(999_999)) in _DIGIT_PATTERNS:
        pass
    return n


@psb(
    edges=_DIGIT_PATTERNS,
    groups=[Drawn(170, 2000, _other_number)],
    errors=edits(1e6),
    stacks=CHARACTERS,
    constants=[0, 1, 2, ""],
    random_constants=[RandomInteger(-100, 100)],
    weights=(27, 2),
    breeding=UMAD,
)
def square_digits(n: int) -> str:
    return "".join(str(int(digit) ** 2) for digit in str(n))
